#!/bin/sh
# Installs agentmash under ~/.local, or under the prefix that is its argument. It changes no other file.
# Nothing runs before the last line, so a download that was cut short does nothing.
set -eu

url='@URL@'

# Each line is a target, the oldest glibc that it runs on, its archive and that file's SHA-256.
archives='
@ARCHIVES@
'

fail() {
    echo "agentmash was not installed: $*" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null
}

has_glibc() {
    ours=$(getconf GNU_LIBC_VERSION 2>/dev/null) || return 1
    ours=${ours#glibc 2.}
    [ "${ours%%[!0-9]*}" -ge "${1#2.}" ]
}

# Sets `archive` and `expected` from the first line that fits this machine.
choose() {
    case $(uname -m) in
    x86_64 | amd64) processor=x86_64 ;;
    aarch64 | arm64) processor=aarch64 ;;
    *) processor=other ;;
    esac
    case $(uname -s) in
    Linux) system=unknown-linux ;;
    Darwin) system=apple-darwin ;;
    *) fail "this script is for Linux and macOS. On Windows, use npm or uv." ;;
    esac
    while read -r target glibc archive expected; do
        case $target in
        "$processor-$system"*) if [ "$glibc" = - ] || has_glibc "$glibc"; then return; fi ;;
        esac
    done <<END
$archives
END
    fail "this release has no binary that runs on this machine ($(uname -sm)). Build one with cargo."
}

download() {
    if has curl; then
        curl --fail --silent --show-error --location --output "$2" "$1"
    elif has wget; then
        wget -q -O "$2" "$1"
    else
        fail "it needs curl or wget."
    fi
}

verify() {
    if has sha256sum; then
        found=$(sha256sum <"$1")
    elif has shasum; then
        found=$(shasum -a 256 <"$1")
    else
        fail "it needs sha256sum or shasum, to verify the download."
    fi
    [ "${found%% *}" = "$expected" ] || fail "the checksum of $url/$archive is ${found%% *}, and should be $expected."
}

main() {
    case $#:${1:-} in
    0: | 1:[!-]*) prefix=${1:-${HOME:?is not set, so name a prefix}/.local} ;;
    *) fail "usage: install.sh [PREFIX]" ;;
    esac
    choose
    scratch=$(mktemp -d)
    draft=$prefix/bin/.agentmash.$$
    trap 'rm -rf "$scratch" "$draft"' EXIT
    trap 'exit 1' HUP INT TERM

    download "$url/$archive" "$scratch/$archive" || fail "cannot download $url/$archive."
    verify "$scratch/$archive"
    tar -xzf "$scratch/$archive" -C "$scratch"
    unpacked=$scratch/${archive%.tar.gz}

    { mkdir -p "$prefix/bin" "$prefix/share" && cp "$unpacked/bin/agentmash" "$draft"; } ||
        fail "cannot write in $prefix. Name another prefix."
    version=$("$draft" --version) || fail "the binary does not run on this machine."
    cp -R "$unpacked/share/." "$prefix/share/" || fail "cannot write in $prefix/share. Name another prefix."
    # Hooks may be running the old binary, so it is replaced in one step.
    mv -f "$draft" "$prefix/bin/agentmash"

    echo "Installed $version in $prefix/bin."
    case :$PATH: in
    *:"$prefix/bin":*) echo "To connect your coding agents, run: agentmash login" ;;
    *) echo "That folder is not on PATH, so add it. To connect your coding agents, run: $prefix/bin/agentmash login" ;;
    esac
}

main "$@"
