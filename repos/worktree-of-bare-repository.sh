#!/bin/sh
# `shop` as a worktree of the bare repository `shop.git`, which has no hooks directory.
set -eu
sh "$(dirname "$0")/shop.sh"
cd shop
git clone -q --bare . ../shop.git
cd ..
rm -rf shop shop.git/hooks
git -C shop.git worktree add -q ../shop main
