/* perfetto.h: ranks as one trace in Chrome's JSON, which Perfetto opens. A rank is a process, a lane a
 * thread. */
#pragma once
#include "analyze/selection.h"
#include "read/events.h"

#include <stdio.h>

typedef struct {
    const rs_request *request; /* that loaded the cluster, with RS_MATCHING_PARTS */
    const rs_cluster *cluster;
    const rs_selection *selection;
    bool raw_clocks;
} rs_export;

typedef struct {
    size_t ranks, slices, samples;
} rs_export_counts;

/* Fails when the file is there and is neither empty nor an earlier export, as no input is. */
bool rs_check_perfetto_path(const char *path, rs_error *err);
/* Holds one rank's events at a time. A rank that cannot be read is a warning, unless all are. */
bool rs_export_perfetto(const rs_export *what, const char *path, rs_export_counts *counts, rs_log *log,
                        rs_error *err);
