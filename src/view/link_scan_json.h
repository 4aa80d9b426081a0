/* link_scan_json.h: a link scan in answers. */
#pragma once
#include "model/benchmark.h"
#include "view/document.h"

void rs_put_link_scan(rs_json_writer *out, const rs_question *question, const rs_bench_scan *scan,
                      bool with_matrices);
/* The matrices as a document of their own, which is large and the same in every language. */
void rs_scan_matrices_json(const rs_bench_scan *scan, FILE *file);
