#!/bin/sh
# `shop` under husky, with a post-commit script of the team's that adds a line to ~/ran.
set -eu
sh "$(dirname "$0")/shop.sh"
cd shop
husky
echo 'echo team >>~/ran' >.husky/post-commit
git add .
git commit -qm 'Add husky'
