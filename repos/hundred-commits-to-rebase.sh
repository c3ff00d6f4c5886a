#!/bin/sh
# `shop` on the branch `topic`, which has 100 commits and is one behind main.
set -eu
sh "$(dirname "$0")/shop.sh"
cd shop
{
    for number in $(seq 1 100); do
        printf 'commit refs/heads/topic\ncommitter Dev <dev@example.com> now\ndata <<END\nStep %s\nEND\n' "$number"
        [ "$number" != 1 ] || echo 'from refs/heads/main'
        printf 'M 644 inline steps.txt\ndata <<END\nstep %s\nEND\n' "$number"
    done
} | git fast-import --quiet --date-format=now
echo '// Moved on.' >>src/cart.ts
git commit -qam 'Move main on'
git switch -q topic
