/* incast_list.h: what a question chooses from the episodes, with the repeats at one place folded together. */
#pragma once
#include "analyze/fabric/pauses.h"
#include "view/incast.h"

typedef RS_VEC(const rs_episode *) rs_episode_refs;

typedef struct {
    const rs_episode *worst;
    size_t count;
    double per_step, load;
    double pause_ns; /* per step, where the episodes that were modelled stand for the rest; may be NaN */
    rs_rank_list senders;
    rs_indexes groups;
} rs_series;

typedef struct {
    rs_episode_refs episodes; /* by start */
    RS_VEC(rs_series) series; /* worst first */
    size_t harmless_count, overload_count, overloaded_series;
    size_t flow_count, measured_count;
    double bytes;
} rs_incast_list;

void rs_list_episodes(const rs_question *question, const rs_incast *incast, bool all, rs_incast_list *list);
void rs_incast_list_free(rs_incast_list *list);
/* Keeps the `count` worst, in their order. */
void rs_keep_worst(rs_episode_refs *episodes, size_t count);
/* Adds the groups of an episode's flows to a set. RS_NONE stands for those not recorded. */
void rs_add_episode_groups(const rs_incast *incast, const rs_episode *episode, rs_indexes *groups);
rs_rank_list rs_episode_receivers(const rs_incast *incast, const rs_episode *episode, rs_arena *arena);

/* One episode with its model's history. A harmless one has no model. */
typedef struct {
    int64_t id;
    rs_episode episode; /* with its pauses and victims, even where the budget had not reached it */
    rs_episode_model model;
} rs_episode_detail;

/* Free `detail` only on success. */
bool rs_view_episode(const rs_question *question, const rs_incast *incast, int64_t id,
                     rs_episode_detail *detail, rs_error *err);
/* Of one of the episode's flows, by its position there; NaN when it is not known. */
double rs_episode_flow_delay(const rs_episode_detail *detail, size_t position);

static inline const rs_flow *rs_episode_flow_at(const rs_incast *incast, const rs_episode *episode, size_t i)
{
    return &incast->flows.all.at[episode->flows[i].flow];
}

static inline int64_t rs_episode_id(const rs_incast *incast, const rs_episode *episode)
{
    return episode - incast->episodes.all.at;
}

static inline int64_t rs_episode_step(const rs_incast *incast, const rs_episode *episode)
{
    return incast->matching->cluster->step_ids.at[episode->step];
}
