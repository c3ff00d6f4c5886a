#!/bin/sh
# `shop` with its index split in two files.
set -eu
sh "$(dirname "$0")/shop.sh"
cd shop
git config core.splitIndex true
git update-index --split-index
