#!/bin/sh
# `shop` and `other`, whose global config names ~/hooks. The post-commit there adds a line to ~/ran.
set -eu
sh "$(dirname "$0")/shop.sh"
cd shop
git init -q ../other
mkdir ~/hooks
printf '#!/bin/sh\necho team >>~/ran\n' >~/hooks/post-commit
chmod 750 ~/hooks/post-commit
# shellcheck disable=SC2088 # Git expands the tilde.
git config --global core.hooksPath '~/hooks'
