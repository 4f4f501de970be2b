# The race detector needs a C compiler; without one the tests run without it.
RACE ?= $(shell test "$$(go env CGO_ENABLED)" = 1 && echo -race)
LINT ?= golangci-lint

.PHONY: build demo test lint

build:
	CGO_ENABLED=0 go build -trimpath -o bin/weir ./cmd/weir

demo: build
	bin/weir demo

test:
	go test $(RACE) ./...

lint:
	go vet ./...
	$(LINT) run ./...
