# shellcheck shell=bash
# Schemathesis, which sends the server requests made up from its OpenAPI document.

# shellcheck disable=SC2034 # tests/run reads it.
tests=server::fuzz::

prepare() {
    local folder=$AGENTMASH_TEST_TOOLS/schemathesis pins=tests/tools/schemathesis.txt
    if ! cmp -s "$pins" "$folder/installed.txt"; then
        need_program python3 python3
        python3 -m venv --clear "$folder" || fail "Python cannot make a virtual environment. Install python3-venv."
        "$folder/bin/pip" install --quiet --disable-pip-version-check --no-compile --requirement "$pins"
        cp "$pins" "$folder/installed.txt"
    fi
    link_tool schemathesis "$folder/bin/schemathesis"
}
