# The benchmark's programs. They need a C compiler and MPI, and none of the analyser's libraries.

PROGRAM_FOLDER := $(dir $(BINARY))
COLLECTIVES := $(shell sed -n 's/^ *X.RS_[A-Z_]*, \([a-z_]*\),.*/\1/p' src/model/collective_table.h)
PROGRAM_NAMES := $(COLLECTIVES:%=%_test) link_scan
BENCHMARK_BUILD := $(BUILD)/benchmark
BENCHMARK_SOURCES := $(filter-out %/main.c,$(sort $(wildcard src/collective/*.c src/collective/*/*.c src/launch/*.c))) \
	$(patsubst %,src/base/%.c,arena clock csv_write decimal error json_write memory new_file sort statistics str text unfinished)
BENCHMARK_OBJECTS := $(BENCHMARK_SOURCES:%.c=$(BENCHMARK_BUILD)/%.o)
BENCHMARK_DEFINES := -DRS_ASCEND_DIR='"$(ASCEND_DIR)"' -DRS_PLUGIN_FOLDER='"$(abspath $(PROGRAM_FOLDER))"'
# Without link-time optimisation, which each of the programs would pay for again.
BENCHMARK_COMPILE := $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -pthread
BENCHMARK_LIBRARIES := -ldl -lm

MPICC_mpich := $(shell CC='$(CC)' scripts/find-mpi mpich '$(MPI_HOME)')
MPICC_openmpi := $(shell CC='$(CC)' scripts/find-mpi openmpi '$(MPI_HOME)')
MPI_FAMILIES := $(if $(MPICC_mpich),mpich) $(if $(MPICC_openmpi),openmpi)
PLUGINS := $(patsubst %,$(PROGRAM_FOLDER)ringside-%.so,$(MPI_FAMILIES))
PROGRAMS := $(addprefix $(PROGRAM_FOLDER),$(PROGRAM_NAMES))

.PHONY: benchmark
ifneq ($(PLUGINS),)
benchmark: $(PLUGINS) $(PROGRAMS)
else
benchmark:
	@echo "No MPI was found$(if $(MPI_HOME), in $(MPI_HOME)), so the benchmark is not built." \
		"Install MPICH or Open MPI with its headers, or set MPI_HOME to the folder that holds bin/mpicc." >&2
	@$(if $(or $(MPI_HOME),$(filter benchmark,$(MAKECMDGOALS))),false)
endif

$(PROGRAMS): $(PROGRAM_FOLDER)%: $(BENCHMARK_BUILD)/mains/%.o $(BENCHMARK_OBJECTS)
	@mkdir -p $(@D)
	@$(BENCHMARK_COMPILE) $(LDFLAGS) $^ $(BENCHMARK_LIBRARIES) -o $@

build/bench/check-speed: bench/check_speed.c $(BENCHMARK_OBJECTS)
	@$(BENCHMARK_COMPILE) $(LDFLAGS) $^ $(BENCHMARK_LIBRARIES) -o $@

$(PROGRAM_NAMES:%=$(BENCHMARK_BUILD)/mains/%.o): $(BENCHMARK_BUILD)/mains/%.o: src/collective/main.c $(BENCHMARK_BUILD)/flags
	@mkdir -p $(@D)
	@$(BENCHMARK_COMPILE) -DRS_PROGRAM='"$*"' -MMD -MP -c $< -o $@

$(BENCHMARK_BUILD)/src/%.o: src/%.c $(BENCHMARK_BUILD)/flags
	@mkdir -p $(@D)
	@$(BENCHMARK_COMPILE) $(BENCHMARK_DEFINES) -MMD -MP -c $< -o $@

# The headers of a site's own MPI may not pass our warnings.
$(PLUGINS): $(PROGRAM_FOLDER)ringside-%.so: $(wildcard src/mpi/*) $(BENCHMARK_BUILD)/flags
	@mkdir -p $(@D)
	@echo "link $@, for the programs in $(@D)"
	@$(MPICC_$*) -std=c11 -Isrc $(if $(MPI_HOME),,$(WARNINGS)) $(CFLAGS) $(LDFLAGS) -shared -fPIC $(filter %.c,$^) -o $@

BENCHMARK_FLAGS := $(BENCHMARK_COMPILE) $(LDFLAGS) $(ASCEND_DIR) $(CURDIR) $(MPICC_mpich) $(MPICC_openmpi)
$(BENCHMARK_BUILD)/flags: FORCE
	@mkdir -p $(@D)
	@echo '$(BENCHMARK_FLAGS)' | cmp -s - $@ || echo '$(BENCHMARK_FLAGS)' >$@

-include $(BENCHMARK_OBJECTS:.o=.d) $(PROGRAM_NAMES:%=$(BENCHMARK_BUILD)/mains/%.d)
