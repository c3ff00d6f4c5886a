#!/bin/sh
# Run after shop.sh. Makes `origin.git`, whose trunk is ready for the gate, and the clones `alice`, `bob` and `mallory`.
# Each has a throwaway key in `keys`, and trunk lists the first two. Its one check fails on a tree with a file named
# `broken`, and then runs $DURING_CHECK, through which a test acts in the middle of a landing.
set -eu
mkdir -p keys shop/.claude/agentmash
for name in alice bob mallory; do
    ssh-keygen -q -t ed25519 -N '' -C '' -f "keys/$name"
done
for name in alice bob; do
    echo "$name@example.com $(cat "keys/$name.pub")"
done >shop/.claude/agentmash/allowed_signers
echo '{"gate": {"checks": {"test": "sh check.sh"}, "signers": ".claude/agentmash/allowed_signers"}}' \
    >shop/.claude/agentmash/config.json
cat >shop/check.sh <<'END'
test ! -e broken && eval "${DURING_CHECK-}"
END
git -C shop add .
git -C shop commit -qm 'Set the gate up'
git clone -q --bare shop origin.git
for name in alice bob mallory; do
    git clone -q origin.git "$name"
    git -C "$name" config user.email "$name@example.com"
    git -C "$name" config user.signingKey "$PWD/keys/$name"
    git -C "$name" switch -qc "$name"
done
