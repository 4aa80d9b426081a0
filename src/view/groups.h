/* groups.h: the communication groups that the profile records or uses. */
#pragma once
#include "view/document.h"

#define RS_GROUPS_PARTS (RS_PART_COMM_OPS | RS_PART_LINKS)

typedef struct {
    const rs_group *group;
    const char *title;
    /* The most that one member ran in the selected steps; unknown when no member's operations name groups. */
    int64_t collectives, point_to_point;
} rs_group_row;

typedef RS_VEC(rs_group_row) rs_group_rows;

/* The groups that hold a selected rank, by kind and then by members. `choice` may be NULL. */
bool rs_view_groups(const rs_question *question, const char *choice, rs_group_rows *rows, rs_error *err);
/* A flag for each of the cluster's groups, in the question's arena: whether `choice` is its kind, label, name
 * or id. One more, for what names no group, is false. NULL, with `err` set, when it is none's. */
const bool *rs_choose_groups(const rs_question *question, const char *choice, rs_error *err);
void rs_note_inferred_members(rs_log *log);
void rs_groups_json(const rs_question *question, const rs_group_rows *rows, FILE *file);
