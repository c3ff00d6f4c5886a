# shellcheck shell=bash
# A git that runs hooks from config, and makes every kind of repository.

# shellcheck disable=SC2034 # tests/run reads it.
tests=on_new_git

prepare() {
    need_conda_package git 2.56.0
}
