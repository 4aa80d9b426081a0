#include "fuzz/benchmark_options.h"

#include "collective/options.h"
#include "collective/sweep.h"

void parse_as_benchmark(size_t program, int count, char **words)
{
    enum { RANKS = 3 };
    program %= RS_COLLECTIVE_COUNT + 1;
    const rs_collective *collective = program < RS_COLLECTIVE_COUNT ? &rs_collectives[program] : NULL;
    rs_settings settings = {.program = "test", .collective = collective};
    bool wants_help = false;
    rs_error err;
    if (rs_settings_parse(count, words, &settings, &wants_help, &err) && collective && !wants_help) {
        rs_sweep sweep = rs_sweep_of(&settings, RANKS);
        rs_sweep_next(&sweep, sweep.first_bytes);
    }
    rs_settings_free(&settings);
}
