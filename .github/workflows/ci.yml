name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 20 }
      - uses: actions/setup-python@v5
        with: { python-version: '3.11' }
      - run: rustup target add x86_64-pc-windows-msvc aarch64-apple-darwin x86_64-unknown-linux-musl
      # The runner's `chromium` cannot use its sandbox.
      - run: npm test
        env: { CHROME_PATH: /usr/bin/google-chrome }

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
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 20 }
      - uses: actions/setup-python@v5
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
          path: dist/dsh-uplink-[a-z]*.tgz
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        if: matrix.target == 'x86_64-unknown-linux-gnu'
        with:
          name: main
          path: dist/dsh-uplink-[0-9]*.tgz
          if-no-files-found: error

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, build]
    permissions: { id-token: write }
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with: { merge-multiple: true }
      - uses: actions/setup-node@v4
        with: { node-version: 20 }
      - name: Publish the platforms, and then the package that needs them
        run: |
          main="./dsh-uplink-${GITHUB_REF_NAME#v}.tgz"
          test -f "$main"
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for tarball in ./dsh-uplink-[a-z]*.tgz "$main"; do npm publish "$tarball" --access public --provenance; done
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
