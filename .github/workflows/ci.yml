name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    container:
      image: rust:1.95-bookworm
      # The tests make network namespaces and mount small disks. Without an init, ended workers stay as zombies.
      options: --privileged --init
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Prepare the container
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          rustup component add clippy rustfmt
          apt-get update -qq
          apt-get install -qq -y python3-venv
      - run: .ci/run
      - name: Look for advisories
        run: target/tools/bin/cargo-deny check advisories

  # tests/e2e needs Linux: /proc, namespaces and GNU tools. tests/portable runs everywhere. So do the unit tests,
  # except on Windows, since many of them are written with Unix paths, modes and shell scripts.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: macos-15, tests: --workspace --lib --bins --test portable, script: .ci/check-install --dev archive }
          - { os: ubuntu-24.04-arm, tests: --workspace --lib --bins --test portable, script: .ci/check-install --dev archive }
          - { os: windows-2025, tests: --test portable, script: .ci/release --dev }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup default 1.95 && rustup component add clippy
      - run: cargo clippy --locked --workspace -- -D warnings
      - run: cargo test --locked --no-fail-fast ${{ matrix.tests }}
      - run: ${{ matrix.script }}
