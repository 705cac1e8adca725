name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  everything:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the upgrade tests build each release from its commit
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod

      - uses: actions/setup-node@v5
        with:
          node-version: 22

      - uses: mamba-org/setup-micromamba@v2

      - name: Allow the namespaces that sandboxes and mount tests use
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0

      - name: Run every check as root, which the tests with containers and sshd need
        run: sudo env "PATH=$PATH" GOFLAGS=-buildvcs=false .ci/run

  as-a-user:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod

      - uses: actions/setup-node@v5
        with:
          node-version: 22

      - name: Install the programs that the tests use, and allow namespaces
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes zsh lsof
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0

      - run: make test

      - run: make race e2e
        if: ${{ !cancelled() && runner.os == 'macOS' }}
