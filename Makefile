VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PREFIX ?= $(HOME)/.local
GOLANGCI_LINT ?= golangci-lint
PLATFORMS := linux_amd64 linux_arm64 darwin_amd64 darwin_arm64

export CGO_ENABLED := 0
BUILD = go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'

.PHONY: build test lint vet e2e install dist clean

build: ## the program, as .build/relay
	$(BUILD) -o .build/relay ./cmd/relay

test: ## everything that needs only Go
	go test ./...

lint: vet ## needs golangci-lint and npm
	$(GOLANGCI_LINT) run
	.ci/lint-plugin

vet:
	GOOS=linux go vet -tags e2e,bench ./...
	GOOS=darwin go vet -tags e2e,bench ./...

e2e: ## the real Claude Code and OpenCode, installed with npm into .tools
	.ci/install-tools
	go test -tags e2e -count=1 -timeout 30m ./core/internal/e2e

install: build ## into PREFIX/bin
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 .build/relay "$(DESTDIR)$(PREFIX)/bin/relay"

dist: ## archives and their checksums, in .build/dist
	rm -rf .build/dist && mkdir -p .build/dist
	set -e; for platform in $(PLATFORMS); do \
		GOOS=$${platform%_*} GOARCH=$${platform#*_} $(BUILD) -o .build/$$platform/relay ./cmd/relay; \
		tar -czf .build/dist/relay_$(VERSION)_$$platform.tar.gz README.md docs -C .build/$$platform relay; \
	done
	cd .build/dist && shasum -a 256 *.tar.gz > checksums.txt

clean:
	rm -rf .build
