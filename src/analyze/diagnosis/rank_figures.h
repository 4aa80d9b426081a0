/* rank_figures.h: each leg's speed, work and idle time against its peers', and which legs stand out. */
#pragma once
#include "analyze/diagnosis/kernels.h"
#include "analyze/diagnosis/outliers.h"

/* Tables, with NaN where a leg cannot be compared. */
typedef struct {
    double *own_ns, *reference_ns;
    rs_outliers outliers;
    bool is_majority; /* the slow ones, which are then measured against the fastest */
} rs_figures;

typedef struct {
    rs_pace *paces;
    rs_figures speed; /* computing, against what its kernels take elsewhere */
    rs_figures work;  /* computing at the usual speed */
    rs_figures idle;
    rs_figures own; /* all time outside communication, of legs that have no other figures */
} rs_rank_figures;

/* In this order. The first also sets the inquiry's speeds, and both mark its abnormal legs. */
void rs_compare_speeds(rs_inquiry *inquiry, rs_rank_figures *figures);
void rs_compare_work_and_idle(rs_inquiry *inquiry, rs_rank_figures *figures);
/* For each host, whether at least two of its ranks, and half of them, are comparably slow. The caller frees
 * the flags. */
bool *rs_slow_hosts(const rs_inquiry *inquiry, const rs_figures *figures);
void rs_rank_figures_free(rs_rank_figures *figures);
