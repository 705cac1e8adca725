name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  publish:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write # the release and its files
      id-token: write # npm's provenance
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

      - uses: goreleaser/goreleaser-action@v6
        with:
          version: v2.11.2
          install-only: true

      - name: Publish the archives, the Linux packages and the Homebrew recipe
        run: make release VERSION="$GITHUB_REF_NAME"
        env:
          GITHUB_TOKEN: ${{ github.token }}
          HOMEBREW_TAP_TOKEN: ${{ secrets.HOMEBREW_TAP_TOKEN }}

      - name: Publish on npm, each platform's package before the one that depends on them
        run: |
          npm config set "$(npm config get registry | sed 's/^https://'):_authToken" "$NPM_TOKEN"
          case $GITHUB_REF_NAME in *-*) tag=next ;; *) tag=latest ;; esac
          for package in ./.build/npm/agent-relay-setup-{linux,darwin}-*.tgz ./.build/npm/agent-relay-setup-[0-9]*.tgz; do
            published=$(tar -xzOf "$package" package/package.json | jq -r '.name + "@" + .version')
            [ -n "$(npm view "$published" version 2>/dev/null)" ] || # by a run that failed later
              npm publish --provenance --access public --tag "$tag" "$package"
          done
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
