# shellcheck shell=bash
# The shells, besides sh and bash, in which agents run hook lines.

# shellcheck disable=SC2034 # tests/run reads it.
tests=in_every_shell

prepare() {
    need_conda_package zsh 5.9
    need_conda_package fish 4.6.0
    need_conda_package powershell 7.6.6 pwsh
}
