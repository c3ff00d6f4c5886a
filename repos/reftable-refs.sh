#!/bin/sh
# `shop` with its refs in a reftable, on the branch `topic`. It needs git 2.45 or later.
set -eu
sh "$(dirname "$0")/shop.sh" --ref-format=reftable
cd shop
git switch -q -c topic
