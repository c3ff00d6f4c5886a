# shellcheck shell=bash
# OpenSSH's ssh-keygen and ssh-agent, which sign and verify the gate's evidence.

# shellcheck disable=SC2034 # tests/run reads it.
tests=gate::

prepare() {
    need_program ssh-keygen openssh-client
}
