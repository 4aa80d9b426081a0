/* grade.h: the stages of rs_find_episodes. */
#pragma once
#include "analyze/fabric/episodes.h"
#include "analyze/fabric/sweep.h"

/* An end that is this near to a start only touches it. */
#define RS_TOUCHING_NS 10.0

typedef struct {
    const rs_matching *matching;
    const rs_layout *layout;
    const rs_flows *flows;
    rs_arena *arena;
    rs_episodes *episodes;
    bool *overloads;    /* for each flow, whether it is part of an overload */
    double *call_bytes; /* all that each call sends through a switch */
    rs_indexes chosen;  /* the flows in hand, by start */
    rs_ranks ranks;     /* scratch */
} rs_grader;

/* An episode of the flows in hand, with its case, senders and step. */
rs_episode rs_episode_of_chosen(rs_grader *grader, uint32_t hop, bool at_card, double start_ns,
                                double end_ns);
/* Adds an episode, unless the overload has no two senders that meet, or is only the ranks' timing. */
void rs_grade_overload(rs_grader *grader, uint32_t hop, const rs_overload *overload);
/* Counts the plain overlaps among the flows that overload nothing, and adds them if they are kept. */
void rs_find_overlaps(rs_grader *grader, bool keeps);
