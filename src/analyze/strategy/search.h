/* search.h: the strategies that agree best with the evidence. */
#pragma once
#include "analyze/strategy/fit.h"

typedef struct {
    rs_candidates best; /* all of one cost, no two with the same groups, and the most usual first */
    rs_cost cost;
} rs_search_result;

/* Tries every valid strategy that has what is set in `fixed`. `best` is empty when there is none; the caller
 * frees it. */
rs_search_result rs_search_strategies(const rs_evidence *evidence, const rs_strategy *fixed);
