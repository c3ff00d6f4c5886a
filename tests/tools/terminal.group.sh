# shellcheck shell=bash
# `script`, which runs a command on a terminal of its own.

# shellcheck disable=SC2034 # tests/run reads it.
tests=::on_a_terminal_

prepare() {
    need_program script bsdutils
    script -qec true /dev/null </dev/null
}
