name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

jobs:
  lint-workflow:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: docker://rhysd/actionlint:1.7.12

  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # The tests use packages of Debian 12 that Ubuntu lacks, such as searx and PostgreSQL 15's manual.
    container:
      image: rust:1.95.0-bookworm
      # The tests check that child processes end, so something must reap the orphans.
      options: --init --shm-size=1g
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 20, package-manager-cache: false }
      - run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          apt-get update -qq
          apt-get install -qq --yes --no-install-recommends python3-venv
          rustup component add clippy rustfmt
          rustup target add x86_64-pc-windows-msvc aarch64-apple-darwin x86_64-unknown-linux-musl
      - run: npm test

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, os: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, os: ubuntu-24.04-arm }
          - { target: x86_64-unknown-linux-musl, os: ubuntu-24.04 }
          - { target: x86_64-apple-darwin, os: macos-15-intel }
          - { target: aarch64-apple-darwin, os: macos-15 }
          - { target: x86_64-pc-windows-msvc, os: windows-2022 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run: { shell: bash }
    env:
      TARGET: ${{ matrix.target }}
      # The tests that need no DSH, browser or POSIX tools.
      TESTS: __test__/chat.test.js __test__/documents.test.js __test__/engines.test.js __test__/ledger.test.js __test__/long.test.js __test__/lookup.test.js __test__/replies.test.js __test__/search.test.js
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 20, package-manager-cache: false }
      - uses: actions/setup-python@v6
        with: { python-version: '3.11' }
      - uses: ilammy/setup-nasm@v1
        if: runner.os == 'Windows'
      - run: |
          rustup target add "$TARGET"
          npm ci --ignore-scripts
          npm run dist -- "$TARGET"
          cp "dist/$TARGET"/* lib/native/
      - name: Test the binaries that will be published
        run: |
          read -ra tests <<< "$TESTS"
          if [[ $TARGET == *musl ]]; then
            docker run --rm --volume "$PWD:/work" --workdir /work node:20-alpine node --test "${tests[@]}"
          else
            node --test "${tests[@]}"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/dsh-uplink-binding-*.tgz
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        if: matrix.target == 'x86_64-unknown-linux-gnu'
        with:
          name: main
          path: dist/dsh-uplink-[0-9]*.tgz
          if-no-files-found: error

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [lint-workflow, test, build]
    # npm trusts this job's OpenID Connect token, so no npm token is stored.
    permissions: { contents: read, id-token: write }
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v4
        with: { merge-multiple: true, path: dist }
      # Trusted publishing needs Node 22.14 and npm 11.5.1, or later ones.
      - uses: actions/setup-node@v5
        with: { node-version: '^24.8.0', package-manager-cache: false }
      - run: node scripts/publish.js "$GITHUB_REF_NAME" dist
