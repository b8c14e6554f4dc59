name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --component clippy,rustfmt && rustup default 1.95
      - run: .ci/run

  # The integration tests need Linux on x86-64.
  other-platforms:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 && rustup default 1.95
      - run: cargo test --locked --lib
      - run: scripts/demo

  action:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 && rustup default 1.95
      - run: cargo build --locked && scripts/release --binary target/debug/tfguard
      - run: mkdir sample && echo 'resource "random_pet" "this" {}' >sample/main.tf
      - id: tfguard
        uses: ./
        with:
          paths: sample
          release-url: file://${{ github.workspace }}/dist
          fail-on-errors: "false"
      - run: grep -q 'hashicorp/random is not pinned' "$SARIF"
        env:
          SARIF: ${{ steps.tfguard.outputs.sarif-file }}
