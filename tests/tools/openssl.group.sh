# shellcheck shell=bash
# OpenSSL, which makes the certificates of the client's TLS tests.

# shellcheck disable=SC2034 # tests/run reads it.
tests=team::https::

prepare() {
    need_program openssl openssl
}
