#!/bin/sh
# Leaves `shop` and the home as the Node client does, beside things of the person's own.
# Arguments: the server's URL, and the room's key and its ref.
# `bin/node` stands in for Node. It and the stand-in scripts add a line to ~/node-ran whenever they are run.
# shellcheck disable=SC2016
set -eu
url=$1 key=$2 ref=$3
folder=.claude/agentmash
H=$HOME/.agentmash/hooks

put() {
    mkdir -p "$(dirname "$1")"
    cat >"$1"
}
scripts() {
    into=$1
    shift
    for script; do
        echo 'echo "$0" >>"$HOME/node-ran"' | put "$into/$script.mjs"
    done
}
put bin/node <<'END'
#!/bin/sh
if [ -f "$1" ]; then exec sh "$@"; fi
echo "node $*" >>"$HOME/node-ran"
END
chmod +x bin/node

# Each of these prints a piece of JSON.
line() { printf '{"type": "command", "command": "%s", "timeout": 5}' "$1"; }
group() { printf '[{%s"hooks": [%s]}]' "${2:+\"matcher\": \"$2\", }" "$1"; }
own=$(line 'echo mine >>~/mine-ran')
committed() {
    path=$folder/$1.mjs
    line 'set `# <#` >/dev/null; command -v node >/dev/null 2>&1 || { exit 0; }; exec node \"${CLAUDE_PROJECT_DIR}/'"$path"'\" #>; if (Get-Command node -ErrorAction Ignore) { node \"$env:CLAUDE_PROJECT_DIR/'"$path"'\"; exit $LASTEXITCODE }; exit 0'
}
personal() { printf '{"type": "command", "command": "node", "args": ["%s/%s.mjs", "%s"]}' "$H" "$1" "${2:---global}"; }
# The entries of Claude Code, as `$1` writes them, with `$2` and `$3` added before a tool and at a stop.
claude() {
    tools='Write|Edit|MultiEdit|NotebookEdit|write|edit|apply_patch|Bash|PowerShell'
    cat <<END
    "SessionStart": $(group "$($1 session_start)"),
    "UserPromptSubmit": $(group "$($1 user_prompt_submit), $($1 prompt_note)"),
    "PreToolUse": [{"matcher": "$tools", "hooks": [$($1 pre_tool_use)]}, $2],
    "PostToolUse": $(group "$($1 post_tool_use)" "$tools"),
    "SessionEnd": $(group "$($1 session_end)"),
    "Stop": $(group "$($1 stop), $3")
END
}
named() { printf 'node \\"%s/%s.mjs\\" --global%s' "$H" "$1" "${2:+ $2}"; }
generic() { printf 'node \\"%s/agent_hook.mjs\\" %s --global --client %s' "$H" "$1" "$2"; }
# The hooks of the agent `$1`, for the events `$2` and `$3`.
around() {
    printf '"hooks": {"%s": %s, "%s": %s}' "$2" "$(group "$(line "$(generic pre_edit "$1")"), $own")" \
        "$3" "$(group "$(line "$(generic post_edit "$1") || exit 0")")"
}
server() { printf '"%s": {"agentmash": {"command": "node", "args": ["%s/mcp_server.mjs"]}}' "${1:-mcpServers}" "$H"; }
plugin() { echo "const script = '$H/agent_hook.mjs';" | put "$1"; }

cd shop
scripts "$folder" lib pre_tool_use post_tool_use user_prompt_submit prompt_note session_start session_end stop \
    mcp_launcher mcp_server mcp_coordination mcp_render git_post_commit
put "$folder/config.json" <<END
{
  "url": "$url",
  "room": "$key",
  "room_ref": "$ref",
  "label": "The shop",
  "timeout_ms": 4000
}
END
echo 'AGENTMASH_WINDOW_MIN=45' >"$folder/.env"
echo "/$folder/.env" >>.gitignore
guard=.claude/agentmash-crew/crew-guard.mjs
scripts .claude/agentmash-crew crew-guard
echo 'An older coordinator' | put .claude/agents/mash-coordinator.md
echo 'An older pipe' | put .claude/agents/pipe-backend.md
listed() { printf '"%s": "%s"' "$1" "$(sha256sum <"$1" | cut -d' ' -f1)"; }
put .claude/agentmash-crew/teams.json <<END
{"schema": 1, "source": {"name": "agentmash-crew", "version": "0.3.0", "url": ""}, "createdSettings": false,
 "teams": [{"slug": "web", "name": "Web", "members": ["mash-coordinator", "pipe-backend"]}],
 "files": {$(listed $guard), $(listed .claude/agents/mash-coordinator.md), $(listed .claude/agents/pipe-backend.md)}}
END
echo 'mine' >>.claude/agents/pipe-backend.md
put .claude/settings.json <<END
{
  "enabledMcpjsonServers": ["agentmash", "mine"],
  "hooks": {
$(claude committed "{\"matcher\": \"Bash\", \"hooks\": [$(line 'node \"$CLAUDE_PROJECT_DIR/'$guard'\"')]}" "$own")
  }
}
END
put .mcp.json <<END
{"mcpServers": {
  "agentmash": {"command": "node", "args": ["--input-type=module", "-e", "await import(join('.claude', 'agentmash', 'mcp_launcher.mjs'))"]},
  "mine": {"command": "true"}
}}
END
scripts .cursor/hooks/agentmash lib after_file_edit
put .cursor/hooks.json <<END
{"version": 1, "hooks": {"afterFileEdit": [{"command": "node .cursor/hooks/agentmash/after_file_edit.mjs"}, $own]}}
END
git add .
git commit -qm 'Add the Node client'

put .git/hooks/post-commit.local <<'END'
#!/bin/sh
echo mine >>~/mine-ran
END
put .git/hooks/post-commit <<END
#!/bin/sh
# agentmash-git-hook
"\${0%/*}/post-commit.local" "\$@"
[ -f $folder/git_post_commit.mjs ] && node $folder/git_post_commit.mjs "\$PWD" "\$(git rev-parse HEAD)" HEAD
exit 0
END
chmod +x .git/hooks/post-commit .git/hooks/post-commit.local
printf '["%s", {"sha": "%s", "tree": "%s"}]' "$(git rev-parse HEAD~)" "$(git rev-parse HEAD)" "$(git rev-parse 'HEAD^{tree}')" \
    >.git/agentmash-reported.json
echo '{"checkouts": [], "branches": []}' >.git/agentmash-checkouts.json

cd "$HOME"
scripts "$H" lib agent_hook cursor_hook pre_tool_use post_tool_use user_prompt_submit prompt_note session_start \
    session_end stop mcp_server observe_spool observe_recall
printf 'ab%.0s' $(seq 32) >.agentmash/checkout-key
put .agentmash/credentials.json <<END
{"version": 1, "tokens": {"https://other.example.com|rm_01": {"token": "amt_mine", "developer": "mine"}}}
END
chmod 600 .agentmash/checkout-key .agentmash/credentials.json
echo mine | put .agentmash/observe/notes.jsonl

put .claude/settings.json <<END
{"model": "mine", "hooks": {
$(claude personal "{\"hooks\": [$(personal observe_recall read)]}" "$(personal observe_spool stop), $own")
}}
END
cp .claude/settings.json .claude/settings.json.before-agentmash
echo "{\"userID\": \"mine\", $(server)}" | put .claude.json
put .codex/hooks.json <<END
{"hooks": {"PreToolUse": $(group "$(line "$(named pre_tool_use '--client codex')")" '^apply_patch$'),
  "PostToolUse": $(group "$(line "$(named post_tool_use '--client codex --detach')"), $own" '^(apply_patch|Bash)$')}}
END
put .codex/config.toml <<END
model = "mine"
# a remark of mine

# agentmash: added by a login
[mcp_servers.agentmash]
command = "node"
args = ["$H/mcp_server.mjs"]
END
copilot=$(named pre_tool_use '--client copilot')
put .copilot/hooks/agentmash.json <<END
{"version": 1, "hooks": {"PreToolUse": [{"type": "command", "bash": "$copilot", "powershell": "$copilot", "timeout": 5, "timeoutSec": 5}]}}
END
put .cursor/hooks.json <<END
{"version": 1, "hooks": {"preToolUse": [{"command": "$(named cursor_hook)", "matcher": "Write"}],
  "afterFileEdit": [{"command": "$(named cursor_hook --detach)"}, $own],
  "beforeSubmitPrompt": [{"command": "$(named cursor_hook --detach)"}], "sessionEnd": [{"command": "$(named cursor_hook)"}]}}
END
put .gemini/settings.json <<END
{"hooks": {"BeforeTool": [{"hooks": [{"name": "agentmash-pre-edit", "type": "command",
  "command": "\"$(command -v node)\" \"$H/agent_hook.mjs\" pre_edit --global --client gemini 2>/dev/null"}]}]}, $(server)}
END
echo "{$(around qwen PreToolUse PostToolUse), $(server)}" | put .qwen/settings.json
around droid PreToolUse PostToolUse | sed 's/^"hooks": //' | put .factory/hooks.json
echo "{\"hooks\": {\"PreToolUse\": [$(line "$(generic pre_edit crush)")]}, $(server mcp)}" | put .config/crush/crush.json
put .kiro/hooks/agentmash.json <<END
{"version": "v1", "hooks": [{"name": "agentmash-pre-edit", "trigger": "PreToolUse", "action": $(line "$(generic pre_edit kiro)")}]}
END
echo "{$(around goose PreToolUse AfterFileEdit)}" | put .agents/plugins/agentmash/hooks/hooks.json
echo "{$(around openhands PreToolUse PostToolUse)}" | put .openhands/hooks.json
echo "{$(around openhands PreToolUse PostToolUse)}" | put .openhands/plugins/agentmash-openhands/hooks/hooks.json
echo "{$(around junie PreToolUse Stop)}" | put .junie/config.json
echo "{\"agentmash\": {\"PostToolUse\": $(group "$(line "$(generic post_edit antigravity)")" '.*')}}" | put .gemini/config/hooks.json
for file in .copilot/mcp-config.json .cursor/mcp.json .factory/mcp.json .kiro/settings/mcp.json .junie/mcp/mcp.json \
    .agents/plugins/agentmash/.mcp.json .openhands/mcp.json .openhands/plugins/agentmash-openhands/.mcp.json \
    .cline/data/settings/cline_mcp_settings.json .gemini/config/mcp_config.json; do
    echo "{$(server)}" | put $file
done
echo "{$(server servers)}" | put .config/Code/User/mcp.json
echo "{$(server context_servers)}" | put .config/zed/settings.json
echo "{$(server amp.mcpServers)}" | put .config/amp/settings.json
plugin .config/amp/plugins/agentmash.ts
plugin .config/opencode/plugin/agentmash.js
plugin .config/kilo/agentmash.js
local_server="\"mcp\": {\"agentmash\": {\"type\": \"local\", \"command\": [\"node\", \"$H/mcp_server.mjs\"]}}"
echo "{$local_server}" | put .config/opencode/opencode.json
# The person has since begun a second file, which takes precedence.
echo '{"theme": "mine"}' | put .config/opencode/opencode.jsonc
echo "{\"plugin\": [\"file://$HOME/.config/kilo/agentmash.js\"], $local_server}" | put .config/kilo/kilo.json
printf 'name: mine\nmcpServers:\n  - name: agentmash\n    command: node\n    args: ["%s/mcp_server.mjs"]\n' "$H" | put .continue/config.yaml
for event in PreToolUse PostToolUse UserPromptSubmit; do
    printf '#!/bin/sh\nexec node "%s/agent_hook.mjs" prompt --global --client cline\n' "$H" | put Documents/Cline/Hooks/$event
    chmod +x Documents/Cline/Hooks/$event
done
