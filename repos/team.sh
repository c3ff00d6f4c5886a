#!/bin/sh
# Run after shop.sh. Gives `shop` the remote `origin.git`, and makes `far/carol`, the clone of someone who has
# installed nothing. It lies apart from `shop`, so her work is seen only once it is pushed and fetched.
set -eu
git clone -q --bare shop origin.git
git -C shop remote add origin "$PWD/origin.git"
git -C shop fetch -q origin
git -C shop branch -q -u origin/main
git clone -q origin.git far/carol
git -C far/carol config user.email carol@example.com
