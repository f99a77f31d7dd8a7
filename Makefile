VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

.PHONY: build dist test-unit test test-long test-mirror test-elasticsearch test-engines test-setup test-servers test-build \
	lint lint-go lint-config demo demo-mirror services chaos bench

build:
	CGO_ENABLED=0 go build -trimpath -ldflags "-X main.version=$(VERSION)" -o bin/tidelta ./cmd/tidelta

PLATFORMS ?= linux/amd64 linux/arm64 darwin/arm64
STATIC ?= CGO_ENABLED=0 GOFLAGS="$(GOFLAGS) -trimpath"
dist:
	$(STATIC) scripts/dist $(VERSION) $(PLATFORMS)

# Runs every test that needs no server. Under -short, a test skips itself when it asks the testbed for a server.
test-unit:
	go test -short -vet=off -count=1 ./...

# The next three targets divide all the tests among them by one pattern of names, so each test is in exactly one:
# `test` skips the names that match, and the other two run those names, in different packages.
LONG_TESTS = $(shell scripts/long-tests)
MIRROR = ./internal/testing/e2e/mirror

# These packages take longest, so they start first.
SLOWEST = $(addprefix ./internal/testing/e2e/,changes faults rebuilds writes console)
ALL_BUT_MIRROR = $$(go list $(SLOWEST) ./... | grep -vx "$$(go list $(MIRROR))")

# Go's test cache cannot see the servers, hence -count=1. Tests often wait for a server, so a few run at once.
# With many more, two cores would be spent on the polling of idle instances.
GO_TEST = eval "$$(scripts/services env)" && go test -race -vet=off -count=1 -p 3 -parallel 2 -timeout 30m

test test-long test-mirror test-elasticsearch test-engines test-build lint-go: export GOFLAGS := $(shell scripts/goflags)

# With TEST_LONG set, testbed.Long skips nothing. A long test that scripts/long-tests misses therefore runs in `make test`.
test test-long test-mirror test-engines: export TEST_LONG := 1

test: test-setup
	$(GO_TEST) -skip '$(LONG_TESTS)' $(SLOWEST) ./...

test-long: test-setup
	$(GO_TEST) -run '$(LONG_TESTS)' $(ALL_BUT_MIRROR)

# The mirror's long tests use Debezium's real connectors. They start and stop Kafka Connect, MySQL and the stand-in for Db2.
test-mirror: test-setup
	$(GO_TEST) -run '$(LONG_TESTS)' $(MIRROR)

# Runs the main end-to-end tests on Elasticsearch 8, and the test of the documented role, which needs an engine with security.
test-elasticsearch:
	SERVICES_ENGINE_HEAP=1g scripts/test-on elasticsearch8 18 -run '^(TestOnTheSample|TestDeltaRows|TestTheDocumentedRole.*)$$' \
		$(addprefix ./internal/testing/e2e/,storefront changes platforms)

# Runs the short and the long tests on each other engine, and the two older engines with the oldest PostgreSQL.
test-engines: test-servers
	scripts/test-on elasticsearch8 18 ./...
	scripts/test-on elasticsearch7 14 ./...
	scripts/test-on opensearch2 14 ./...

# Compiles the code while the servers install and start.
test-setup:
	$(MAKE) --jobs=2 test-servers test-build

test-servers: services
	scripts/services start tika
	scripts/chromium --version

test-build:
	go build ./...

lint: lint-go lint-config

lint-go:
	scripts/tool golangci-lint run ./...
	go vet ./...

lint-config:
	scripts/tool actionlint
	scripts/tool docker-compose --profile mirror config --quiet
	scripts/tool promtool check rules deploy/alerts.yml
	scripts/tool promtool test rules deploy/alerts_test.yml

demo: services build
	eval "$$(scripts/services env)" && scripts/demo

demo-mirror: services build
	eval "$$(scripts/services env)" && scripts/demo-mirror

services:
	scripts/services up

# VERSIONS=off, CLAIMS=off and RECEIPTS=off each remove a safeguard, so each must make the chaos test fail.
DURATION ?= 30m
SEED ?= 1
chaos:
	scripts/chaos -duration $(DURATION) -seed $(SEED) $(if $(filter off,$(VERSIONS)),-unversioned) $(if $(filter off,$(CLAIMS)),-unclaimed) \
		$(if $(filter off,$(RECEIPTS)),-no-receipts)

# BENCH takes flags, as in BENCH="--rows rebuild --entries 10000": see internal/testing/bench/README.md.
bench: build
	scripts/bench $(BENCH)
