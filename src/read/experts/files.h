/* files.h: finds the files that may tell of expert load, by their names and first bytes. */
#pragma once
#include "base/log.h"
#include "model/experts.h"
#include "read/request.h"

typedef enum {
    RS_RANK_FILE, /* of a MindIE dump */
    RS_CONFIG_FILE,
    RS_DEPLOYMENT_FILE,
    RS_PT_FILE,
    RS_JSON_TENSOR_FILE,
    RS_CSV_FILE
} rs_dump_kind;

typedef struct {
    const char *path;
    rs_dump_kind kind;
    rs_pass_kind pass; /* by its name or its folder's */
    int32_t rank;
    const char *backup; /* a rank file's duplicate, or NULL */
    bool is_named;      /* by the user */
    bool is_loose;      /* it only lies in a folder, and its name may be that of anything */
} rs_dump_file;

typedef RS_VEC(rs_dump_file) rs_dump_files;

/* Each file is listed once. Paths go to `arena`. */
bool rs_find_dump_files(const rs_strings *paths, const rs_real_paths *bounds, rs_arena *arena,
                        rs_dump_files *files, rs_log *log, rs_error *err);
/* Whether a file that the user did not give may be opened. */
bool rs_is_within_reach(const char *path, const rs_real_paths *bounds);
