/* layout_parts.h: the steps of rs_lay_out, and what they share. */
#pragma once
#include "analyze/fabric/layout.h"
#include "analyze/fabric/layout_names.h"

/* Where a host's name comes from, by priority. */
typedef enum { RS_NAMED_BY_SEAT, RS_NAMED_BY_PROFILE, RS_NAMED_BY_HOSTFILE, RS_NAMINGS } rs_naming;

typedef struct {
    const char *names[RS_NAMINGS]; /* each may be NULL */
    uint32_t keys[RS_NAMINGS];     /* RS_NO_NAME without a name, and for one that several hosts have */
} rs_layout_host;

typedef struct {
    const rs_cluster *cluster;
    const rs_topology *topology;
    rs_host_names names;
    RS_VEC(rs_layout_host) hosts;
    rs_layout *layout;
    rs_arena *arena, scratch;
    rs_log *log;
} rs_laying;

/* The first of a kind of conflict stands for all. Zero-initialised there is none. */
typedef struct {
    const char *message;
    rs_origin origin;
    size_t count;
} rs_conflicts;

void rs_add_conflict(rs_laying *laying, rs_conflicts *conflicts, rs_origin origin, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
void rs_warn_of_conflicts(rs_laying *laying, const rs_conflicts *conflicts);

/* Each captured rank's host by the profile, numbered from 0, or RS_NO_RANK. */
const int32_t *rs_recorded_hosts(rs_laying *l);
/* The ranks of a host, where two neighbours show where one ends and every known rank agrees; else 0. */
int32_t rs_regular_host_size(const rs_layout *layout);
/* Of the cards that still have none. */
void rs_infer_hosts(rs_laying *l, int32_t host_size);
int32_t rs_add_host(rs_laying *laying);
/* Gives the cards their hosts, devices and super-pods. */
void rs_seat_cards(rs_laying *laying);
/* Hangs the cards that files place on their switches, and adds those with all that is above them. */
void rs_cable_cards(rs_laying *laying);
/* Returns its node, which has no parent yet and an uplink of unknown speed. */
uint32_t rs_add_switch(rs_layout *layout, const char *name, rs_placed_by source);
