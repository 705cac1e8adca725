VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PREFIX ?= $(HOME)/.local
GOLANGCI_LINT ?= golangci-lint
FUZZTIME ?= 2m
PEER := $(CURDIR)/.tools/beads-0.62.0
LAST_RELEASE = $(CURDIR)/.tools/release-$(shell tail -n 1 .ci/releases)

export CGO_ENABLED := 0
# HTTP/2 is left out, only the standard library and the NATS server are inlined, and functions are packed closer:
# relay is 1.4 MB smaller for it. Of several -gcflags that match a package, the last one counts.
COMPILER_FLAGS := -trimpath -tags=nethttpomithttp2 -gcflags=all=-l -gcflags=std= -gcflags=github.com/nats-io/nats-server/...=
LINKER_FLAGS = -s -w -funcalign=16 -X main.version=$(VERSION)
BUILD = go build $(COMPILER_FLAGS) -ldflags '$(LINKER_FLAGS)'

# Packages need a semantic version, which only a tag gives. They name the repository whose workflow builds them.
# GoReleaser is told the tag, since a commit may have several.
PACKAGE_VERSION = $(if $(filter v%,$(VERSION)),$(VERSION:v%=%),0.0.0-g$(VERSION))
REPOSITORY_URL = $(if $(GITHUB_REPOSITORY),$(GITHUB_SERVER_URL)/$(GITHUB_REPOSITORY),https://agentrelay.invalid/relay)
MAINTAINER = $(or $(GITHUB_REPOSITORY_OWNER),relay) <$(if $(GITHUB_REPOSITORY_OWNER),$(GITHUB_REPOSITORY_OWNER)@users.noreply.github.com,relay@agentrelay.invalid)>
PACKAGING = VERSION='$(VERSION)' PACKAGE_VERSION='$(PACKAGE_VERSION)' REPOSITORY_URL='$(REPOSITORY_URL)' MAINTAINER='$(MAINTAINER)' \
	DOWNLOAD_URL='$(DOWNLOAD_URL)' LINKER_FLAGS='$(LINKER_FLAGS)' GOFLAGS='$(GOFLAGS) $(COMPILER_FLAGS)'

.PHONY: build test race lint vet e2e stress bench picture install dist release clean

build: ## the programs, as .build/relay and .build/relay-hub
	$(BUILD) -o .build/ ./cmd/relay ./cmd/relay-hub

# With -count=1, go test does not log each file that a test touches, which the fault tests do by the million.
# Nor can it tell when a test that builds the program is out of date. Many tests wait, so eight packages run at
# once. Each then gets one thread and collects garbage seldom, which saves a tenth; `make race` uses every thread.
test: ## everything that needs only Go
	GOGC=1600 GOMEMLIMIT=1GiB go test -count=1 -p 8 -cpu 1 -timeout 20m ./...
	@.ci/say-skipped

race: ## the relay's tests, and the relays that they start, under the race detector; needs a C compiler
	CGO_ENABLED=1 go test -count=1 -race -timeout 20m ./core/relay/... ./core/link/...

lint: vet build ## needs golangci-lint and npm
	$(GOLANGCI_LINT) run
	.ci/lint-plugin
	.ci/check-size .build/relay

vet:
	GOOS=linux go vet -tags e2e,packaging ./...
	GOOS=darwin go vet -tags e2e,packaging ./...

e2e: ## the real coding tools, installed with npm into .tools, and upgrades from each release
	.ci/install-tools
	.ci/install-release
	go test -tags e2e -count=1 -timeout 65m ./core/testkit/e2e

stress: ## the long versions of the kill test, the mishap tests and the fuzzers
	go test -count=1 -v -run TestKilledAtRandomMoments ./cmd/relay -kills 200
	go test -count=1 -timeout 30m -run RandomMishaps ./core/health -trials 500 -seed $$(date +%s)
	go test -count=1 -v -timeout 30m -run TestMishaps ./core/link/exchange -messages 1000 -seed $$(date +%s)
	set -e; grep -r --include='*_test.go' '^func Fuzz' core | sed 's|/[^/]*:func \([A-Za-z]*\).*| \1|' | while read -r dir name; do \
		go test -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) ./$$dir; \
	done

bench: build ## whole processes beside the last release and beside beads, which micromamba installs into .tools
	test -x $(PEER)/bin/bd || micromamba create --yes --quiet --prefix $(PEER) --channel conda-forge beads=0.62.0 time
	.ci/install-release
	$(MAKE) -C $(LAST_RELEASE) build
	$(BUILD) -o .build/empty ./core/testkit/bench/empty
	go run ./core/testkit/bench -relay .build/relay -release $(LAST_RELEASE)/.build/relay -empty .build/empty -beads $(PEER)/bin/bd -time $(PEER)/bin/time
	go test -run '^$$' -bench . ./screens ./core/...
	.ci/install-tools
	go test -tags e2e -count=1 -v -run TestTheCostOfAnAnsweredMessage ./core/testkit/e2e

picture: build ## the README's pictures, from the real program; needs tmux
	.ci/picture .build/relay docs/wizard.svg
	.ci/picture-console .build/relay docs/console.svg

install: build ## into PREFIX/bin
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 .build/relay .build/relay-hub "$(DESTDIR)$(PREFIX)/bin"

dist: DOWNLOAD_URL = file://$(CURDIR)/.build/dist
dist: SNAPSHOT = --snapshot
release: export GORELEASER_CURRENT_TAG = $(VERSION)
release: DOWNLOAD_URL = $(REPOSITORY_URL)/releases/download/$(VERSION)
dist release: ## every package, in .build/dist and .build/npm; needs goreleaser and npm. release also publishes a tag on GitHub
	rm -rf .build/share
	go run -tags packaging ./cmd/relay .build/share
	gzip -9n .build/share/man/*
	$(PACKAGING) goreleaser release --config .packaging/goreleaser.yaml --clean $(SNAPSHOT)
	$(PACKAGING) .packaging/pack-npm

clean:
	rm -rf .build
