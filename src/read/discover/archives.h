/* archives.h: turns the archives of a walk into folders, so that later steps need not know of them. */
#pragma once
#include "read/discover/walk.h"

/* A given path that goes on inside an archive, such as "run.zip/rank0", or is the archive itself. */
typedef struct {
    const char *archive, *path;
} rs_archive_root;

typedef RS_VEC(rs_archive_root) rs_archive_roots;

/* An archive that holds nothing of interest stays a file. One that is refused is a warning, but a failure
 * when it is all that was given. */
bool rs_open_archives(const rs_request *request, const rs_archive_roots *roots, rs_interest_fn *interest,
                      rs_tree *tree, rs_log *log, rs_error *err);
