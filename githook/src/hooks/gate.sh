#!/bin/sh
# agentmash-gate: lets only checked and signed work onto trunk. Remove it with `agentmash gate uninstall`.
# Keep your own hook in pre-receive.local, beside this file. It runs once the gate has passed a push.
agentmash_program=''
agentmash_trunk=''
agentmash_shell=''
agentmash_first_line=''

agentmash_updates=$(cat) || exit 1

# Where the file system ignores case, another spelling of a ref is the same ref.
agentmash_ignores_case=$(git config --type=bool core.ignoreCase)
agentmash_is_trunk() {
	[ "$1" = "$agentmash_trunk" ] && return
	[ "$agentmash_ignores_case" = true ] && printf '%s\n' "$1" | grep -Fixq -- "$agentmash_trunk"
}

# Trunk is picked out here, so that other branches can be pushed even when the program is missing.
printf '%s\n' "$agentmash_updates" | while read -r before after ref; do
	agentmash_is_trunk "$ref" || agentmash_is_trunk "$(git symbolic-ref -q -- "$ref" 2>/dev/null)" || continue
	if ! [ -x "$agentmash_program" ] || ! [ -s "$agentmash_program" ]; then
		echo "error: $agentmash_trunk is gated, and $agentmash_program is missing" >&2
		echo "Install agentmash on the server, and run 'agentmash gate install' there again." >&2
		exit 1
	fi
	"$agentmash_program" gate verify --trunk "$agentmash_trunk" -- "$before" "$after" </dev/null || exit 1
done || exit 1

agentmash_hook=${0%/*}/pre-receive.local
[ -f "$agentmash_hook" ] && [ -x "$agentmash_hook" ] || exit 0
printf '%s\n' "$agentmash_updates" | if [ "${AGENTMASH_CHAINED-}" = "$0" ]; then
	# The hook has started itself again by its old name.
	# shellcheck disable=SC1090
	. "$agentmash_hook"
elif [ -n "$agentmash_shell" ] && [ "$(head -n 1 "$agentmash_hook")" = "$agentmash_first_line" ]; then
	# Sourcing lets a shell hook keep its old name in $0.
	# shellcheck disable=SC2016
	AGENTMASH_CHAINED=$0 $agentmash_shell -c '. "${0%/*}/pre-receive.local"' "$0" "$@"
else
	"$agentmash_hook" "$@"
fi
