# make lab     open the course in JupyterLab, setting up Jupyter if there is none
# make test    set up what the tests need, and run them all
# make bench   time the kernel, cells and the library beside their peers
#
# Whatever these download goes into .tools/, which can be deleted at any time.

export CGO_ENABLED := 0

# All the tests run under the first Go, and the engine's and the tour under the second too.
# The go command fetches either if it must.
KNOWN_GO := go1.26.8
LATER_GO := go1.27.3
LOCAL_GO := $(shell GOTOOLCHAIN=local go env GOVERSION)
toolchain = $(if $(filter $(basename $1).%,$(LOCAL_GO)),local,$1)

# Most of the tests' time is the compiler's. It is faster with no debug
# information and a lazier collector; the tests themselves get the usual one.
# With -trimpath, a worker that is built for an import finds our packages compiled.
BUILD_FLAGS := -trimpath -gcflags=all=-dwarf=false
export GOFLAGS := $(filter-out $(BUILD_FLAGS),$(shell go env GOFLAGS)) $(BUILD_FLAGS)
LAZY_GC := GOGC=400
# A package's time limit is there to end a hang, and must not end a run on a busy host.
GO_TEST := $(LAZY_GC) go test -vet=off -timeout 30m -exec 'env GOGC=100'

WITH_PYTHON := install/scripts/with-python
LINT_VERSION := 2.12.2
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
MAKEFLAGS += --no-print-directory

.PHONY: lab test checks bench tools build lint lint-go lint-python test-go test-race test-neon test-python test-slurm cross \
	other-builds test-later bench-cluster bench-imports bench-numerics bench-kernel bench-loops bench-tagging

# The notebooks are copies, so that working in them leaves the checkout clean.
SET_UP_LAB := go run ./cmd/spkernel install && go run ./cmd/spkernel notebooks .lab
lab:
	$(SET_UP_LAB) || { echo "Trying again with $(KNOWN_GO)."; export GOTOOLCHAIN=$(KNOWN_GO); $(SET_UP_LAB); }
	cd .lab && CGO_ENABLED= ../$(WITH_PYTHON) lab jupyter lab $$(test "$$(id -u)" != 0 || echo --allow-root) $(LAB_FLAGS) 00-tour.ipynb

# The other builds have a low priority, and fill the time in which the checks wait.
test: export GOTOOLCHAIN := $(call toolchain,$(KNOWN_GO))
test:
	$(MAKE) -j2 tools build
	$(MAKE) -j2 checks other-builds

other-builds:
	$(MAKE) test-later
	$(MAKE) cross

checks:
	$(MAKE) lint
	$(MAKE) test-go
	$(MAKE) test-race
	$(MAKE) test-neon
	$(MAKE) test-python
	$(MAKE) test-slurm

tools:
	$(WITH_PYTHON) test true
	install/scripts/with-lint $(LINT_VERSION) true
	install/scripts/system-packages

build:
	$(LAZY_GC) go build -o .tools/bin/ ./cmd/...

lint: lint-go lint-python

lint-go:
	@unformatted=$$("$$(go env GOROOT)/bin/gofmt" -l cmd display install interp lib notebooks) && test -z "$$unformatted" || \
		{ echo "gofmt would change: $$unformatted"; exit 1; }
	$(LAZY_GC) go vet ./...
	$(LAZY_GC) install/scripts/with-lint $(LINT_VERSION) golangci-lint run ./...

lint-python:
	$(WITH_PYTHON) test python -m ruff check
	$(WITH_PYTHON) test python -m mypy

# The tests that are slow by nature skip, or do less, unless SP_SLOW is set.
test-go:
	SP_SLOW=1 $(GO_TEST) ./...

# The studies and the notebooks' generator start no goroutine of their own.
test-race:
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 $(GO_TEST) -race \
		$$(go list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' ./cmd/... ./display/... ./install/... ./interp/... ./lib/internal/... ./lib/sp/...)

# On arm64 itself, test-go has already run these.
test-neon:
	@if command -v qemu-aarch64 >/dev/null; then \
		GOARCH=arm64 go test -vet=off -exec qemu-aarch64 -run MatchGonum ./lib/internal/linalg; \
	else echo "skipping the NEON kernels: qemu-aarch64 is not installed"; fi

test-python: build
	SP_BIN="$(CURDIR)/.tools/bin" $(WITH_PYTHON) test python -m pytest install/tests $(PYTEST_FLAGS)

# Anywhere but on this cluster of their own, these tests skip. They share its two nodes, hence -p 1.
test-slurm: build
	install/scripts/with-slurm env $(GO_TEST) -p 1 -count=1 -run '^TestSlurm' ./lib/slurm ./lib/sp
	SP_BIN="$(CURDIR)/.tools/bin" install/scripts/with-slurm $(WITH_PYTHON) test python -m pytest install/tests/test_slurm*.py $(PYTEST_FLAGS)

# What a new Go puts at risk: the engine, its bindings, the building of a worker, and the tour.
test-later: export GOTOOLCHAIN := $(call toolchain,$(LATER_GO))
test-later:
	$(LAZY_GC) nice -n 19 go build -o .tools/bin-later/ ./cmd/...
	SP_SLOW=1 $(GO_TEST) ./interp/internal/bindings/... ./interp/internal/check/... ./interp/internal/engine/...
	SP_SLOW=1 $(GO_TEST) ./interp -run TestLossFromALocalPackage
	SP_BIN="$(CURDIR)/.tools/bin-later" $(WITH_PYTHON) test python -m pytest -p no:cacheprovider install/tests/test_notebooks.py -k 00-tour

# These builds are thrown away, so they are not optimised, which saves much of the time.
cross:
	@for platform in $(filter-out $(shell go env GOOS)/$(shell go env GOARCH),$(PLATFORMS)); do \
		echo "cross-compiling for $$platform"; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} \
			$(LAZY_GC) nice -n 19 go build -gcflags='all=-N -l -dwarf=false' -ldflags='-s -w' ./cmd/... || exit 1; \
	done

# One at a time even under -j, or they would spoil each other's timings.
bench:
	$(MAKE) bench-tables
	$(MAKE) bench-kernel
	$(MAKE) bench-loops
	$(MAKE) bench-imports
	$(MAKE) bench-numerics
	$(MAKE) bench-tagging
	$(MAKE) bench-cluster

# SP_DATA is the folder of the data sets; see docs/auto.md. JOBS="adult penguins" runs only those.
bench-tables:
	go build -o .tools/bin/ ./lib/bench
	$(WITH_PYTHON) bench python install/bench/tables.py .tools/bin/bench "$(SP_DATA)" $(if $(JOBS),--jobs $(JOBS))

bench-kernel: build
	$(WITH_PYTHON) bench python install/bench/kernel_timings.py .tools/bin/spkernel

# make bench-loops LOOPS="matmul tree" runs only those.
bench-loops: build
	$(WITH_PYTHON) bench python install/bench/loop_timings.py .tools/bin/sprepl $(LOOPS)

# SP_DATA is the folder of the corpora; see docs/tagging.md.
bench-tagging:
	go build -o .tools/bin/ ./lib/bench
	$(WITH_PYTHON) bench python install/bench/tagging.py .tools/bin/bench "$(SP_DATA)"

bench-imports: build
	$(WITH_PYTHON) bench python install/bench/import_timings.py .tools/bin/sprepl

# make bench-numerics JOBS="gemm fit" runs only those.
bench-numerics:
	go build -o .tools/bin/ ./lib/bench
	$(WITH_PYTHON) bench python install/bench/numerics.py .tools/bin/bench $(if $(JOBS),--jobs $(JOBS))

# This writes 2 GB of temporary files. make bench-cluster JOBS=study runs only that.
bench-cluster:
	go build -o .tools/bin/ ./lib/bench
	install/scripts/with-slurm $(WITH_PYTHON) bench python install/bench/cluster.py .tools/bin/bench $(if $(JOBS),--jobs $(JOBS))
