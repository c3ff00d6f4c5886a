#!/bin/sh
# `shop` under the argument, pre-commit or prek, with a post-commit hook that adds a line to ~/ran.
set -eu
sh "$(dirname "$0")/shop.sh"
cd shop
cat >.pre-commit-config.yaml <<'END'
repos:
  - repo: local
    hooks:
      - id: team
        name: team
        entry: sh -c 'echo team >>~/ran'
        language: system
        always_run: true
        stages: [post-commit]
END
git add .
git commit -qm 'Add the hooks'
"$1" install -t post-commit
