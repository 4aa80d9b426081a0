/* lanes.h: what the passes of the matching share. A lane is the calls of one rank in one group, with sends
 * and receives apart from collectives. */
#pragma once
#include "analyze/matching/matching.h"

/* Calls in order of step and start. */
typedef struct {
    const uint32_t *at;
    size_t count;
} rs_run;

typedef struct {
    int64_t key; /* orders the lanes by sort and group */
    uint32_t rank, group;
    bool point_to_point;
    rs_run calls;
} rs_lane;

/* The lanes of one sort in one group, by rank. */
typedef struct {
    const rs_lane *at;
    size_t count;
} rs_bundle;

typedef struct {
    RS_VEC(rs_lane) all;
    RS_VEC(rs_bundle) bundles;
    uint32_t *calls;
} rs_lanes;

void rs_lanes_of(const rs_matching *matching, rs_lanes *lanes);
void rs_lanes_free(rs_lanes *lanes);
/* Takes the calls of `step` off the front of `run`, with any of earlier steps before them. */
rs_run rs_run_take_step(const rs_matching *matching, rs_run *run, uint32_t step);

static inline const rs_call *rs_run_call(const rs_matching *matching, rs_run run, size_t i)
{
    return &matching->calls.at[run.at[i]];
}

/* Whether calls of these kinds can belong to one instance. */
bool rs_kinds_agree(rs_comm_kind a, rs_comm_kind b);
/* How far apart two aligned times of these ranks can be, and yet be the same moment. */
double rs_slack_ns(const rs_matching *matching, const rs_call *a, const rs_call *b);
bool rs_calls_overlap(const rs_matching *matching, const rs_call *a, const rs_call *b);
/* Gives each call of `run` its partner's place in `reference`, or RS_NONE, and returns how many have one.
 * They go by order where that is plausible, and else by aligned time. */
size_t rs_line_up(const rs_matching *matching, rs_run reference, rs_run run, rs_indexes *partners);

/* Ids of ranks, or RS_NO_RANK. */
typedef struct {
    int32_t receiver, sender;
} rs_lane_peers;

/* Fills in one for each lane. False unless each sender has one receiver of its own, with as many receives. */
bool rs_find_recorded_peers(const rs_matching *matching, rs_bundle bundle, rs_lane_peers *peers);

uint32_t rs_add_instance(rs_matching *matching, uint32_t group, int32_t size, bool is_pair);
void rs_take_seat(rs_matching *matching, uint32_t call, uint32_t instance);

/* The passes, in their order. */
void rs_complete_groups(rs_matching *matching);
void rs_align_clocks(rs_matching *matching, const rs_lanes *lanes);
void rs_match_collectives(rs_matching *matching, rs_bundle bundle);
void rs_match_ungrouped(rs_matching *matching, rs_bundle bundle);
void rs_match_pairs(rs_matching *matching, const rs_lanes *lanes);
void rs_split_waiting(rs_matching *matching);
void rs_compare_transfers(rs_matching *matching);
void rs_uncover_hidden_waits(rs_matching *matching);
