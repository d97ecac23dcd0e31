# Builds and tries every release file on each system. For a tag, it then drafts a release that holds them.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest image, since a binary needs the glibc that it was built with.
          - os: ubuntu-22.04
            build: commands temporal platonik crate python node
            try: commands temporal platonik crate python node
          - os: macos-latest
            build: commands temporal platonik python node
            try: commands platonik python node
          - os: windows-latest
            build: commands temporal platonik python node
            try: commands platonik python node
    runs-on: ${{ matrix.os }}
    env:
      ALGAL_ARCHIVES: target/archive
      PYTHON: python
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: The tag names this version
        if: github.ref_type == 'tag'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install micromamba, for Temporal's server
        if: contains(matrix.try, 'temporal')
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: release/build "$ALGAL_ARCHIVES" ${{ matrix.build }}
      - run: release/try archive ${{ matrix.try }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          # Each system packs the same extension, so one copy goes out.
          path: |
            target/archive/*.tar.gz
            target/archive/*.tgz
            target/archive/*.whl
            ${{ runner.os == 'Linux' && 'target/archive/algal.vsix' || '' }}
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum ./*.{tar.gz,tgz,vsix,whl} >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "$GITHUB_REF_NAME" --notes "See CHANGELOG.md." ./*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
