# shellcheck shell=bash
# What the parts of a release share. .ci/release runs each from the top of the project, with its options in the
# variables PROFILE, TARGET, BINARY, URL and DIST, and with VERSION, DESCRIPTION and a temporary folder SCRATCH.

shopt -s inherit_errexit 2>/dev/null || true # The bash of macOS lacks it.

fail() {
    echo ".ci/release: $*" >&2
    exit 1
}

need() {
    command -v "$1" >/dev/null || fail "$1 is missing. Install it."
}

sha256() {
    if command -v sha256sum >/dev/null; then sha256sum <"$1"; else shasum -a 256 <"$1"; fi | cut -d ' ' -f 1
}

own_target() {
    echo "${TARGET:-$(rustc -vV | sed -n 's/^host: //p')}"
}

# The name of the folder in a target's archive.
folder_name() {
    if [[ $PROFILE == release ]]; then echo "agentmash-$VERSION-$1"; else echo "agentmash-$VERSION-$1-dev"; fi
}

archive_name() {
    if [[ $1 == *-windows-* ]]; then echo "$(folder_name "$1").zip"; else echo "$(folder_name "$1").tar.gz"; fi
}

# The targets that have an archive in DIST. For each processor, glibc comes before the static binary.
built_targets() {
    local target found=''
    for target in {x86_64,aarch64}-{unknown-linux-{gnu,musl},apple-darwin,pc-windows-{msvc,gnu}}; do
        [[ -f $DIST/$(archive_name "$target") ]] || continue
        echo "$target"
        found=yes
    done
    [[ -n $found ]] || fail "$DIST has no $PROFILE archive of version $VERSION. Make the part 'archive' first."
}

# Whether a target is for glibc, and there is a static binary for the same processor.
has_static_twin() {
    [[ $1 == *-linux-gnu && -f $DIST/$(archive_name "${1%gnu}musl") ]]
}

# The checksum that was recorded when a target's archive was built, which it must still have.
checksum() {
    local archive recorded
    archive=$DIST/$(archive_name "$1")
    recorded=$(cut -d ' ' -f 1 "$archive.sha256")
    [[ $recorded == "$(sha256 "$archive")" ]] || fail "$archive does not match its checksum."
    echo "$recorded"
}

# Prints the folder of a target's archive, which is unpacked once.
unpacked() {
    local archive folder
    archive=$DIST/$(archive_name "$1") folder=$SCRATCH/$(folder_name "$1")
    if [[ ! -d $folder ]]; then
        checksum "$1" >/dev/null
        if [[ $archive == *.zip ]]; then unzip -q "$archive" -d "$SCRATCH"; else tar -xzf "$archive" -C "$SCRATCH"; fi
    fi
    echo "$folder"
}

# The oldest glibc that a binary runs on, such as 2.35.
oldest_glibc() {
    readelf --version-info "$1" | grep -o 'GLIBC_[0-9][0-9.]*' | sort -V | tail -n 1 | cut -d _ -f 2
}
