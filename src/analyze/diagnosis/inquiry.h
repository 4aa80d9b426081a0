/* inquiry.h: what the tests of a diagnosis share. Each test names suspects by their own times, never by their
 * waiting, so that victims cannot be blamed; the replay then finds what each one costs. Ranks and steps are
 * indexes, and a table has a figure for each leg. */
#pragma once
#include "analyze/diagnosis/congestion.h"
#include "analyze/diagnosis/diagnosis.h"

typedef struct rs_inquiry rs_inquiry;
typedef struct rs_suspect rs_suspect;

/* A leg, a mark or an instance, and by how much it is too long. */
typedef struct {
    uint32_t index;
    double amount;
} rs_excess;

typedef void rs_repair_fn(const rs_inquiry *inquiry, const rs_suspect *suspect, rs_plan *plan);

struct rs_suspect {
    rs_finding finding; /* its ranks, steps and gains are filled in when it is judged */
    rs_ranks culprits;  /* ids */
    bool *in_step;
    RS_VEC(rs_excess) excesses; /* as its repair understands them */
    const bool *heavy_legs;     /* a table, for load: those that also send more; may be NULL */
    rs_repair_fn *repair;
    rs_repair_fn *second_opinion; /* the same repair from other data; may be NULL */
    bool keeps_hidden_waits;      /* its excesses are waits for an absent rank, which gains then count from */
};

struct rs_inquiry {
    const rs_chain *chain;
    const rs_cluster *cluster;
    const rs_thresholds *thresholds;
    rs_arena *arena;
    rs_diagnosis *diagnosis;
    bool *selected; /* for each step */
    bool pipelined;
    uint32_t *host, *peer_set; /* of each rank; hosts are guessed where they are not recorded */
    RS_VEC(rs_indexes) peer_sets;
    double *speeds; /* a table: how long its kernels take over what they take elsewhere; NaN when unknown */
    double *routed_ns;               /* a table: the work that hot experts add to the leg, or take from it */
    bool *abnormal;                  /* a table: some test found the leg at fault */
    const rs_congestion *congestion; /* while the tests run */
    RS_VEC(rs_suspect) suspects;
};

/* Peers should take equally long: the ranks of a stage, or those that run the same sends and receives. */
void rs_find_peers(rs_inquiry *inquiry);
/* Whether the leg's figures can be compared with its peers'. */
bool rs_is_comparable(const rs_inquiry *inquiry, size_t leg);
/* The pointer lasts until the next is added. */
rs_suspect *rs_add_suspect(rs_inquiry *inquiry, rs_fault fault, rs_repair_fn *repair);
/* Moves all of `from` into `into`. */
void rs_join_suspects(const rs_inquiry *inquiry, rs_suspect *into, rs_suspect *from);
void rs_suspect_free(rs_suspect *suspect);
/* The role of a group, or else its name; NULL when it has neither. */
const char *rs_group_role(const rs_inquiry *inquiry, uint32_t index);
/* Adds a role to a short list such as "tp, dp". Either may be NULL. */
const char *rs_add_role(rs_arena *arena, const char *roles, const char *role);

typedef void rs_test_fn(rs_inquiry *inquiry);
#define RS_DECLARE_TEST(constant, name, test, traits) rs_test_fn test;
RS_FAULTS(RS_DECLARE_TEST)
rs_test_fn rs_suspect_experts;       /* part of rs_suspect_ranks, once the speeds are known */
rs_test_fn rs_suspect_absent_groups; /* the last part of rs_suspect_absent */

/* Replays the suspects, and sorts them into findings and latent ones. `replay` is that of the measured
 * lengths. */
void rs_judge_suspects(rs_inquiry *inquiry, rs_plan *plan, rs_replay *replay);
/* Adds to the finding who loses time by it. `lost_ns` is how much shorter each call is after the repair. */
void rs_trace_victims(const rs_inquiry *inquiry, rs_suspect *suspect, const float *lost_ns);
/* The mean of those of the selected steps that are known. `only` may be NULL. */
double rs_mean_step(const rs_inquiry *inquiry, const double *steps_ns, const bool *only);

static inline size_t rs_leg_count(const rs_inquiry *inquiry)
{
    return inquiry->chain->rank_count * inquiry->chain->step_count;
}

/* What `busy_ns` of the leg's computing would take on a device of the usual speed. */
static inline double rs_at_usual_speed(const rs_inquiry *inquiry, size_t leg, double busy_ns)
{
    return busy_ns / (isnan(inquiry->speeds[leg]) ? 1 : inquiry->speeds[leg]);
}

static inline const rs_rank *rs_rank_of_leg(const rs_inquiry *inquiry, size_t leg)
{
    return &inquiry->cluster->ranks.at[leg / inquiry->chain->step_count];
}

static inline const rs_indexes *rs_peers_of_leg(const rs_inquiry *inquiry, size_t leg)
{
    return &inquiry->peer_sets.at[inquiry->peer_set[leg / inquiry->chain->step_count]];
}
