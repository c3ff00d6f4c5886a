# shellcheck shell=bash
# The OpenHands CLI, at the versions in openhands.txt. It runs on Python 3.12 alone, which comes from conda-forge.

# shellcheck disable=SC2034 # tests/run reads them.
tests=live::more::openhands only_with=--all-agents

prepare() {
    need_network_namespace
    local folder=$AGENTMASH_TEST_TOOLS/openhands pins=tests/tools/openhands.txt
    if ! cmp -s "$pins" "$folder/installed.txt"; then
        command -v micromamba >/dev/null || fail "OpenHands needs Python 3.12 from conda-forge. Install micromamba."
        rm -rf "$folder"
        micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge python=3.12.15 pip
        "$folder/bin/pip" install --quiet --disable-pip-version-check --root-user-action=ignore --no-compile \
            --no-deps --requirement "$pins"
        cp "$pins" "$folder/installed.txt"
    fi
    link_tool openhands "$folder/bin/openhands"
}
