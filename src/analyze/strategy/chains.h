/* chains.h: joins pairs of ranks that send to each other into pipelines. */
#pragma once
#include "analyze/strategy/evidence.h"

typedef struct {
    int32_t low, high;
    bool recorded;         /* the two are known to be all of their group */
    const rs_group *group; /* NULL for peers within the whole job */
} rs_pair;

typedef RS_VEC(rs_pair) rs_pairs;

/* Adds an observation for each chain, and points the pairs' groups to it. Uses up `pairs`. */
void rs_observe_chains(rs_pairs *pairs, rs_evidence *evidence);
