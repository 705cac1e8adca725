name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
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

      - name: Install shells and ssh, and allow the namespaces that sandboxes and mount tests use
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes zsh fish tcsh openssh-client openssh-server iproute2 lsof
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0

      - run: make test

      - run: make race

      - name: Run the tests that need root
        if: runner.os == 'Linux'
        run: sudo env "PATH=$PATH" CI=true GOFLAGS=-buildvcs=false go test -run 'Root|UnderSudo|EachMishap' ./cmd/relay ./core/health

      - run: make e2e
        if: ${{ !cancelled() }}

      - name: Link machines over a real ssh, which needs root
        if: ${{ !cancelled() && runner.os == 'Linux' }}
        run: sudo env "PATH=$PATH" CI=true GOFLAGS=-buildvcs=false go test -tags e2e -run LinkOverSSH ./core/testkit/e2e
