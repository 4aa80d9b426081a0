/* discover.h: finds the captures below the given paths. */
#pragma once
#include "read/discover/walk.h"

typedef struct rs_packed rs_packed;

/* The files of one profiling window of one process, or of one cluster's output. */
typedef struct {
    const char *path;
    rs_scope scope;
    RS_VEC(const rs_file *) files; /* in the order of the readers; only those to be used */
    int64_t data_bytes;
    const rs_packed *packed; /* its place in a pack, when it has no files; else NULL */
} rs_capture;

typedef struct {
    rs_tree tree;
    RS_VEC(rs_capture) captures; /* by path */
} rs_discovery;

/* Fails, saying what was looked for and what was found, when there is no capture. Free `found` either way. */
bool rs_discover(const rs_request *request, rs_discovery *found, rs_log *log, rs_error *err);
void rs_discovery_free(rs_discovery *found);
/* Whether any file of the capture is for this reader. */
bool rs_capture_has(const rs_capture *capture, const rs_reader *reader);
