/* balance.h: how evenly a map's load lies on the devices and on the logical experts. What cannot be told is
 * NaN. Slots without a count are left out, never taken for zero. */
#pragma once
#include "model/experts.h"

typedef struct {
    double max_load, mean_load; /* of the devices */
    double imbalance;           /* their ratio; it takes two devices and some load */
    double expert_skew;         /* the same ratio over logical experts */
    int32_t busiest_rank, hottest_expert;
} rs_layer_balance;

/* A logical expert of one layer. */
typedef struct {
    int32_t row, expert, copies;
    int32_t rank; /* of its busiest copy */
    double visits, times_mean;
} rs_expert_load;

typedef struct {
    int32_t rank, slots;
    int32_t busiest_in; /* this many layers */
    double visits, times_mean;
} rs_device_load;

typedef RS_VEC(rs_expert_load) rs_expert_loads;

typedef struct {
    /* Each is the sum of the layers' maxima over the sum of their means, since every layer waits for its own
     * busiest device. */
    double imbalance, expert_skew;
    double visits;
    int32_t rank_count, most_copies;
    int32_t counted_experts;        /* the most that a layer has a count for */
    rs_ranks missing_ranks;         /* those with columns but no count */
    rs_layer_balance *layers;       /* of each row */
    rs_expert_loads hottest, idle;  /* by falling `times_mean`; by row */
    RS_VEC(rs_device_load) devices; /* those with counts, busiest first */
    int32_t padded_column;          /* a slot that holds most of its device's load in every layer, or -1 */
    double padded_share;
} rs_load_balance;

rs_load_balance rs_measure_balance(const rs_expert_map *map);
void rs_load_balance_free(rs_load_balance *balance);
