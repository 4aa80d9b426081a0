/* capture.h: reads the files of one capture that a question needs, and no others. */
#pragma once
#include "read/capture_facts.h"
#include "read/discover/discover.h"

typedef struct {
    RS_VEC(rs_rank) ranks; /* whose ids may be unknown yet */
    rs_arena arena;        /* their strings */
    rs_log log;
    const char *fault; /* of a pack that the user named, which ends the run; in `arena` */
} rs_capture_result;

/* `parts` replaces those of the request. A file that fails is a warning, and the next best is tried. */
void rs_capture_read(const rs_capture *capture, const rs_request *request, rs_parts parts,
                     rs_capture_result *result);
/* Reads every part that a pack holds from a capture's own files. */
void rs_capture_read_facts(const rs_capture *capture, const rs_request *request, rs_capture_facts *facts);
void rs_capture_result_free(rs_capture_result *result);
/* The bytes that reading the capture takes. */
int64_t rs_capture_cost(const rs_capture *capture);
