# shellcheck shell=bash
# What the groups of test tools share. Functions expect the top of the project as the working directory.

PATH=$PATH:/usr/sbin:/sbin

fail() {
    echo "$*" >&2
    exit 1
}

# need_program PROGRAM PACKAGE: installs the Debian package if the program is missing and no password is asked.
need_program() {
    command -v "$1" >/dev/null && return
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    command -v apt-get >/dev/null || fail "$1 is missing. Install $2."
    if [[ $(id -u) != 0 ]]; then
        sudo -n true 2>/dev/null || fail "$1 is missing. Run: sudo apt-get install $2"
        as_root=(sudo -n "${as_root[@]}")
    fi
    local install=("${as_root[@]}" apt-get install -qq -y --no-install-recommends "$2")
    "${install[@]}" >/dev/null 2>&1 || { "${as_root[@]}" apt-get update -qq && "${install[@]}"; } ||
        fail "apt-get could not install $2."
}

# need_npm_packages [SET]: installs what tests/tools/[SET/]package-lock.json pins into
# $AGENTMASH_TEST_TOOLS/npm[-SET], unless that is already done.
# shellcheck disable=SC2120 # The groups pass the argument.
# A second argument replaces npm's `ci`.
need_npm_packages() {
    local pins=tests/tools${1:+/$1} folder=$AGENTMASH_TEST_TOOLS/npm${1:+-$1}
    cmp -s "$pins/package-lock.json" "$folder/installed.json" && return
    need_program npm npm
    mkdir -p "$folder"
    rm -f "$folder/installed.json"
    cp "$pins/package.json" "$pins/package-lock.json" "$folder"
    (cd "$folder" && npm "${2:-ci}" --ignore-scripts --no-audit --no-fund --loglevel=error)
    cp "$pins/package-lock.json" "$folder/installed.json"
}

# link_tool NAME PATH...: makes the first of the paths that exists the tool that tests know as NAME.
link_tool() {
    local name=$1 path
    shift
    mkdir -p "$AGENTMASH_TEST_TOOLS/bin"
    for path in "$@"; do
        [[ -x $path ]] || continue
        ln -sf "$path" "$AGENTMASH_TEST_TOOLS/bin/$name"
        return
    done
    fail "No $name was installed for this platform. Delete $AGENTMASH_TEST_TOOLS and try again."
}

# Agents run only in a network namespace that has loopback alone.
need_network_namespace() {
    [[ $(uname) == Linux ]] || fail "Live agents need Linux network namespaces."
    need_program unshare util-linux
    need_program ip iproute2
    local flags=-rn
    [[ $(id -u) != 0 ]] || flags=-n
    unshare "$flags" ip link set lo up || fail "This user may not make a network namespace (unshare $flags)."
}

# need_conda_package NAME VERSION [PROGRAM]: installs it from conda-forge into its own folder, and links its program.
need_conda_package() {
    local folder=$AGENTMASH_TEST_TOOLS/conda/$1-$2
    if [[ ! -e $folder/installed ]]; then
        command -v micromamba >/dev/null ||
            fail "micromamba is missing, and $1 $2 comes from conda-forge. Install micromamba to run these tests."
        rm -rf "$folder"
        micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$1=$2"
        touch "$folder/installed"
    fi
    link_tool "${3:-$1}" "$folder/bin/${3:-$1}"
}

# need_python_packages [NAME PINS]: installs what requirements.txt or PINS pins into $AGENTMASH_TEST_TOOLS/python or
# /NAME, unless that is already done.
# shellcheck disable=SC2120 # .ci/check-install passes the arguments.
need_python_packages() {
    local folder=$AGENTMASH_TEST_TOOLS/${1:-python} pins=${2:-tests/tools/requirements.txt}
    cmp -s "$pins" "$folder/installed.txt" && return
    need_program python3 python3
    python3 -m venv --clear "$folder" || fail "python3 cannot make a virtual environment. Install python3-venv."
    "$folder/bin/pip" install --quiet --disable-pip-version-check --no-deps -r "$pins"
    cp "$pins" "$folder/installed.txt"
}
