/* chain.h: each rank's work as a chain of segments between its calls, in an order in which it can be
 * replayed. Measured waiting is no part of it: the replay finds that anew. */
#pragma once
#include "analyze/matching/matching.h"

#define RS_CHAIN_PARTS (RS_MATCHING_PARTS | RS_PART_KERNELS | RS_PART_PREPARING)

typedef enum {
    RS_MARK_ISSUE, /* a call starts */
    RS_MARK_JOIN,  /* the rank cannot go on until a call has ended */
    RS_MARK_END    /* of the step's own work; calls that nothing waited for are joined after it */
} rs_mark_kind;

enum { RS_SLOT_BITS = 30 };

/* The end of a segment. There are two for each call, so it is kept small. */
typedef struct {
    uint32_t call;
    /* How many of the step's calls started before: like ranks agree on this, even with overlap. */
    uint32_t slot : RS_SLOT_BITS;
    rs_mark_kind kind : 2;
} rs_mark;

/* One step of one rank. */
typedef struct {
    uint32_t first_mark, mark_count; /* no marks: the rank has no part in the replay of this step */
    uint32_t first_call, call_count;
    double start_ns, end_ns; /* as measured */
    double pause_ns;         /* outside any step, since the leg before; NaN when it does not follow one */
    double busy_ns, idle_ns; /* NaN when unknown; from the step table where there are no marks */
} rs_leg;

/* A call that ran beside computing may have had to queue behind another on its stream. */
typedef struct {
    uint32_t behind; /* that call, or RS_NONE */
    uint32_t head;   /* the first call of the queue */
    float gap_ns;    /* after the end of `behind` */
    float issue_ns;  /* when it was probably issued, after `head` was */
} rs_queueing;

#define RS_NOT_QUEUED ((rs_queueing){RS_NONE, RS_NONE, 0, 0})

/* Marks of one leg that can be replayed in one go. */
typedef struct {
    uint32_t leg, first_mark, end_mark;
} rs_stint;

typedef struct {
    const rs_matching *matching;
    size_t rank_count, step_count;
    rs_leg *legs; /* rank after rank */
    RS_VEC(rs_mark) marks;
    RS_VEC(float) busy_ns, idle_ns; /* of the segment before each mark */
    rs_queueing *queues;            /* for each call; NULL when none runs beside computing */
    double *shifts_ns;              /* brings each rank's times to where its aligned set starts at 0 */
    RS_VEC(rs_stint) order;
    bool *detached; /* calls whose match made a cycle, and which keep their measured length */
    size_t detached_count;
    bool guesses_overlap; /* a rank overlaps communication, and has no kernels to show where */
} rs_chain;

void rs_chain_of(const rs_matching *matching, rs_chain *chain);
/* Fills in `order` and `detached`. */
void rs_chain_order(rs_chain *chain);
void rs_chain_free(rs_chain *chain);

static inline rs_leg *rs_leg_at(const rs_chain *chain, size_t rank, size_t step)
{
    return &chain->legs[rank * chain->step_count + step];
}

static inline rs_queueing rs_queue_of(const rs_chain *chain, uint32_t call)
{
    return chain->queues ? chain->queues[call] : RS_NOT_QUEUED;
}
