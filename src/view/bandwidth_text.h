/* bandwidth_text.h: the sentences about benchmark results, for the terminal and the page alike. */
#pragma once
#include "base/text.h"
#include "view/bandwidth.h"

const char *rs_run_title(const rs_question *question, const rs_bench_run *run);
/* A word or two on how it ended. */
const char *rs_run_result_text(const rs_question *question, const rs_curve *curve);
/* NULL when no row failed its check. */
const char *rs_failed_checks_text(const rs_question *question, const rs_curve *curve);
const char *rs_dip_text(const rs_question *question, const rs_curve *curve, const rs_dip *dip);
const char *rs_comparison_text(const rs_question *question, const rs_curve_comparison *comparison);
const char *rs_scan_title(const rs_question *question, const rs_bench_scan *scan);
const char *rs_scan_verdict_text(const rs_question *question, const rs_bench_scan *scan);
const char *rs_scanned_fault_title(const rs_question *question, const rs_bench_scan *scan,
                                   const rs_scanned_fault *fault);
