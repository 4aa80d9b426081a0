/* ports_placing.h: whose port a saved series of counters belongs to. */
#pragma once
#include "analyze/fabric/layout.h"

/* Where the rank with some id runs. */
typedef struct {
    const char *names[2]; /* of its host; either may be NULL */
    int32_t host, device; /* may be RS_NO_RANK */
} rs_card_place;

typedef RS_VEC(rs_card_place) rs_card_places;

/* By id. Either may be NULL. */
rs_card_places rs_place_cards(const rs_cluster *cluster, const rs_layout *layout);
/* The rank of each series, or RS_NO_RANK, in an array that the caller frees. */
int32_t *rs_place_counters(const rs_counters *counters, const rs_card_places *cards, rs_log *log);
