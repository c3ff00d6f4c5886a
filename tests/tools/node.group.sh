# shellcheck shell=bash
# Node.js, which runs the plugins that `agentmash login` writes.

# shellcheck disable=SC2034 # tests/run reads it.
tests=plugins

prepare() {
    need_program node nodejs
}
