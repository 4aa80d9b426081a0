# `make` builds bin/ringside and the benchmark, and installs nothing outside this folder. The targets that test and
# measure first install what they lack.

BUILD ?= build/release
BINARY ?= bin/ringside
# Without fused multiply-adds, every processor gives the same figures.
CFLAGS ?= -O2 -g -ffp-contract=off
WERROR ?= -Werror
VENV := build/venv
DEMO_JOB := --strategy tp=2,pp=2,dp=8 --fault slow_device:ranks=21,cost=20% --fault slow_link:ranks=6,link=rdma,cost=15%

# Whether the compiler links a program with these includes ($1) and flags ($2).
links = $(shell echo 'int main(void) { return 0; }' | $(CC) -x c $1 - $2 -o /dev/null >/dev/null 2>&1 && echo yes)
ISAL ?= $(call links,-include isa-l/igzip_lib.h,-lisal)
ISAL := $(ISAL)
# Link-time optimisation inlines the scanners into the readers.
LTO ?= $(if $(call links,,-flto=auto),-flto=auto)
LTO := $(LTO)

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wno-missing-field-initializers $(WERROR)
LANGUAGE := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Isrc $(if $(ISAL),-DRS_HAVE_ISAL)
COMPILE := $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LTO) -pthread
LIBRARIES := -larchive -levent -lsqlite3 -lzstd $(if $(ISAL),-lisal,-lz) -ldl -lm

ALL_SOURCES := $(sort $(wildcard src/*/*.c src/*/*/*.c))
SOURCES := $(filter-out src/collective/% src/mpi/%,$(ALL_SOURCES)) $(EXTRA_SOURCES)
PAGE_OBJECT := $(BUILD)/src/export/page_files.o
PAGE_SOURCES := scripts/page $(wildcard web/package.json web/package-lock.json web/build.mjs web/src/* web/src/*/*)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(PAGE_OBJECT)
TEST_SOURCES := $(filter-out tests/collective/% tests/fuzz/%,$(sort $(wildcard tests/*/*.c)))
TEST_OBJECTS := $(TEST_SOURCES:%.c=$(BUILD)/%.o)
TESTED_OBJECTS := $(filter $(BUILD)/src/base/% $(BUILD)/src/model/%,$(OBJECTS))
C_FILES := $(sort $(wildcard $(foreach top,src/* src/*/* tests/* tests/*/* bench packaging,$(top)/*.[ch])))
JOBS := $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
SUBMAKE := $(MAKE) --no-print-directory $(JOBS)

.PHONY: all ringside demo test test-full test-programs sanitized thread-sanitized oracles check-headers lint tidy format bench accuracy clean FORCE
ifeq ($(origin MPI_HOME),command line)
# HCCL Test's own command line, as it is typed on nodes that are offline and lack the analyser's libraries.
all: benchmark
	@echo "The benchmark is in $(PROGRAM_FOLDER). 'make ringside' builds the analyser too."
else
all: ringside benchmark
endif
ringside: $(BINARY)

include src/collective/build.mk
include tests/collective/stubs/build.mk
include tests/fuzz/build.mk
include packaging/build.mk

$(BINARY): $(OBJECTS)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(COMPILE) $(LDFLAGS) $^ $(LIBRARIES) -o $@

test-programs: $(BINARY) benchmark stubs $(BUILD)/unit-tests $(BUILD)/scan-probe
$(BUILD)/unit-tests: $(filter-out %/scan_probe.o,$(TEST_OBJECTS)) $(TESTED_OBJECTS)
$(BUILD)/scan-probe: $(filter %/scan_probe.o,$(TEST_OBJECTS)) $(TESTED_OBJECTS)
$(BUILD)/unit-tests $(BUILD)/scan-probe:
	@echo "link $@"
	@$(COMPILE) $(LDFLAGS) $^ $(LIBRARIES) -lcmocka -o $@

$(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@$(COMPILE) -Itests -MMD -MP -c $< -o $@

$(PAGE_OBJECT): src/export/page_files.S build/page/app.js
	@mkdir -p $(@D)
	@$(CC) -c $< -o $@

# It is empty when the page could not be built, and then each run tries again.
build/page/app.js: $(PAGE_SOURCES) $(shell test -s build/page/app.js || echo FORCE)
	@scripts/page build

# Rewritten only when the flags change, so that such a change rebuilds everything.
$(BUILD)/flags: FORCE
	@mkdir -p $(@D)
	@$(if $(call links,-include archive.h -include sqlite3.h -include zstd.h -include event2/http.h $(if $(ISAL),,-include zlib.h),$(LIBRARIES)),true,\
		echo "A C compiler, SQLite, libevent, libarchive, zstd or zlib is missing: run 'make demo', or see README.md." >&2; false)
	@echo '$(COMPILE) $(LDFLAGS)' | cmp -s - $@ || { echo '$(COMPILE) $(LDFLAGS)' >$@; echo "compile into $(BUILD)"; }

demo:
	@scripts/install-packages build page
	@$(SUBMAKE) ringside
ifndef PROFILE
	$(BINARY) simulate -o build/demo $(DEMO_JOB)
	@echo
endif
	$(BINARY) analyze "$(or $(PROFILE),build/demo)"

# It also takes the other branch of each choice that the build makes, so that the tests run both.
sanitized:
	@$(SUBMAKE) BUILD=build/sanitized BINARY=build/sanitized/ringside ISAL= LTO= CPPFLAGS=-DRS_PORTABLE \
		CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all' test-programs build/sanitized/fuzz-replay

thread-sanitized:
	@$(SUBMAKE) BUILD=build/thread-sanitized BINARY=build/thread-sanitized/ringside LTO= \
		CFLAGS='-O1 -g -fsanitize=thread' ringside

# PyTorch alone is a download of 3 GB, so outside CI `make test` skips the tests that need these until asked.
oracles:
	@scripts/install-packages test
	@scripts/install-python build/oracles tests/requirements-oracles.txt --no-compile

test: $(if $(CI),oracles)
	@scripts/install-packages build page test browser mpi dist-test
	@scripts/install-python $(VENV) tests/requirements.txt
	@$(SUBMAKE) test-programs
	@$(MAKE) --no-print-directory sanitized
	@$(MAKE) --no-print-directory thread-sanitized
	@$(VENV)/bin/pytest $(TESTS)

test-full:
	@$(MAKE) --no-print-directory test TESTS="--full $(TESTS)"

check-headers:
	@scripts/install-packages test headers
	@scripts/install-python $(VENV) tests/requirements.txt
	@scripts/check-headers $(VENV)/bin/pip

lint:
	@scripts/install-packages build page test mpi lint
	@scripts/install-python $(VENV) tests/requirements.txt
	@echo clang-format
	@clang-format --dry-run --Werror $(C_FILES)
	@$(MAKE) --no-print-directory tidy
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	scripts/check-layers
	scripts/page lint

# A make of its own, since MPI is looked for when make starts, and `lint` may install it only after that.
tidy:
	@echo clang-tidy
	@printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P $$(nproc) -I {} clang-tidy --quiet {} -- $(LANGUAGE) -Itests \
		$(BENCHMARK_DEFINES) -DRS_PROGRAM='"link_scan"' -fno-caret-diagnostics \
		$(patsubst -I%,-isystem%,$(filter -I%,$(shell $(or $(MPICC_mpich),$(MPICC_openmpi),true) -show)))

format:
	@clang-format -i $(C_FILES)
	@$(VENV)/bin/ruff format
	@scripts/page format

bench:
	@scripts/install-packages build page test browser mpi bench
	@scripts/install-python build/peers bench/requirements.txt
	@$(SUBMAKE) all
	build/peers/bin/python -m bench.run $(CASES)

accuracy:
	@scripts/install-packages build test
	@$(SUBMAKE) ringside
	bench/accuracy $(OPTIONS)

clean:
	rm -rf bin build web/dist

-include $(OBJECTS:.o=.d) $(TEST_OBJECTS:.o=.d)
