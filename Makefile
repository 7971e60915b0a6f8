VERSION_SYMBOL := github.com/pulumi/pulumi/sdk/v3/go/common/version.Version
BRIDGE := github.com/pulumi/pulumi-terraform-bridge/v3
LINT_VERSION := v2.12.2
ACTIONLINT_VERSION := v1.7.12

DIST ?= dist
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= $(foreach os,linux darwin windows,$(os)/amd64 $(os)/arm64)

.PHONY: test test-node test-python unit race real real-machine engine engine-oldest demo lint lint-scripts bench soak fuzz dist

# The suites build the plugin themselves, out of sight of Go's test cache; hence -count=1.
# They share that binary, so they take turns; hence -p 1.
test: engine engine-oldest unit race
	@echo "Running the libraries' tests on the newest Pulumi SDK."
	cd tests/newest && packages=$$(go list -deps ./...) && go test . $$(echo "$$packages" | grep '^github.com/stateshim/')
	@echo "Running the suites on the real engine."
	cd tests && go test -count=1 -p 1 -timeout 60m ./e2e/... ./slow/...

# Programs on Pulumi's Node SDK. It needs Node 20 or later, and npm.
test-node: engine bin/node
	go test -count=1 -tags node -run '^TestNode' ./internal/fix/node
	cd tests && go test -count=1 -timeout 30m -tags node -run '^TestNode' ./e2e/programs

# The edits to Python programs. It needs Python 3.9 or later.
test-python:
	go test -count=1 -tags python -run '^TestPython' ./internal/fix/python

# All that needs no engine.
unit: bin/actionlint
	@echo "Running the unit tests. The first build takes several minutes."
	go test ./...
	cd tests && go test ./internal/... ./inprocess/...

race:
	@if [ "$$(go env CGO_ENABLED)" = 1 ]; then \
	go test -race ./shim ./internal/rpc/relay ./internal/layer/... ./internal/host/... ./internal/upgrade/planner; \
	else echo "Skipping the race detector, which needs a C compiler."; fi

# The real AWS provider, on loopback only. CASES is a pattern for the folders in tests/real/testdata.
CASES ?= .
CASE_FILES := $(shell cd tests/real/testdata && ls */*.yaml | grep -E '($(CASES)).*/')
AWS_VERSIONS := $(sort $(basename $(notdir $(CASE_FILES))))
real: real-machine engine bin/real/dynamic bin/real/tools $(AWS_VERSIONS:%=bin/real/aws-%)
	cd tests && go build -ldflags "-s -w" -o ../bin/tools/stateshim github.com/stateshim/stateshim/cmd/stateshim
	cd tests && go test ./real -count=1 -timeout 60m -parallel 4 -exec "$(CURDIR)/scripts/loopback" -run 'Cases/($(CASES))' -bin "$(CURDIR)/bin"

real-machine:
	@scripts/check-real

engine: bin/pulumi bin/pulumi-language-yaml
	@:

engine-oldest: bin/oldest/pulumi bin/pulumi-language-yaml
	@:

demo: engine
	@echo "Building the demo. The first build takes several minutes."
	@cd tests && go run ./cmd/demo

# Linux only. Each figure is a ratio within one run; docs/performance.md has the method.
# Migrate runs alone, because a child's peak memory is never below its parent's.
BENCH := cd tests && go test ./slow/bench -run '^$$' -timeout 120m
bench: engine
	$(BENCH) -bench 'Calls|StartUp' -benchtime 200x
	$(BENCH) -bench 'Preview' -benchtime 10x
	$(BENCH) -bench 'Scale|Derive|Mv|Upgrade|Stacks|Large|Regions' -benchtime 3x
	$(BENCH) -bench 'Migrate' -benchtime 3x

# Linux only. `make test` runs a seeded sample of each.
soak: engine
	cd tests && go test ./slow/soak -count=1 -timeout 60m -sample 0
	cd tests && go test ./slow/differential -count=1 -timeout 120m -seeds 150 -bare-twice

FUZZ := -run '^$$' -fuzz . -fuzztime 30s -fuzzminimizetime 1x
fuzz:
	go test ./migrate $(FUZZ)
	go test ./internal/stack/export $(FUZZ)
	go test ./internal/stack/moves $(FUZZ)
	cd tests && go test ./inprocess/faults $(FUZZ)

dist:
	@scripts/dist "$(DIST)" "$(VERSION)" $(PLATFORMS)

MODULES := . tests tests/newest
lint: bin/golangci-lint
	set -e; for module in $(MODULES); do (cd $$module && go vet ./... && "$(CURDIR)/bin/golangci-lint" run ./...); done

lint-scripts: bin/linters bin/node
	bin/linters/bin/shellcheck .ci/run scripts/*
	bin/linters/bin/ruff check --no-cache --line-length 120 --target-version py39 .
	bin/linters/bin/mypy --strict --cache-dir /dev/null internal/fix/python/reader internal/fix/python/testdata
	bin/node/node_modules/.bin/tsc --checkJs --noEmit --project internal/fix/node/scripts
	NODE_PATH=bin/node/node_modules bin/node/node_modules/.bin/eslint --config tests/node/eslint.config.js internal/fix/node/scripts

# Each CLI has a module of its own under tests/cli, which pins its version.
define build-cli
	@cd tests/cli/$(1) && version=$$(go list -m -f '{{.Version}}' github.com/pulumi/pulumi/pkg/v3) && \
	echo "Building Pulumi $$version from source into $@. This happens once, and can take ten minutes." && \
	go build -ldflags "-s -w -X $(VERSION_SYMBOL)=$$version" -o "$(CURDIR)/$@" github.com/pulumi/pulumi/pkg/v3/cmd/pulumi
endef

bin/pulumi:
	$(call build-cli,current)

bin/oldest/pulumi:
	$(call build-cli,oldest)

bin/pulumi-language-yaml:
	@echo "Building Pulumi's YAML language host into $@. This happens once, and takes a few minutes."
	@cd tests && go build -ldflags "-s -w" -o "$(CURDIR)/$@" github.com/pulumi/pulumi-yaml/cmd/pulumi-language-yaml

bin/node: tests/node/package.json tests/node/package-lock.json
	@echo "Installing Pulumi's Node SDK into $@."
	@rm -rf $@ $@.partial && mkdir -p $@.partial && cp $^ $@.partial
	@cd $@.partial && npm ci --ignore-scripts --no-audit --no-fund
	@mv $@.partial $@

bin/real/dynamic:
	@echo "Building the dynamic bridge into $@. This happens once, and takes a few minutes."
	@cd tests && go build -ldflags "-s -w -X $(BRIDGE)/dynamic/version.version=v1.0.0" -o "$(CURDIR)/$@" $(BRIDGE)/dynamic

CONDA = micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$(CURDIR)/$@"
bin/real/tools:
	$(CONDA) moto=5.1.22 opentofu=1.11.5

bin/nodejs:
	$(CONDA) nodejs=22

bin/python:
	$(CONDA) python=3.9

bin/linters:
	$(CONDA) mypy ruff shellcheck

bin/real/aws-%:
	$(CONDA) --no-deps terraform-provider-aws=$*

bin/golangci-lint:
	@echo "Building golangci-lint $(LINT_VERSION) into $@. This happens once, and takes a few minutes."
	@GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

bin/actionlint:
	@echo "Building actionlint $(ACTIONLINT_VERSION) into $@. This happens once."
	@GOBIN="$(CURDIR)/bin" go install github.com/rhysd/actionlint/cmd/actionlint@$(ACTIONLINT_VERSION)
