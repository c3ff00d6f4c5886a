# shellcheck shell=bash
# A new user, for .ci/check-install. HOME_DIR is their home, SCRATCH a temporary folder and TOP the project.

fail() {
    echo ".ci/check-install: $*" >&2
    exit 1
}

# It has git and not agentmash, as in an editor that was started from a desktop.
bare_path=$(dirname "$(command -v git)"):/usr/bin:/bin

# A command of that user, with variables before it if need be.
as_user() {
    env -i HOME="$HOME_DIR" TMPDIR="$HOME_DIR/tmp" PATH="$bare_path" GIT_CONFIG_NOSYSTEM=1 AGENTMASH_TIMEOUT_MS=4000 "$@"
}

# Starts server.mjs, and sets `address`. The server ends with this shell, which holds its standard input open.
serve() {
    local pipe=$SCRATCH/address-$$
    mkfifo "$pipe"
    exec 9> >(exec node "$TOP/tests/install/server.mjs" "$SCRATCH" >"$pipe")
    # shellcheck disable=SC2034 # The caller reads it.
    read -r address <"$pipe"
}

# A repository `shop` with a worktree `roles`, in the working directory.
make_shop() {
    mkdir shop
    seq 40 | tee shop/cart.txt >shop/user.txt
    as_user sh -ec 'git config --global user.name Dev; git config --global user.email dev@example.com; cd shop
        git init --quiet; git add .; git commit --quiet --message Start; git worktree add --quiet -b roles ../roles'
}

# Background workers hold this lock, and would write into the home while it is removed.
wait_for_workers() {
    perl -e 'open my $lock, "<", shift or exit; flock $lock, 2' "$HOME_DIR/.agentmash/run/workers.lock"
}

# hook CHECKOUT EVENT FIELDS: runs the entries that `login` wrote, for the session in that checkout.
# The session in `shop` has a bare PATH. The one in `roles` has the installed command on it, launcher or not.
hook() {
    local line payload path=$HOME_DIR/no-launchers:$bare_path
    [[ $1 == shop ]] || path=$HOME_DIR/.local/bin:$path
    payload=$(jq -c --arg name "$1" --arg event "$2" --arg cwd "$HOME_DIR/$1" \
        '. + {session_id: $name, hook_event_name: $event, cwd: $cwd}' <<<"$3")
    jq -r --arg event "$2" '.hooks[$event][].hooks[].command' "$HOME_DIR/.claude/settings.json" |
        while IFS= read -r line; do
            (cd "$HOME_DIR/$1" && as_user PATH="$path" sh -c "$line" <<<"$payload")
        done
}

# edit CHECKOUT FILE TEXT: that checkout's session replaces line 20. Prints what it was told before the edit.
edit() {
    local file=$HOME_DIR/$1/$2 call
    call=$(jq -n --arg file "$file" --arg new "$3" \
        '{tool_name: "Edit", tool_input: {file_path: $file, old_string: "20", new_string: $new}}')
    hook "$1" PreToolUse "$call"
    seq 40 | sed "s/^20\$/$3/" >"$file"
    hook "$1" PostToolUse "$call" >/dev/null
}

# After `login`: two sessions in two worktrees change one line, and the second must hear of it.
main_job() (
    cd "$HOME_DIR" || exit
    mkdir no-launchers
    for name in node python python3; do
        printf '#!/bin/sh\n: >"%s"; exit 1\n' "$HOME_DIR/launched" >"no-launchers/$name"
        chmod +x "no-launchers/$name"
    done
    make_shop
    for checkout in shop roles; do
        hook "$checkout" SessionStart '{"source": "startup"}' >/dev/null
        hook "$checkout" UserPromptSubmit "{\"prompt\": \"Rework the users in $checkout\"}" >/dev/null
    done
    [[ ! -e launched ]] || fail "a hook started Node or Python"
    edit shop user.txt first >/dev/null
    said=$(edit roles cart.txt elsewhere)
    [[ $said != *conflict* ]] || fail "an edit of another file was warned: $said"
    said=$(edit roles user.txt second)
    [[ $said == *"will conflict with your edit"* && $said == *"Rework the users in shop"* ]] ||
        fail "the second session was not told of the conflict: $said $(cat .agentmash/log/* 2>/dev/null)"

    # This is the file that agents start as their MCP server.
    [[ $(head -c 2 .agentmash/bin/agentmash) != '#!' ]] || fail "hooks were given a script, and not the binary"
    as_user .agentmash/bin/agentmash logout >/dev/null
    [[ ! -e .claude/settings.json ]] || fail "logout left the settings behind"
    wait_for_workers
)
