#!/bin/sh
# `sides COUNT`: so many branches in `shop`, each with one commit. Many rewrite the same lines of a few files.
set -eu
cd shop
mkdir -p src/billing
for file in src/billing/invoice.ts src/routes.ts src/session.ts; do
    seq 1 400 | sed 's/.*/export const step& = &;/' >"$file"
done
git add .
git commit -qm 'Add billing, routes and sessions'
n=0
while [ "$n" -lt "$1" ]; do
    case $((n % 5)) in
    0) topic=retry-failed-payments file=src/billing/invoice.ts task='Retry a failed payment three times' ;;
    1) topic=rate-limits file=src/routes.ts task='Limit how often one address may sign in' ;;
    2) topic=invoice-rounding file=src/billing/invoice.ts task='Round each line of an invoice, and not the total' ;;
    3) topic=session-expiry file=src/session.ts task='Expire idle sessions' ;;
    *) topic=search-by-tag file=src/routes.ts task='Let the catalogue be searched by tag' ;;
    esac
    line=$((10 + 4 * (n * 7 % (2 + $1 / 20))))
    echo "commit refs/heads/agent/ticket-$((100 + n))-$topic"
    echo "committer Dev <dev@example.com> $(date +%s) +0000"
    printf 'data <<END\n%s (part %s)\nEND\nfrom refs/heads/main^0\n' "$task" $((n / 5 + 1))
    printf 'M 100644 inline %s\ndata <<END\n%s\nEND\n' "$file" "$(sed "${line}s/= .*/= ticket($n);/" "$file")"
    n=$((n + 1))
done | git fast-import --quiet
