/* episodes.h: where and when more was offered to a port than it can carry. docs/incast.md has the method. */
#pragma once
#include "analyze/fabric/flows.h"

typedef enum { RS_NPU_INCAST, RS_SWITCH_ONE_GROUP, RS_SWITCH_MULTI_GROUP } rs_incast_case;
typedef enum { RS_HARMLESS, RS_ABSORBED, RS_PFC_LIKELY, RS_CONFIRMED } rs_grade;

/* What the ports' counters say of an episode. */
typedef enum {
    RS_UNCHECKED,
    RS_PAUSES_SEEN,
    RS_HANDLED_BY_ECN, /* CNPs, but no pauses */
    RS_CONTRADICTED    /* its senders were watched, and had neither */
} rs_counter_check;

typedef struct {
    uint32_t flow;
    float unhindered_ns; /* how long it would take if only its sender's port held it up */
} rs_episode_flow;

typedef struct {
    rs_incast_case kind;
    rs_grade grade;
    rs_counter_check check;
    uint32_t hop;
    uint32_t step;   /* an index */
    uint32_t series; /* equal for the repeats at one place */
    double start_ns, end_ns;
    double load; /* at its peak, over the hop's capacity */
    double backlog_bytes;
    double pause_ns; /* of the sender that is paused longest; NaN where the model did not run */
    rs_rank_list senders, victims;
    const rs_episode_flow *flows; /* through the hop, and then the victims' */
    uint32_t flow_count, victim_flow_count;
    bool uncertain;
} rs_episode;

typedef struct {
    RS_VEC(rs_episode) all; /* by start */
    size_t harmless_count;  /* also when they are not kept */
    rs_pfc_settings settings;
} rs_episodes;

/* Lists last as long as the arena. */
void rs_find_episodes(const rs_matching *matching, const rs_layout *layout, const rs_flows *flows,
                      const rs_fabric_inputs *inputs, bool keeps_harmless, rs_arena *arena,
                      rs_episodes *episodes);
void rs_episodes_free(rs_episodes *episodes);
