/* comm.h: communication operations, the groups that they run in, and the links that carry them. */
#pragma once
#include "base/decimal.h"
#include "model/rank_list.h"

typedef enum {
    RS_COMM_OTHER, /* a collective of unknown kind */
    RS_COMM_ALL_REDUCE,
    RS_COMM_ALL_GATHER,
    RS_COMM_REDUCE_SCATTER,
    RS_COMM_ALL_TO_ALL,
    RS_COMM_BROADCAST,
    RS_COMM_REDUCE,
    RS_COMM_GATHER,
    RS_COMM_SCATTER,
    RS_COMM_BARRIER,
    RS_COMM_SEND,
    RS_COMM_RECEIVE,
    RS_COMM_BATCH, /* sends and receives issued as one operation */
    RS_COMM_UNTOLD /* a kernel that runs sends, receives and all-to-all alike, with nothing to say which */
} rs_comm_kind;

/* From any library's spelling: "allReduce", "_allgather_base", "all_to_allv". Text may follow it. */
rs_comm_kind rs_comm_kind_of(rs_str name);
const char *rs_comm_kind_name(rs_comm_kind kind);

static inline bool rs_comm_is_point_to_point(rs_comm_kind kind)
{
    return kind == RS_COMM_SEND || kind == RS_COMM_RECEIVE || kind == RS_COMM_BATCH;
}

static inline bool rs_comm_may_receive(rs_comm_kind kind)
{
    return kind == RS_COMM_RECEIVE || kind == RS_COMM_BATCH || kind == RS_COMM_UNTOLD;
}

/* Whether no member can end before the last has begun. */
static inline bool rs_comm_ends_together(rs_comm_kind kind)
{
    return kind == RS_COMM_ALL_REDUCE || kind == RS_COMM_ALL_GATHER || kind == RS_COMM_REDUCE_SCATTER ||
           kind == RS_COMM_BARRIER;
}

static inline bool rs_comm_has_root(rs_comm_kind kind)
{
    return kind == RS_COMM_BROADCAST || kind == RS_COMM_REDUCE || kind == RS_COMM_GATHER ||
           kind == RS_COMM_SCATTER;
}

/* Whether the recorded size is one member's share of the full buffer. PyTorch records a call's input, and
 * HCCL always the share. */
static inline bool rs_comm_size_is_share(rs_comm_kind kind, bool is_of_pytorch)
{
    return kind == RS_COMM_ALL_GATHER || kind == RS_COMM_GATHER ||
           (!is_of_pytorch &&
            (kind == RS_COMM_REDUCE_SCATTER || kind == RS_COMM_SCATTER || kind == RS_COMM_ALL_TO_ALL));
}

/* A group's id is the hash of its name. Some files give only its last three decimal digits, and those
 * stand in for it as ids below RS_SHORT_IDS. */
#define RS_NO_GROUP UINT64_MAX
enum { RS_SHORT_IDS = 1000 };

/* HCCL's hash of a group name, used for every format. */
uint64_t rs_group_id(rs_str name);
/* The parallel kind ("tp", "dp", "pp", "world", ...) that a framework's label stands for, or NULL. */
const char *rs_group_kind(const char *label);

typedef struct {
    int64_t start_ns, end_ns;
    int64_t step;
    int64_t size_bytes;
    uint64_t group_id;
    int32_t peer; /* of a send or receive, as a global rank */
    rs_comm_kind kind;
} rs_comm_op;

/* An operation of which only the kind is known yet. */
rs_comm_op rs_comm_op_unknown(rs_comm_kind kind);

/* What one rank knows of one of its groups. */
typedef struct {
    uint64_t id;
    const char *name, *label; /* the communicator's name and the framework's word for its role; may be NULL */
    rs_rank_list members;     /* empty when not recorded */
    uint32_t group;           /* its index in the cluster's groups */
    rs_rank_list by_position; /* the members as the whole cluster tells them; empty when it cannot */
} rs_membership;

/* Traffic between two ranks in one step and group. `src` ran the transfer. */
typedef struct {
    int64_t step;
    uint64_t group_id;
    int32_t src, dst;
    bool in_group;         /* the two are positions in the group, not global ranks */
    const char *transport; /* NULL when not recorded */
    int64_t size_bytes, time_ns;
} rs_link;

static inline bool rs_is_rdma(const char *transport)
{
    return transport && strcmp(transport, "RDMA") == 0;
}

/* In bytes per nanosecond; NaN for another transport, and for too few bytes to show more than latency. */
double rs_rdma_speed(const rs_link *link);

typedef RS_VEC(rs_comm_op) rs_comm_ops;
typedef RS_VEC(rs_link) rs_links;
