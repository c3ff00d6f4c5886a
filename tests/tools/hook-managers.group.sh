# shellcheck shell=bash
# The hook managers, at the versions in package.json and requirements.txt.

# shellcheck disable=SC2034 # tests/run reads it.
tests=git_client::managers::

prepare() {
    local npm=$AGENTMASH_TEST_TOOLS/npm/node_modules python=$AGENTMASH_TEST_TOOLS/python/bin
    need_npm_packages
    need_python_packages
    link_tool husky "$npm/husky/bin.js"
    link_tool simple-git-hooks "$npm/simple-git-hooks/cli.js"
    # Install scripts do not run, so the binary comes straight from this platform's package.
    link_tool lefthook "$npm"/lefthook-*/bin/lefthook
    link_tool pre-commit "$python/pre-commit"
    link_tool prek "$python/prek"
}
