/* evidence.h: what a profile shows of its strategy, in the form that a layout is tested against. */
#pragma once
#include "analyze/strategy/traffic.h"
#include "model/strategy_layout.h"

/* How much of its group a set of ranks is. */
typedef enum {
    RS_WHOLE_GROUP,
    RS_WITNESSED_MEMBERS, /* all those whose operations were read */
    RS_CHAIN,             /* a stretch of neighbours, which ends at the group's end or at a missing rank */
    RS_SOME_MEMBERS
} rs_extent;

/* A set of ranks that communicate with each other. */
typedef struct {
    rs_rank_list members; /* ascending */
    int32_t least_size;
    rs_extent extent;
    rs_role role; /* that its label names, or RS_ROLE_COUNT */
    rs_hint hint;
    bool gapless;          /* of a chain: no member lies between two listed ones */
    bool may_be_world;     /* it holds every rank, so it contradicts nothing */
    const rs_group *group; /* for a chain one of its pairs', or NULL when they have none */
    uint32_t pattern;      /* its index in `patterns` */
} rs_observation;

enum { RS_EXAMPLES = 3 };

/* Observations of one size, spacing and use. There are few, however many ranks there are. */
typedef struct {
    const rs_observation *examples[RS_EXAMPLES];
    int32_t count;
    int64_t weight; /* the ranks in them all */
} rs_pattern;

/* What a rank's operations can vouch for: a group that they do not name is not one of its own. */
enum { RS_WITNESS_OF_RECEIVES = 1, RS_WITNESS_OF_ALL = 2 };

typedef struct {
    const rs_cluster *cluster;
    RS_VEC(rs_observation) observations;
    RS_VEC(rs_pattern) patterns;
    RS_VEC(rs_pattern) sample; /* those that a search tests: the labelled, then the heaviest */
    uint32_t *observation_of;  /* by group, or RS_UNOBSERVED */
    uint8_t *witness;          /* by rank id, below `least_world_size` */
    int32_t least_world_size;
    int32_t witnesses;     /* the ranks that vouch for all */
    bool lists_all_groups; /* so an axis without a group is unlikely */
    bool has_labels, reduces_late;
    rs_answer receives; /* whether any rank receives from a peer */
    rs_arena arena;
} rs_evidence;

#define RS_UNOBSERVED UINT32_MAX

void rs_evidence_gather(const rs_cluster *cluster, rs_evidence *evidence);
void rs_evidence_free(rs_evidence *evidence);
