/* benchmark_options.h: the benchmark's parser, whose headers cannot meet the analyser's in one file. */
#pragma once
#include <stddef.h>

/* Any number chooses one of the programs. */
void parse_as_benchmark(size_t program, int count, char **words);
