#!/bin/sh -f
# agentmash-git-hook: tells agentmash about each commit. Remove it with `agentmash git-hook uninstall`.
# Keep your own hook in post-commit.local, beside this file. It runs first.

# A hook that runs `sh "$0"` lands here without the -f above, and wants its own text.
case $-:${AGENTMASH_CHAINED-} in
*f*:*) ;;
*:"$0")
	# shellcheck disable=SC1091
	. "${0%/*}/post-commit.local"
	exit
	;;
esac
set +ef

agentmash_shell=''
agentmash_first_line=''
agentmash_hook=${0%/*}/post-commit.local
# shellcheck disable=SC3013
if [ -f "$agentmash_hook" ] && [ -x "$agentmash_hook" ] && ! [ "$agentmash_hook" -ef "$0" ]; then
	if [ -n "$agentmash_shell" ] && IFS= read -r agentmash_line <"$agentmash_hook" &&
		[ "$agentmash_line" = "$agentmash_first_line" ]; then
		# Sourcing lets a shell hook keep its old name in $0.
		# shellcheck disable=SC2016
		AGENTMASH_CHAINED=$0 $agentmash_shell -c '. "${0%/*}/post-commit.local"' "$0" "$@"
	else
		"$agentmash_hook" "$@"
	fi
fi
agentmash_status=$?

# With exec, git itself would report a crash.
{ PATH="$HOME/.agentmash/bin:$PATH" agentmash hook post_commit --client git; } </dev/null >/dev/null 2>&1
exit "$agentmash_status"
