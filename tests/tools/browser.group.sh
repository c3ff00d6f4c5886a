# shellcheck shell=bash
# Chromium, and the packages that drive it and check a page's accessibility.

# shellcheck disable=SC2034 # tests/run reads it.
tests=::in_a_browser

prepare() {
    need_program chromium chromium
    need_npm_packages browser
    link_tool chromium "$(command -v chromium)"
    link_tool browser-node "$(node -p process.execPath)"
}
