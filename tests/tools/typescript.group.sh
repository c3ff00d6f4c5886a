# shellcheck shell=bash
# The TypeScript compiler, at the version in package.json, as the oracle for who uses an export.

# shellcheck disable=SC2034 # tests/run reads it.
tests=symbols::oracle::

prepare() {
    need_program node nodejs
    need_npm_packages
    # The script lies beside node_modules, so that it finds the compiler.
    cp tests/tools/oracle/users.mjs "$AGENTMASH_TEST_TOOLS/npm"
    # Tests run with an empty home, where a version manager's shim finds no Node.
    link_tool node "$(node -p process.execPath)"
}
