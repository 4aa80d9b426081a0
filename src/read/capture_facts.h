/* capture_facts.h: what each source of one capture says, before the best facts are chosen. A pack stores
 * this, and not the finished ranks, so that a question gets from it just what its own files would give. */
#pragma once
#include "read/reader.h"

/* Every part but the operators, which are events. */
#define RS_PACKED_PARTS                                                                                      \
    ((rs_parts)(RS_PART_IDENTITY | RS_PART_STEPS | RS_PART_PREPARING | RS_PART_RECEIVES | RS_PART_COMM_OPS | \
                RS_PART_LINKS | RS_PART_KERNELS | RS_PART_WAITS | RS_PART_TRANSITS | RS_PART_FLOWS |         \
                RS_PART_PORT | RS_PART_EXPERT_TIMES | RS_PART_MATRIX))

/* Those that make a rank worth showing. */
#define RS_DATA_PARTS (~(rs_parts)(RS_PART_IDENTITY | RS_PART_PORT))

typedef struct {
    rs_parts offers;        /* a question that still wants none of these leaves the source unread */
    RS_VEC(rs_facts) facts; /* none when it could not be read; their ranks have no path */
    rs_log log;
} rs_source_facts;

typedef struct {
    const char *path;
    rs_scope scope;
    rs_format format;
    int64_t data_bytes;
    RS_VEC(rs_source_facts) sources; /* in the order of the readers */
    rs_arena arena;                  /* for all that the facts point to */
} rs_capture_facts;

/* The rank that the capture as a whole records, or RS_NO_RANK. */
int32_t rs_capture_facts_rank(const rs_capture_facts *facts);
void rs_capture_facts_free(rs_capture_facts *facts);
