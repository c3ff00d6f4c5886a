# shellcheck shell=bash
# The Claude Code CLI, at the version in package.json.

# shellcheck disable=SC2034 # tests/run reads it.
tests=live::claude::

prepare() {
    need_network_namespace
    need_npm_packages
    # Install scripts do not run, so the binary comes straight from this platform's package.
    link_tool claude "$AGENTMASH_TEST_TOOLS"/npm/node_modules/@anthropic-ai/claude-code-linux-*/claude
}
