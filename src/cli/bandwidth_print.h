/* bandwidth_print.h: benchmark results as text. */
#pragma once
#include "cli/terminal.h"
#include "view/bandwidth.h"

void rs_print_runs(const rs_terminal *term, const rs_question *question, const rs_bandwidth *bandwidth,
                   bool with_sizes);
void rs_print_link_scan(const rs_terminal *term, const rs_question *question, const rs_bench_scan *scan);
