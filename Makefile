VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

.PHONY: build dist test test-servers test-build test-long test-mirror test-elasticsearch test-engines lint demo demo-mirror services chaos bench

build:
	CGO_ENABLED=0 go build -trimpath -ldflags "-X main.version=$(VERSION)" -o bin/tidelta ./cmd/tidelta

PLATFORMS ?= linux/amd64 linux/arm64 darwin/arm64
STATIC ?= CGO_ENABLED=0 GOFLAGS="$(GOFLAGS) -trimpath"
dist:
	$(STATIC) scripts/dist $(VERSION) $(PLATFORMS)

test test-long test-mirror test-elasticsearch test-engines lint test-build: export GOFLAGS := $(shell scripts/goflags)

# Go's test cache cannot see the servers, hence -count=1. The tests often wait on them, so a few run at once,
# and the longest start first. With many more, two cores go to the polling of instances that wait.
test test-long:
	$(MAKE) --jobs=2 test-servers test-build
	eval "$$(scripts/services env)" && go test -race -vet=off -count=1 \
		-p 3 -parallel 2 -timeout 30m $(addprefix ./internal/testing/e2e/,changes faults rebuilds writes console) ./...

# Also the tests that call testbed.Long.
test-long test-engines: export TEST_LONG := 1

test-servers: services
	scripts/services start tika
	scripts/chromium --version

test-build:
	go build ./...

# The tests with Debezium's real connectors. They start and stop Kafka Connect, MySQL and the stand-in for Db2.
test-mirror: services
	eval "$$(scripts/services env)" && go test -race -vet=off -count=1 -timeout 30m ./internal/testing/e2e/mirror -long

# The main end-to-end tests on Elasticsearch 8. CI runs this too, so keep it under two minutes.
test-elasticsearch:
	SERVICES_ENGINE_HEAP=1g scripts/test-on elasticsearch8 18 -run '^(TestOnTheSample|TestDeltaRows)$$' \
		./internal/testing/e2e/storefront ./internal/testing/e2e/changes

# Every test on each other engine, the older two with the oldest PostgreSQL. `make test` has the newest OpenSearch.
test-engines: test-servers
	scripts/test-on elasticsearch8 18 ./...
	scripts/test-on elasticsearch7 14 ./...
	scripts/test-on opensearch2 14 ./...

lint:
	go vet ./...
	scripts/tool golangci-lint run ./...

demo: services build
	eval "$$(scripts/services env)" && scripts/demo

demo-mirror: services build
	eval "$$(scripts/services env)" && scripts/demo-mirror

services:
	scripts/services up

# VERSIONS=off, CLAIMS=off and RECEIPTS=off must each fail: see docs/contributing.md.
DURATION ?= 30m
SEED ?= 1
chaos:
	scripts/chaos -duration $(DURATION) -seed $(SEED) $(if $(filter off,$(VERSIONS)),-unversioned) $(if $(filter off,$(CLAIMS)),-unclaimed) \
		$(if $(filter off,$(RECEIPTS)),-no-receipts)

# BENCH takes flags, as in BENCH="--rows rebuild --entries 10000": see internal/testing/bench/README.md.
bench: build
	scripts/bench $(BENCH)
