/* check.h: tests the settled strategy against every observed group, and says what is amiss. */
#pragma once
#include "analyze/strategy/search.h"
#include "base/log.h"

/* Fills in the counts of `settled`. `better` is a strategy that fits where the settled one does not, or NULL.
 */
void rs_check_strategy(const rs_evidence *evidence, const rs_strategy *better, rs_settled_strategy *settled,
                       rs_log *log);
