# A tag such as v0.1.0 builds and checks every way to install, and drafts a release for a person to publish.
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

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The image decides the oldest glibc that the binary runs on.
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, container: "rust:1.95-bookworm" }
          - os: ubuntu-24.04-arm
            target: aarch64-unknown-linux-gnu
            container: rust:1.95-bookworm
            ways: archive installer npm npx uv uvx pipx
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl, ways: archive installer npm npx uv uvx pipx }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, ways: archive installer npm npx uv uvx pipx }
          - { os: macos-15, target: aarch64-apple-darwin, ways: archive installer npm npx uv uvx pipx }
          - { os: macos-15-intel, target: x86_64-apple-darwin, ways: archive installer npm npx uv uvx pipx }
          # With the C runtime linked in, the binary needs no redistributable.
          - { os: windows-2025, target: x86_64-pc-windows-msvc, rustflags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.os }}
    container:
      image: ${{ matrix.container }}
      # The plugin is checked in a network namespace.
      options: --privileged --init
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - name: Prepare the container
        if: matrix.container
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          apt-get update -qq
          apt-get install -qq -y jq python3-venv
      - name: Install musl's compiler
        if: endsWith(matrix.target, '-musl')
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq -y musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - run: rustup default 1.95 && rustup target add "$TARGET"
      - name: Build and install
        if: runner.os != 'Windows'
        run: .ci/check-install --target "$TARGET" ${{ matrix.ways }}
      - name: Build
        if: runner.os == 'Windows'
        run: |
          pipx install "$(grep ^maturin tests/install/requirements.txt)"
          .ci/release --target "$TARGET" archive wheel
      - name: Check that the tag is the version
        run: ls target/dist/agentmash-"${GITHUB_REF_NAME#v}"-*.sha256
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/dist/*

  draft:
    needs: [ci, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: target/dist
          merge-multiple: true
      - run: rustup default 1.95
      - name: Make what serves every platform
        run: |
          url=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME
          .ci/release --url "$url" npm installer formula plugin
      - run: gh release create "$GITHUB_REF_NAME" target/dist/* --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
