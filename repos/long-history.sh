#!/bin/sh
# `history`: long-history.sh COMMITS
#
# COMMITS commits over 80 days by 40 people, a third of them with an agent. Each changes one to five of 5,000 files,
# some far more often than others, and every 50th is merged from a branch.
set -eu
git init -q history
cd history
awk -v commits="$1" -v now="$(date +%s)" '
function commit(ref, mark, message) {
    who = int(rand() * 40)
    printf "commit refs/heads/%s\nmark :%d\n", ref, mark
    printf "committer Dev %d <dev%d@example.com> %d +0000\n", who, who, now - (commits - mark) * 6912000 / commits
    printf "data %d\n%s\n", length(message), message
}
function change(n, value) {
    text = sprintf("export const value%d = %d;\n", n, value)
    return sprintf("M 644 inline src/area%d/part%d/file%d.ts\ndata %d\n%s\n", n / 500, n / 25, n, length(text), text)
}
BEGIN {
    srand(1)
    commit("main", 1, "Start")
    for (n = 0; n < 5000; n++) printf "%s", change(n, 0)
    for (c = 2; c <= commits; c++) {
        if (c % 50 == 0) {
            commit("main", c, "Merge pull request #" c " from shop/codex/topic")
            printf "merge :%d\n%s", c - 1, changes
            continue
        }
        trailer = c % 3 ? "" : "\n\nCo-Authored-By: Claude <noreply@anthropic.com>"
        commit(c % 50 == 49 ? "topic" : "main", c, "Change " c "\n\nA sentence or two that say why it was made." trailer)
        printf "from :%d\n", c - 1
        changes = ""
        for (n = c % 5; n >= 0; n--) changes = changes change(int(rand() * rand() * 5000), c)
        printf "%s", changes
    }
}' | git fast-import --quiet
# Packed as a clone is, with the newest trees whole and the older ones as deltas.
git repack -adfq
