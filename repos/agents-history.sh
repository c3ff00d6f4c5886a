#!/bin/sh
# `history`: commits by three agents, two people and a bot, with a clean merge, a merge that conflicted in
# src/app.ts, and one that conflicted only in a lockfile.
set -eu
git init -q history
cd history
mkdir src
# commit WHO MESSAGE FILE...
commit() {
    who=$1 message=$2
    shift 2
    for file; do echo "$who $message" >"$file"; done
    git add .
    git commit -q --author "$who <$who@example.com>" -m "$message"
}
# The trailer's address is all that tells of the agent.
claude=$(printf '\n\nCo-Authored-By: Claude <noreply@anthropic.com>')
echo 'src/api.ts linguist-generated' >.gitattributes
commit alice Start src/app.ts src/api.ts yarn.lock

git checkout -qb codex/rename
commit bob Rename src/app.ts src/api.ts
git checkout -q main
commit alice "Validate$claude" src/app.ts
git merge -q codex/rename >/dev/null || true
commit carol "Merge branch 'codex/rename'" src/app.ts

git checkout -qb bump
commit 'dependabot[bot]' Bump yarn.lock
git checkout -q main
commit alice Pin yarn.lock
git merge -q bump >/dev/null || true
commit alice "Merge branch 'bump'" yarn.lock

git checkout -qb side
commit 'helper[bot]' Document 'read me.md'
git checkout -q main
git merge -q --no-ff --no-edit side
