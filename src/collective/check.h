/* check.h: fills a back end's buffers, and compares what arrived with what must, bit for bit. */
#pragma once
#include "collective/backend.h"
#include "collective/pattern.h"

/* On each side of the output. A whole page, so that the output is aligned as it is without them. */
enum { RS_GUARD_BYTES = RS_PAGE_BYTES };

/* What one rank found. */
typedef struct {
    uint64_t wrong_count;
    int64_t index;   /* of the first wrong element, from the start of the output */
    int from;        /* the rank that it came from, or -1 */
    bool is_outside; /* it lies in a guard */
    char expected[8], actual[8];
} rs_verdict;

/* Set `backend` and zero the rest. */
typedef struct {
    rs_backend *backend;
    char *staging; /* for a device's memory */
    uint64_t seed;
    rs_reduction_table table;
} rs_checker;

/* Fills the input, makes every bit of the output wrong, and sets the guards. All ranks pass the same seed. */
bool rs_check_prepare(rs_checker *checker, const rs_call *call, uint64_t seed, rs_error *err);
bool rs_check_output(rs_checker *checker, const rs_call *call, rs_verdict *verdict, rs_error *err);

/* The same for one block, of which `rs_check_compare` counts the wrong bytes. */
bool rs_check_fill(rs_checker *checker, const rs_block *block, bool inverted, char *buffer, uint64_t bytes,
                   rs_error *err);
bool rs_check_compare(rs_checker *checker, const rs_block *block, const char *buffer, uint64_t bytes,
                      rs_verdict *verdict, rs_error *err);

void rs_checker_free(rs_checker *checker);
