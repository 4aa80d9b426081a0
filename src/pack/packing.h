/* packing.h: from paths to a pack, in one process or in all that an MPI launcher started. The first process
 * gathers the records and writes them, and the bytes do not depend on who read what. */
#pragma once
#include "pack/contents.h"

typedef struct {
    rs_request request;
    const char *output;
    bool anonymizes, stays_alone;
} rs_packing;

typedef struct {
    const char *host;
    size_t capture_count;
    int64_t data_bytes;
} rs_packer;

typedef struct {
    bool is_first; /* the other processes have nothing to report, be it success or failure */
    rs_contents_totals totals;
    int64_t pack_bytes;
    RS_VEC(rs_packer) packers; /* what each process read */
    rs_arena arena;
} rs_packing_report;

/* Only an earlier pack is replaced, and only by a whole one. Free the report either way. */
bool rs_make_pack(const rs_packing *packing, rs_packing_report *report, rs_log *log, rs_error *err);
void rs_packing_report_free(rs_packing_report *report);
