#!/bin/sh
# `shop`: one commit on main with a few small files. Arguments go to `git init`.
# notes.txt has the lines "line 1" to "line 40", so that a test can name any of them.
set -eu
git init -q "$@" shop
cd shop
mkdir src
seq 1 40 | sed 's/^/line /' >notes.txt
cat >src/user.ts <<'END'
export function createUser(name: string) {
  const user = { name, active: true };
  save(user);
  return user;
}

export function deleteUser(id: string) {
  remove(id);
}

export function findUser(id: string) {
  return load(id);
}
END
echo 'export const items = [];' >src/cart.ts
printf '%s\n' '/build/' '*.log' >.gitignore
git add .
git commit -qm 'Start the shop'
