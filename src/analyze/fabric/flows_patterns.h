/* flows_patterns.h: what each member of a collective sends to other islands, and in which part of the
 * transfer. An *island* is a host or a super-pod: the cards that talk without a switch. */
#pragma once
#include "analyze/fabric/layout.h"

/* A group's members, island after island. */
typedef struct {
    rs_ranks cards;
    int32_t islands;    /* 0 when a member's is unknown */
    int32_t per_island; /* 0 when they differ */
} rs_seating;

typedef struct {
    int32_t dst;
    double size_bytes;
    double from, until; /* fractions of the time that the operation spends between islands */
} rs_send;

typedef RS_VEC(rs_send) rs_sends;

typedef struct {
    const rs_seating *seating;
    rs_comm_kind kind;
    rs_schedule schedule;
    double whole_bytes; /* of the full buffer */
    int32_t root;       /* a seat */
} rs_pattern;

/* The most peers that one member sends to in one operation. */
enum { RS_MOST_SENDS = 64 };

/* The caller frees its cards. */
rs_seating rs_seat_members(const rs_layout *layout, const rs_rank_list *members);
/* The full buffer of an operation whose size is recorded. */
double rs_whole_bytes(const rs_comm_op *op, rs_format format, int32_t member_count);
/* Replaces `sends` by those of one seat, of which some may stay on its island. False when the algorithm had
 * to be assumed. */
bool rs_sends_of(const rs_pattern *pattern, int32_t seat, rs_sends *sends);
/* The fractions of the transfer that levels inside the islands take, before and after those sends. */
void rs_inner_levels(const rs_pattern *pattern, double *before, double *after);
