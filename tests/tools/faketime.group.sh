# shellcheck shell=bash
# libfaketime gives a test's machine a wrong clock.

# shellcheck disable=SC2034 # tests/run reads it.
tests=wrong_clocks

prepare() {
    need_program faketime faketime
    local library
    library=$(find /usr/lib /usr/local/lib -name 'libfaketimeMT.so.1' -print -quit)
    [[ -n $library ]] || fail "libfaketime's library was not found."
    mkdir -p "$AGENTMASH_TEST_TOOLS/bin"
    ln -sf "$library" "$AGENTMASH_TEST_TOOLS/bin/libfaketime.so"
}
