# shellcheck shell=bash
# The other agents that come from npm, at the versions in more-agents/package.json.

# shellcheck disable=SC2034 # tests/run reads them.
tests=live::more:: only_with=--all-agents

prepare() {
    need_network_namespace
    # The lock file lists only Linux's binaries, which `npm ci` refuses. `npm install` keeps to the versions in it.
    need_npm_packages more-agents install
    local modules=$AGENTMASH_TEST_TOOLS/npm-more-agents/node_modules node=$AGENTMASH_TEST_TOOLS/node
    link_tool qwen "$modules"/.bin/qwen
    link_tool opencode "$modules"/opencode-linux-{x64,arm64}/bin/opencode
    link_tool kilo "$modules"/@kilocode/cli-linux-x64/bin/kilo
    link_tool cline "$modules"/@cline/cli-linux-*/bin/cline
    link_tool droid "$modules"/@factory/cli-linux-x64/bin/droid
    link_tool goose "$modules"/@aaif/goose-binary-linux-x64/bin/goose
    link_tool continue "$modules"/.bin/cn
    # Grok Build's binary is packed with Brotli, which its install script would undo.
    local grok=$modules/@xai-official/grok-linux-x64/bin/grok
    if [[ -f $grok.br && ! -x $grok ]]; then
        node -e 'process.stdout.write(zlib.brotliDecompressSync(fs.readFileSync(0)))' <"$grok.br" >"$grok"
        chmod +x "$grok"
    fi
    link_tool grok "$grok"
    (($(node -p 'parseInt(process.versions.node)') < 22)) || return 0
    if [[ ! -x $node/bin/node ]]; then
        command -v micromamba >/dev/null || fail "Qwen Code needs Node.js 22. Install that, or micromamba."
        micromamba create -q -y -p "$node" -c conda-forge nodejs=22.22.3
    fi
    link_tool node "$node/bin/node"
}
