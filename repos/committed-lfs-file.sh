#!/bin/sh
# `shop` with Git LFS installed in it, and logo.bin committed through it.
set -eu
sh "$(dirname "$0")/shop.sh"
cd shop
git lfs install --local
git lfs track '*.bin'
printf 'logo\000' >logo.bin
git add .
git commit -qm 'Add the logo'
