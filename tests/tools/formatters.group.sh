# shellcheck shell=bash
# Real formatters: prettier at the version in formatters/package.json, black, gofmt, and the toolchain's rustfmt.

# shellcheck disable=SC2034 # tests/run reads it.
tests=authorship::real_

prepare() {
    need_program node nodejs
    need_npm_packages formatters
    link_tool prettier "$AGENTMASH_TEST_TOOLS/npm-formatters/node_modules/prettier/bin/prettier.cjs"
    # Tests run with an empty home, where the shims of version managers and of rustup find nothing.
    link_tool node "$(node -p process.execPath)"
    link_tool rustfmt "$(rustc --print sysroot)/bin/rustfmt"
    need_conda_package black 26.5.1
    need_conda_package go-nocgo 1.26.3 gofmt
}
