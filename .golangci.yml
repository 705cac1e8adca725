version: "2"
run:
  build-tags: [e2e, packaging]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    misspell:
      ignore-rules: [cancelled, colour, behaviour]
formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [agentrelay.invalid/relay]
