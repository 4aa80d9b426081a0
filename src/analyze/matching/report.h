/* report.h: how far the matching got, and the clocks host by host. */
#pragma once
#include "analyze/matching/matching.h"

typedef struct {
    const char *name; /* may be NULL */
    rs_rank_list ranks;
    double offset_ns, error_ns; /* NaN when no operation ties it to the first rank */
    double drift;
    bool weak;
} rs_host_clock;

typedef struct {
    double matched_share; /* of the time in communication, whose waiting is known; NaN without any */
    double whole_share;   /* of it, with every member captured */
    double misfit_ns;
    RS_VEC(rs_host_clock) hosts; /* by first rank */
} rs_match_report;

/* The caller frees `hosts`. */
rs_match_report rs_report_matching(const rs_matching *matching, rs_arena *arena);
