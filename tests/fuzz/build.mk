# The fuzzers' targets, linked with libFuzzer or, for the tests, with a main that replays files.

FUZZED_OBJECTS := $(filter-out %/cli/main.o,$(OBJECTS)) $(BUILD)/tests/fuzz/cli_main.o \
	$(patsubst %,$(BUILD)/tests/fuzz/%.o,targets bundle benchmark_options) \
	$(patsubst %,$(BUILD)/src/collective/%.o,options option_values collective datatype small_float sweep)

$(BUILD)/tests/fuzz/cli_main.o: src/cli/main.c $(BUILD)/src/cli/main.o
	@mkdir -p $(@D)
	@$(COMPILE) -Dmain=ringside_main -Wno-missing-prototypes -c $< -o $@

$(BUILD)/fuzz-replay: $(FUZZED_OBJECTS) $(BUILD)/tests/fuzz/replay.o
$(BUILD)/fuzzer: $(FUZZED_OBJECTS)
$(BUILD)/fuzzer: private LDFLAGS += -fsanitize=fuzzer
$(BUILD)/fuzz-replay $(BUILD)/fuzzer:
	@echo "link $@"
	@$(COMPILE) $(LDFLAGS) -Wl,--wrap=rs_checksum $^ $(LIBRARIES) -o $@

.PHONY: fuzzer fuzz
# Tracing each comparison of a scanner's bytes would take most of the time; memcmp and strcmp are still traced.
fuzzer:
	@$(SUBMAKE) BUILD=build/fuzz CC=clang WERROR= LTO= CPPFLAGS=-DRS_PORTABLE build/fuzz/fuzzer CFLAGS='-O1 -g1 \
		-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -fno-sanitize-coverage=trace-cmp'

fuzz:
	@scripts/install-packages build fuzz
	@$(MAKE) --no-print-directory fuzzer
	tests/fuzz/run $(TARGETS)

-include $(FUZZED_OBJECTS:.o=.d)
