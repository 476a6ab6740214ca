# The steps of .ci/run, side by side, and the tests on Windows and macOS.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  CARGO_INCREMENTAL: 0
  CARGO_TERM_COLOR: always

jobs:
  script:
    name: ${{ matrix.script }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        script: [lint, test, check-features, check-installs, check-msrv, check-compatibility, test-wgpu-30, test-packages, test-web]
    steps:
      - uses: actions/checkout@v4
        with:
          # check-compatibility needs the released commit.
          fetch-depth: 0
      # Fixed, because lints and the compiler's messages, which tests compare, change with it.
      - run: |
          rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
          rustup default 1.95
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.script }}
          cache-directories: ~/.cache/uniform-arena
      - run: scripts/${{ matrix.script }}
      - run: git diff --exit-code

  # Windows has Direct3D 12 in software (WARP), and these Macs have Metal.
  platform:
    name: test on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2025, macos-15]
    steps:
      - uses: actions/checkout@v4
      - run: |
          rustup toolchain install 1.95 --profile minimal
          rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      # glslang answers the same on every system, and the Linux job asks it.
      - run: cargo test --locked --workspace --no-fail-fast -- --include-ignored --skip glslang
