name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    # The tests need Debian's Chromium: Ubuntu has it only as a snap.
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup component add clippy rustfmt
      - run: .ci/run

  wine:
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test-windows

  # These runners have no GPU that can be counted on, so the tests are those that need no adapter.
  platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component clippy
      - run: cargo +1.95 clippy --locked --lib --bins -- -D warnings
      - run: >-
          cargo +1.95 test --locked --lib --
          grid:: rule:: pattern:: experiment:: engine::cpu:: on_every_instruction_set
      - if: runner.os == 'Windows'
        run: "cargo +1.95 test --locked --test product -- windows:: --skip the_shader"
