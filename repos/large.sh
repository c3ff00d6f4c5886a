#!/bin/sh
# `shop` at the size of a real project: large.sh FILES WORKTREES BRANCHES
#
# FILES source files in folders of 30, among them the 500-line src/target.ts, with 300 commits of history and
# an `origin` that has BRANCHES fetched branches. Each worktree `tree-N` is on a branch of its own that left
# main at another commit, with one commit and one uncommitted change. Nobody has changed src/target.ts.
set -eu
files=$1 worktrees=$2 branches=$3
git init -q shop
cd shop
awk -v files="$files" -v worktrees="$worktrees" -v branches="$branches" -v now="$(date +%s)" '
function path(n) { return sprintf("src/area%d/part%d/file%d.ts", n / 900, n / 30, n) }
function write(name, text) { printf "M 644 inline %s\ndata %d\n%s\n", name, length(text), text }
function commit(ref, mark, from, time) {
    printf "commit %s\nmark :%d\ncommitter Dev <dev@example.com> %d +0000\ndata 7\nChange\n\n", ref, mark, time
    if (from) printf "from :%d\n", from
}
function change(n, value) { write(path(n % files), sprintf("export const value%d = %d;\n", n % files, value)) }
BEGIN {
    commit("refs/heads/main", 1, 0, now - 200000)
    for (n = 0; n < files; n++) change(n, 0)
    for (n = 0; n < 100; n++)
        target = target sprintf("export function step%d(input: number): number {\n  const scaled%d = input * %d;\n  return scaled%d + offset(input, \"step %d\");\n}\n\n", n, n, n, n, n)
    write("src/target.ts", target)
    write(".gitignore", "/build/\nnode_modules/\n*.log\n")
    for (c = 2; c <= 300; c++) { commit("refs/heads/main", c, c - 1, now - 200000 + c * 60); change(c * 7, c) }
    for (b = 1; b <= branches; b++) {
        commit("refs/remotes/origin/team/topic-" b, 1000 + b, 300 - b % 100, now - 50000 + b)
        for (n = 0; n < 3; n++) change(b * 13 + n, 1000 + b)
    }
    for (w = 1; w <= worktrees; w++) { commit("refs/heads/tree-" w, 9000 + w, 300 - w, now - 9000 + w); change(w * 31, 9000 + w) }
    print "reset refs/remotes/origin/main\nfrom :300"
}' | git fast-import --quiet
git remote add origin https://example.com/team/shop.git
git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main
git pack-refs --all
git reset -q --hard
for n in $(seq 1 "$worktrees"); do
    tree="../tree-$n"
    if [ "$files" -le 10000 ]; then
        git worktree add -q "$tree" "tree-$n"
    else
        # Hard links make a large tree in seconds, and git replaces a file rather than writing through one.
        git worktree add -q --no-checkout "$tree" "tree-$n"
        cp -al src .gitignore "$tree"
        git -C "$tree" read-tree HEAD
        git diff --name-only main "tree-$n" | git -C "$tree" checkout-index --force --stdin
    fi
    sed -i 's/export/export \/* draft *\//' "$tree/src/area0/part0/file$((n % 30)).ts"
done
git update-index -q --refresh
