name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 && rustup default 1.95
      - run: >-
          scripts/release dist
          --url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
          --target x86_64-unknown-linux-gnu --target aarch64-unknown-linux-musl
          --target aarch64-apple-darwin --target x86_64-apple-darwin
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  # Nothing is published unless each build installs and runs on its own platform.
  try:
    needs: build
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - run: sh dist/install.sh --url "file://$PWD/dist" --prefix "$RUNNER_TEMP/tfguard"
      - name: Check that it has the tag's version
        run: test "$("$RUNNER_TEMP/tfguard/bin/tfguard" about | sed -n 1p)" = "tfguard ${GITHUB_REF_NAME#v}"
      - run: python3 -m venv "$RUNNER_TEMP/venv" && "$RUNNER_TEMP/venv/bin/pip" install --no-index --find-links dist tfguard
      - run: '"$RUNNER_TEMP/venv/bin/tfguard" rules'

  publish:
    needs: try
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes dist/*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}

  image:
    needs: try
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      packages: write
    strategy:
      matrix:
        include:
          - { tool: terraform, version: 1.15.5, suffix: "" }
          - { tool: tofu, version: 1.11.5, suffix: -tofu }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}
          docker buildx build --push --platform linux/amd64,linux/arm64 \
            --build-arg TFGUARD=release --build-arg TOOL="$TOOL" --build-arg TOOL_VERSION="$TOOL_VERSION" \
            --tag "$image:${GITHUB_REF_NAME#v}$SUFFIX" --tag "$image:latest$SUFFIX" .
        env:
          TOOL: ${{ matrix.tool }}
          TOOL_VERSION: ${{ matrix.version }}
          SUFFIX: ${{ matrix.suffix }}
