# Builds the command, the wheel and the npm packages for each target. A tag also gets a draft release.
# Each target is built on a machine of its own kind, so that what is built can be run there.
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

env:
  # The licence notices are not ASCII, and Windows does not default to UTF-8.
  PYTHONUTF8: "1"

jobs:
  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04, addon: libfuelcell_node.so }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm, addon: libfuelcell_node.so }
          - { target: x86_64-apple-darwin, runner: macos-15-intel, addon: libfuelcell_node.dylib }
          - { target: aarch64-apple-darwin, runner: macos-15, addon: libfuelcell_node.dylib }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025, addon: fuelcell_node.dll, suffix: .exe }
    env:
      TARGET: ${{ matrix.target }}
      ADDON: target/${{ matrix.target }}/release/${{ matrix.addon }}
      COMMAND: target/${{ matrix.target }}/release/fuelcell${{ matrix.suffix }}
    steps:
      - name: Keep line feeds, which the shell scripts need
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"

      - name: Build the command and the addon, for glibc 2.28
        if: runner.os == 'Linux'
        run: |
          pip install cargo-zigbuild==0.24.0
          for package in fuelcell-cli fuelcell-node; do
            cargo zigbuild --locked --release --all-features --target "$TARGET.2.28" --package "$package"
          done
      - name: Build the command and the addon
        if: runner.os != 'Linux'
        run: |
          for package in fuelcell-cli fuelcell-node; do
            cargo build --locked --release --all-features --target "$TARGET" --package "$package"
          done

      - name: Pack the command
        run: |
          mkdir dist "fuelcell-$TARGET"
          cp "$COMMAND" README.md LICENSE-* "fuelcell-$TARGET"
          cp host/runtime/guest/NOTICES.txt "fuelcell-$TARGET/NOTICES-guest.txt"
          python guest/notices.py fuelcell-cli >"fuelcell-$TARGET/NOTICES.txt"
          tar -czf "dist/fuelcell-$TARGET.tar.gz" "fuelcell-$TARGET"
      - name: Pack the addon
        run: |
          host/node/scripts/build "$ADDON"
          host/node/scripts/pack dist

      - name: Write the wheel's notices
        run: python guest/notices.py fuelcell-python >host/python/fuelcell/NOTICES.txt
      - uses: PyO3/maturin-action@v1
        with:
          maturin-version: v1.17.3
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --locked --release --out dist

      - name: Run the corpus through the command
        run: python tests/corpus/check "$PWD/$COMMAND"
      - name: Install and use the packages
        if: runner.os != 'Windows'
        run: |
          tests/package/python dist/*.whl
          tests/package/npm dist/*.tgz

      # The main npm package is left out, because it does not yet name the other targets' addons.
      - uses: actions/upload-artifact@v5
        with:
          name: target-${{ matrix.target }}
          path: |
            dist/*.tar.gz
            dist/*.whl
            dist/fuelcell-*-*.tgz
          if-no-files-found: error

  gather:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/download-artifact@v6
        with:
          pattern: target-*
          path: dist
          merge-multiple: true
      - name: Pack the main npm package, which depends on each addon in dist
        run: |
          tar -xzf dist/fuelcell-linux-x64-gnu-*.tgz -C "$RUNNER_TEMP"
          host/node/scripts/build "$RUNNER_TEMP/package/fuelcell.node"
          host/node/scripts/pack dist
      - uses: PyO3/maturin-action@v1
        with:
          maturin-version: v1.17.3
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v5
        with:
          name: release
          path: dist

  draft:
    needs: gather
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          name: release
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes 'See CHANGELOG.md.' dist/*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
