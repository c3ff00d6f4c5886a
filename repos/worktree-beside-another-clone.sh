#!/bin/sh
# `shop` with the linked worktree `linked`, and the clone `other`, in which nothing happens.
set -eu
sh "$(dirname "$0")/shop.sh"
cd shop
git clone -q . ../other
git remote add origin https://example.com/shop.git
git -C ../other remote set-url origin https://example.com/shop.git
git worktree add -q -b linked ../linked
