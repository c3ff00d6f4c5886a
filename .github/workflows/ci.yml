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

  # The tests need Linux. Elsewhere the archive is built, and on macOS it does its main job.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: macos-15, script: .ci/check-install --dev archive }
          - { os: windows-2025, script: .ci/release --dev }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup default 1.95
      - run: ${{ matrix.script }}
        shell: bash
