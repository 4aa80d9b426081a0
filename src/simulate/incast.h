/* incast.h: the sends that an incast fault adds to a step, and how they share the cable where they meet. */
#pragma once
#include "simulate/job.h"

enum { RS_SIM_INCAST_BYTES = 10000000 }; /* of each send, before the factor */

/* Checks the fault's place and senders, chooses those that were not given, and finds the receivers. */
bool rs_sim_incast_prepare(const rs_sim_job *job, rs_sim_incast *incast, rs_error *err);

/* The rank or the leaf. */
static inline int32_t rs_sim_incast_place(const rs_sim_incast *incast)
{
    return incast->kind == RS_SIM_AT_CARD ? incast->target : incast->leaf;
}

typedef struct {
    int64_t start_ns, size_bytes;
    double bytes_per_ns; /* when nothing hinders it */
    double end_ns;       /* of its last byte */
} rs_sim_send;

/* A stretch in which more is offered to one cable than it can carry. */
typedef struct {
    rs_sim_incast_case kind;
    int32_t target; /* a rank, or else a leaf */
    int32_t step;
    int64_t start_ns, end_ns;
    double load; /* at its peak, over the cable's capacity */
    rs_ranks senders;
    bool planted;
} rs_sim_episode;

typedef RS_VEC(rs_sim_episode) rs_sim_episodes;

/* Sets the end of each of the fault's sends. They share their cable equally, and what one cannot use goes to
 * the others. Adds the overloads to `episodes`, which may be NULL. */
void rs_sim_share_cable(const rs_sim_job *job, int32_t step, rs_sim_send *sends, rs_sim_episodes *episodes);
/* Adds a copy, or lengthens the last episode when the stretch follows on from it. */
void rs_sim_note_overload(rs_sim_episodes *episodes, const rs_sim_episode *stretch);
void rs_sim_episodes_free(rs_sim_episodes *episodes);
