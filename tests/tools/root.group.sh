# shellcheck shell=bash
# Only root can give a repository to another owner.

# shellcheck disable=SC2034 # tests/run reads it.
tests=as_root

prepare() {
    [[ $(id -u) == 0 ]] || fail "Giving a repository to another owner needs root."
}
