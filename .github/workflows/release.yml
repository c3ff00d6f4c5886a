# A tag such as v0.1.0 builds an archive for each platform, and drafts a release for a person to publish.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  archive:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The image decides the oldest glibc that the binary runs on.
          - { os: ubuntu-24.04, container: "rust:1.95-bookworm", script: .ci/check-install }
          - { os: ubuntu-24.04-arm, container: "rust:1.95-bookworm", script: .ci/check-install archive }
          - { os: macos-15, script: .ci/check-install archive }
          - { os: macos-15-intel, script: .ci/check-install archive }
          # With the C runtime linked in, the binary needs no redistributable.
          - { os: windows-2025, script: .ci/release, rustflags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Prepare the container
        if: matrix.container
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          apt-get update -qq
          apt-get install -qq -y jq
      - run: rustup default 1.95
      - run: ${{ matrix.script }}
        env:
          RUSTFLAGS: ${{ matrix.rustflags }}
      - name: Check that the tag is the version
        run: ls target/dist/agentmash-"${GITHUB_REF_NAME#v}"-*.sha256
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/dist/*

  draft:
    needs: [ci, archive]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
