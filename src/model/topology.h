/* topology.h: what files say of where the ranks run, and of how cards and switches are cabled.
 * Hosts are named as the files spell them. Strings belong to the topology's arena. */
#pragma once
#include "model/pfc_settings.h"
#include "model/rank_list.h"

enum { RS_MOST_SWITCH_LEVELS = 15 };
#define RS_NO_SWITCH UINT32_MAX
/* Bytes per nanosecond in one Gb/s. */
#define RS_GBPS 0.125

typedef enum { RS_ONE_SWITCH, RS_RAIL_LAYOUT, RS_PER_SERVER_LAYOUT } rs_assumed_layout;

/* By priority. */
typedef enum {
    RS_PLACED_BY_CABLES, /* our own CSV or JSON */
    RS_PLACED_BY_LLDP,
    RS_PLACED_BY_SLURM,
    RS_PLACED_BY_ASSUMPTION
} rs_placed_by;

typedef struct {
    const char *path;
    int64_t line;
} rs_origin;

/* Where a rank runs. */
typedef struct {
    const char *host;
    int32_t rank, device; /* the device may be RS_NO_RANK */
    bool from_cables;     /* which come before a rank table */
    rs_origin origin;
} rs_rank_seat;

/* A line of a hostfile. */
typedef struct {
    const char *host;
    int32_t slots; /* 0 when it does not say */
    rs_origin origin;
} rs_host_slots;

typedef struct {
    const char *host, *alias;
} rs_host_alias;

typedef struct {
    const char *host;
    int32_t super_pod;
} rs_pod_member;

typedef struct {
    const char *name;
    uint32_t height; /* 0 with no switch below it; else more than any that is */
} rs_switch;

/* Parallel cables up to a switch. */
typedef struct {
    uint32_t upper;
    int32_t count;       /* 0 when unknown */
    double bytes_per_ns; /* of them all; NaN when unknown */
    rs_placed_by source;
    rs_origin origin;
} rs_cable;

typedef struct {
    const char *host, *port; /* the port is the switch's, and may be NULL */
    int32_t device, rank;    /* either may be RS_NO_RANK; with neither, it stands for each card of the host */
    rs_cable cable;
} rs_card_cable;

typedef struct {
    uint32_t lower;
    rs_cable cable;
} rs_uplink;

/* Zero-initialised it knows nothing. */
typedef struct {
    size_t file_count;
    RS_VEC(rs_rank_seat) seats;
    RS_VEC(rs_host_slots) hostfile; /* in the order in which the ranks fill it */
    RS_VEC(rs_host_alias) aliases;
    RS_VEC(rs_pod_member) pod_members;
    RS_VEC(rs_switch) switches;
    RS_VEC(rs_card_cable) card_cables;
    RS_VEC(rs_uplink) uplinks; /* without cycles */
    bool has_pfc;
    rs_pfc_settings pfc;
    rs_arena arena;
} rs_topology;

void rs_topology_free(rs_topology *topology);
/* "file, line 3", in `arena`. */
const char *rs_origin_text(rs_arena *arena, rs_origin origin);
/* A name of a host or a switch as it is compared, in `arena`. */
rs_str rs_folded_name(rs_arena *arena, const char *name);
