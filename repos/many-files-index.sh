#!/bin/sh
# `shop` with `feature.manyFiles`: an index of version 4, whose checksum newer gits skip.
set -eu
sh "$(dirname "$0")/shop.sh"
cd shop
git config feature.manyFiles true
git update-index --index-version 4
