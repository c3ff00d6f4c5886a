#!/bin/sh
# `shop` with docs/guide.md outside the cone. Arguments go to `git sparse-checkout set`.
set -eu
sh "$(dirname "$0")/shop.sh"
cd shop
mkdir docs
echo guide >docs/guide.md
git add .
git commit -qm 'Add the guide'
git sparse-checkout set --cone "$@" src
