/* episodes.h: where and when more was offered to a port than it can carry. docs/incast.md has the method. */
#pragma once
#include "analyze/fabric/offered.h"

typedef enum { RS_NPU_INCAST, RS_SWITCH_ONE_GROUP, RS_SWITCH_MULTI_GROUP } rs_incast_case;
typedef enum { RS_HARMLESS, RS_ABSORBED, RS_PFC_LIKELY, RS_CONFIRMED } rs_grade;

/* What the ports' counters say of an episode. */
typedef enum {
    RS_UNCHECKED,
    RS_PAUSES_SEEN,
    RS_HANDLED_BY_ECN, /* CNPs, but no pauses */
    RS_CONTRADICTED    /* its senders were watched, and had neither */
} rs_counter_check;

/* Why an episode is uncertain. */
enum {
    RS_DOUBT_CLOCKS = 1, /* shifting its starts by their error would remove it */
    RS_DOUBT_FILL = 2    /* the flows as observed left the hop far from full, so something else slowed them */
};

typedef struct {
    uint32_t flow;
    float unhindered_ns; /* how long it would take if only its sender's port held it up */
} rs_episode_flow;

typedef struct {
    rs_incast_case kind;
    rs_grade grade;
    rs_counter_check check;
    uint32_t hop;    /* of a harmless overlap in a switch: its busiest way out */
    uint32_t step;   /* an index */
    uint32_t series; /* equal for the repeats at one place */
    double start_ns, end_ns;
    double load; /* at its peak, over the hop's capacity; of a harmless overlap, the observed mean */
    double backlog_bytes;
    double ingress_bytes; /* the most backlog for each cable that fed it, which is what XOFF limits */
    double fill;          /* the share of the hop that the flows used, as observed */
    double carried;       /* the same from their first start to their last end; over 1, the hop is faster */
    double pause_ns;      /* of the sender that is paused longest; NaN where the model did not run */
    rs_rank_list senders, victims; /* the victims are those who receive the victim flows */
    const rs_episode_flow *flows;  /* through the hop, and then the victims' */
    uint32_t flow_count, victim_flow_count;
    uint32_t overlaps; /* how many harmless ones are merged in it */
    unsigned doubts;
    bool uncertain;
    bool is_seen_in_run; /* the counters saw pauses, but cannot tell when */
    bool is_capped;      /* the model stopped early, so `pause_ns` is a lower bound */
} rs_episode;

typedef struct {
    RS_VEC(rs_episode) all; /* by start */
    size_t harmless_count;  /* also when they are not kept */
    rs_pfc_settings settings;
    uint32_t series_count;
    rs_offered offered;
    uint32_t *most_flows; /* at once on each hop that was swept */
    size_t model_events, capped_count, unmodelled_count;
    double sweep_seconds, model_seconds;
} rs_episodes;

/* Lists last as long as the arena. The layout and the flows must outlive the episodes. */
void rs_find_episodes(const rs_matching *matching, const rs_layout *layout, const rs_flows *flows,
                      const rs_fabric_inputs *inputs, bool keeps_harmless, rs_arena *arena,
                      rs_episodes *episodes);
void rs_episodes_free(rs_episodes *episodes);

/* The grade, short of the counters, that an overload would have under another XOFF. */
static inline rs_grade rs_grade_under(const rs_episode *episode, double xoff_bytes)
{
    return episode->ingress_bytes >= xoff_bytes ? RS_PFC_LIKELY : RS_ABSORBED;
}

/* The card that receives, or the switch that is passed. */
static inline uint32_t rs_episode_target(const rs_layout *layout, const rs_episode *episode)
{
    return episode->kind == RS_NPU_INCAST ? episode->hop / 2 : rs_hop_source(layout, episode->hop);
}

/* RS_NONE when it was not recorded. */
static inline uint32_t rs_flow_group(const rs_matching *matching, const rs_flow *flow)
{
    return matching->calls.at[flow->call].group;
}
