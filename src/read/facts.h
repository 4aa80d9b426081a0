/* facts.h: what sources say about ranks, and the choice of the best fact for each figure. */
#pragma once
#include "base/names.h"
#include "model/rank.h"

typedef struct {
    int32_t key; /* a device, or in a cluster's output a rank; RS_NO_RANK for "whichever there is" */
    rs_rank rank;
    rs_parts partial; /* of rank.parts, those worth replacing by another source's */
} rs_facts;

/* Set `keys.arena` and zero the rest. */
typedef struct {
    RS_VEC(rs_facts *) all;
    rs_names keys;
} rs_fact_sheet;

/* The facts under `key`, added if new. The pointer lasts as long as the sheet. */
rs_facts *rs_sheet_facts(rs_fact_sheet *sheet, int32_t key);
void rs_sheet_free(rs_fact_sheet *sheet);

static inline rs_parts rs_facts_whole(const rs_facts *facts)
{
    return facts->rank.parts & ~facts->partial;
}

/* Gives `into` what it lacks, or has only in part. `from` keeps its identity and may lose the rest. */
void rs_facts_merge(rs_facts *into, rs_facts *from);
/* Gives `into` the identity and groups that it lacks. */
void rs_rank_fill_identity(rs_rank *into, const rs_rank *from);
