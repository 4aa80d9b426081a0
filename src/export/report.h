/* report.h: the page with its answers, as one file. docs/server.md lists what it holds. */
#pragma once
#include "model/benchmark.h"
#include "read/request.h"
#include "view/experts.h"
#include "view/incast.h"
#include "view/summary.h"
#include "view/verdict.h"

/* What the page's first reading of a profile must hold. */
#define RS_PAGE_PARTS (RS_ANALYZE_PARTS | (rs_parts)RS_INCAST_PARTS)

typedef struct {
    rs_expert_maps maps;
    rs_expert_settings settings;
    rs_log log; /* of reading them */
} rs_report_experts;

/* It holds a profile, benchmark results, maps of expert load, or several of these: `cluster` and `benchmarks`
 * may be NULL. */
typedef struct rs_report {
    const rs_request *request; /* that read the cluster, and now reads the operators of a few ranks */
    const rs_cluster *cluster;
    const rs_fabric_inputs *fabric;
    const rs_verdict
        *verdict; /* of all steps; NULL, with its log, to have it made with the usual thresholds */
    const rs_log *reading_log, *verdict_log;
    const rs_benchmarks *benchmarks;
    const rs_log *benchmark_log;      /* of loading them */
    const struct rs_report *baseline; /* a profile that the page compares this one with, or NULL */
    rs_report_experts experts;        /* borrowed; the maps of `cluster` are added to them */
} rs_report;

/* Fails when something other than an HTML file is there, so that no input can be lost to a slip. */
bool rs_check_report_path(const char *path, rs_error *err);
bool rs_write_report(const rs_report *report, const char *path, rs_error *err);
