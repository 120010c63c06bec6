# Builds the binaries and the wheels for a tag, and attaches them to a draft release.
# It passes actionlint, and has not yet been run.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          # GitHub keeps this runner until August 2027.
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc, features: --features=static-dxc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install 1.95 --profile minimal
      # Debian 12 has an older glibc than the runner, so its binary runs on more systems.
      - name: Build the binary in Debian 12
        if: runner.os == 'Linux'
        run: >-
          docker run --rm --user "$(id -u)" --volume "$PWD:/source" --workdir /source
          --env CARGO_HOME=/tmp/cargo --env CARGO_TARGET_DIR=/tmp/target
          rust:1.95-bookworm cargo install --locked --path . --root installed
      - name: Build the binary
        if: runner.os != 'Linux'
        run: cargo +1.95 install --locked --path . --root installed ${{ matrix.features }}
      - name: Check that it needs no Visual C++ runtime
        if: runner.os == 'Windows'
        run: |
          if grep --quiet --ignore-case 'vcruntime140\.dll' installed/bin/teralife.exe; then exit 1; fi
      - name: Try and pack the binary
        run: |
          installed/bin/teralife run acorn --generations 5206 | grep 'population  633'
          mkdir dist "teralife-$TARGET"
          cp installed/bin/teralife* README.md LICENSE "teralife-$TARGET"
          if [[ $RUNNER_OS == Windows ]]; then
            python -m zipfile -c "dist/teralife-$TARGET.zip" "teralife-$TARGET"
          else
            tar -czf "dist/teralife-$TARGET.tar.gz" "teralife-$TARGET"
          fi
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: "1.95"
          manylinux: "2_28"
          args: --release --locked --manifest-path python/Cargo.toml --out dist ${{ matrix.features }}
      - name: Try the wheel
        run: |
          python -m pip install dist/*.whl
          python -c 'import teralife; assert teralife.World("acorn").step(5206).population == 633'
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --title "teralife $GITHUB_REF_NAME"
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
