# A tag such as v1.2.3 builds the binaries and wheels, and attaches them to its release.
# A run that is started by hand builds and tries the same files, and releases nothing.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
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
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      # Zig links against glibc 2.28, so that the binary runs on systems that are older than the runner.
      - name: Build the binary for Linux
        if: runner.os == 'Linux'
        run: |
          pip install 'cargo-zigbuild<1'
          cargo zigbuild --locked --release -p sudoku-audit --target "$TARGET.2.28" --target-dir target/binary
      - name: Build the binary
        if: runner.os != 'Linux'
        run: cargo build --locked --release -p sudoku-audit --target "$TARGET" --target-dir target/binary
      - name: Try the binary and pack it
        env:
          SUFFIX: ${{ runner.os == 'Windows' && '.exe' || '' }}
        run: |
          binary="target/binary/$TARGET/release/sudoku-audit$SUFFIX"
          "$binary" check data/graded.csv --unique --duplicates
          if [ "$GITHUB_EVENT_NAME" = push ] && [ "$("$binary" --version)" != "sudoku-audit ${GITHUB_REF_NAME#v}" ]; then
            echo "::error::The tag $GITHUB_REF_NAME differs from the version in Cargo.toml."
            exit 1
          fi
          .github/scripts/package "$TARGET" "$binary" dist

      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out dist
      - name: Try the wheel
        if: runner.os != 'Windows'
        run: scripts/test-wheel dist/*.whl
      - name: Try the wheel on Windows
        if: runner.os == 'Windows'
        run: |
          pip install dist/*.whl
          sudoku-audit check data/graded.csv --unique --duplicates

      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  release:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          path: dist
          merge-multiple: true
      - name: Attach the files to the release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.tar.gz *.whl >SHA256SUMS
          if gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1; then
            gh release upload "$GITHUB_REF_NAME" --clobber ./*
          else
            [[ $GITHUB_REF_NAME == *-* ]] && prerelease=true || prerelease=false
            gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$prerelease" ./*
          fi
