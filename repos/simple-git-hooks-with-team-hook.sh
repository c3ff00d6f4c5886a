#!/bin/sh
# `shop` under simple-git-hooks, with a post-commit command that adds a line to ~/ran.
set -eu
sh "$(dirname "$0")/shop.sh"
cd shop
echo '{"simple-git-hooks": {"post-commit": "echo team >>~/ran"}}' >package.json
git add .
git commit -qm 'Add simple-git-hooks'
simple-git-hooks
