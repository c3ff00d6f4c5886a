#!/bin/sh
# `shop` under lefthook, with a post-commit command of the team's that adds a line to ~/ran.
set -eu
sh "$(dirname "$0")/shop.sh"
cd shop
cat >lefthook.yml <<'END'
output: false
post-commit:
  commands:
    team:
      run: echo team >>~/ran
END
git add .
git commit -qm 'Add lefthook'
lefthook install
