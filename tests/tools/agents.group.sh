# shellcheck shell=bash
# Codex, Copilot CLI and Gemini CLI, at the versions in agents/package.json.

# shellcheck disable=SC2034 # tests/run reads it.
tests=live::usual::

prepare() {
    need_network_namespace
    need_npm_packages agents
    local modules=$AGENTMASH_TEST_TOOLS/npm-agents/node_modules
    link_tool codex "$modules"/@openai/codex-linux-*/vendor/*/bin/codex
    link_tool copilot "$modules"/@github/copilot-linux-*/copilot
    link_tool gemini "$modules"/.bin/gemini
}
