/* vendor_groups.h: the profiler's operations and matrix, arranged as msprof-analyze does: by group and step,
 * with global ranks. */
#pragma once
#include "view/document.h"

typedef struct {
    const rs_transit *transit;
    int32_t rank;
} rs_vendor_op;

/* A cell of the matrix. The entry RS_TOTAL_NAME sums those that count. */
typedef struct {
    int64_t step;
    const char *entry;
    int32_t src, dst;
    int32_t position; /* of `src` in the group, where the profile numbers them so */
    const char *transport;
    rs_op_name op;
    int64_t size_bytes, time_ns;
} rs_vendor_link;

typedef enum { RS_VENDOR_COLLECTIVE, RS_VENDOR_POINT_TO_POINT, RS_VENDOR_TYPES } rs_vendor_type;

typedef struct {
    const rs_group *group;
    const char *name; /* only that of the profile's metadata; may be NULL */
    rs_ranks users;   /* the selected ranks that have operations or links in it */
    rs_ranks members; /* the recorded ones, captured or not; else the users */
    bool runs[RS_VENDOR_TYPES];
    RS_VEC(rs_vendor_op) ops;
    RS_VEC(rs_vendor_link) links;
} rs_vendor_group;

/* One step of one group. */
typedef struct {
    const rs_vendor_group *group;
    int64_t step;
    size_t set; /* equal for groups with the same users */
    struct {
        const rs_vendor_op *at; /* those of one name together, by rank */
        size_t count;
    } ops;
    struct {
        const rs_vendor_link *at; /* those of one entry together */
        size_t count;
    } links;
} rs_vendor_slice;

typedef struct {
    RS_VEC(rs_vendor_group) groups; /* those in use, by their users */
    RS_VEC(rs_vendor_slice) slices; /* by set, then step */
    size_t op_count, link_count;
    size_t lost_count;    /* cells that lead to none of the members, and are left out */
    size_t outward_count; /* cells that lead to a member who is no user */
} rs_vendor_groups;

void rs_view_vendor_groups(const rs_question *question, rs_vendor_groups *view);
void rs_vendor_groups_free(rs_vendor_groups *view);

bool rs_same_op_name(rs_op_name a, rs_op_name b);
/* As the profiler spells it, without the group's hash; empty for none. */
const char *rs_op_name_text(rs_arena *arena, rs_op_name name);
