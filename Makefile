# Building and testing need only Go. The other checks need the programs that "make tools"
# puts in .tools, or the same ones on PATH.

VERSION ?=
TOOLS := $(CURDIR)/.tools
export PATH := $(TOOLS)/python/bin:$(TOOLS)/actionlint/bin:$(TOOLS)/duckdb/bin:$(TOOLS)/npm/node_modules/.bin:$(PATH)
export CGO_ENABLED := 0

GOFLAGS_BUILD := -trimpath -ldflags '-s -w $(if $(VERSION),-X main.version=$(VERSION))'
PLATFORMS := $(foreach os,linux darwin windows,$(os)-amd64 $(os)-arm64)

# CONCURRENT lists the packages that start goroutines, or that are called from several.
CONCURRENT := ./traces ./traces/internal/tables ./traces/internal/merge ./replay/compare ./replay/decisions ./replay/external

.PHONY: help build install test test-race test-spark lint bench pgo tools dist clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "%-12s%s\n", $$1, $$2}' Makefile

build: ## Build bin/replay
	go build $(GOFLAGS_BUILD) -o bin/ ./cmd/replay

install: ## Install replay where "go install" puts programs
	go install $(GOFLAGS_BUILD) ./cmd/replay

test: ## Run the tests; REPLAY_DATA=DIR adds those on real data
	RAPID_SEED=1 RAPID_NOFAILFILE=true go test -pgo=off ./...

test-race: ## Run the tests of the concurrent packages under the race detector; needs a C compiler
	REPLAY_DATA= RAPID_SEED=1 RAPID_NOFAILFILE=true CGO_ENABLED=1 go test -race $(CONCURRENT)

test-spark: build ## Test the cluster driver on real Spark
	cmd/replay-spark/test.sh

lint: ## Run golangci-lint, ruff, mypy and actionlint
	go tool -modfile=.ci/tools.mod golangci-lint run
	go mod tidy -diff
	ruff check --config cmd/replay-spark/pyproject.toml cmd/replay-spark docs/examples
	ruff format --check --config cmd/replay-spark/pyproject.toml cmd/replay-spark docs/examples
	mypy --strict cmd/replay-spark/replay_spark.py docs/examples/gate.py
	actionlint docs/examples/routing-cost.yml

bench: build $(TOOLS)/duckdb $(TOOLS)/npm ## Measure against DuckDB and ccusage; needs REPLAY_DATA
	go test -pgo=off -p 1 ./cmd/replay ./replay -run '^$$' -bench SideBySide -benchtime 1x -timeout 1h

pgo: ## Renew the profile by which Go optimises the program; needs REPLAY_DATA
	go build -pgo=off $(GOFLAGS_BUILD) -o bin/ ./cmd/replay
	go test -pgo=off -trimpath ./cmd/replay -run '^$$' -bench '^BenchmarkProfile$$' -benchtime 1x

tools: $(TOOLS)/python $(TOOLS)/actionlint $(TOOLS)/npm ## Fetch Spark, the linters and ECharts; needs npm, and micromamba or pip

$(TOOLS)/python:
ifneq ($(shell command -v micromamba),)
	micromamba create --quiet --yes --prefix $@ --channel conda-forge pyspark=4.1 pytest ruff=0.16 mypy=2.3
else
	python3 -m venv $@
	$@/bin/pip install --quiet 'pyspark==4.1.*' pytest 'ruff==0.16.*' 'mypy==2.3.*'
endif

$(TOOLS)/actionlint:
ifneq ($(shell command -v micromamba),)
	micromamba create --quiet --yes --prefix $@ --channel conda-forge actionlint=1.7
else
	GOBIN=$@/bin go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
endif

$(TOOLS)/duckdb:
	micromamba create --quiet --yes --prefix $@ --channel conda-forge duckdb-cli

$(TOOLS)/npm:
	npm install --silent --no-save --prefix $@ echarts@5.6.0 ccusage@20.0.24

dist: ## Write static archives and their checksums to dist/; VERSION=1.2.3 stamps them
	rm -rf dist
	set -e; version=$$(go run $(GOFLAGS_BUILD) ./cmd/replay --version | cut -d ' ' -f 3); \
	for platform in $(PLATFORMS); do \
		name=replay-$$version-$$platform; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} go build $(GOFLAGS_BUILD) -o dist/$$name/ ./cmd/replay; \
		cp -R README.md CHANGELOG.md docs cmd/replay-spark/replay_spark.py dist/$$name; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} .ci/licences dist/$$name/licences; \
		case $$platform in \
			windows-*) (cd dist && zip -qr $$name.zip $$name) ;; \
			*) tar -C dist -czf dist/$$name.tar.gz $$name ;; \
		esac; \
		rm -r dist/$$name; \
	done
	cd dist && shasum -a 256 replay-* > SHA256SUMS

clean: ## Remove what the targets above made
	rm -rf bin dist $(TOOLS)
