# shellcheck shell=bash
# A mount namespace, in which a test can fill a small disk or make one read-only, even for root.

# shellcheck disable=SC2034
tests=::mounted_

prepare() {
    need_program unshare util-linux
    need_program flock util-linux
    need_program mount mount
    unshare -rm mount -t tmpfs tmpfs "$AGENTMASH_TEST_TOOLS"
}
