#include "view/vendor_groups.h"

#include "base/sort.h"
#include "model/matrix_entry.h"

static int order_of_names(rs_op_name a, rs_op_name b)
{
    return a.sequence != b.sequence     ? RS_ORDER(a.sequence, b.sequence)
           : a.iteration != b.iteration ? RS_ORDER(a.iteration, b.iteration)
                                        : strcmp(a.stem, b.stem);
}

bool rs_same_op_name(rs_op_name a, rs_op_name b)
{
    return !order_of_names(a, b);
}

const char *rs_op_name_text(rs_arena *arena, rs_op_name name)
{
    return !name.stem          ? ""
           : name.sequence < 0 ? name.stem
                               : rs_arena_format(arena, "%s_%d_%d", name.stem, name.sequence, name.iteration);
}

static rs_vendor_group *group_of(rs_vendor_groups *view, const rs_rank *rank, uint64_t id)
{
    const rs_membership *membership = rs_rank_group(rank, id);
    return membership ? &view->groups.at[membership->group] : NULL;
}

static void note_user(rs_vendor_group *group, int32_t rank)
{
    if (!group->users.count || *RS_LAST(group->users) != rank)
        RS_PUSH(group->users, rank);
}

/* Returns how many of its operations name no group. */
static size_t add_rank(rs_vendor_groups *view, const rs_rank *rank)
{
    size_t strays = 0;
    RS_EACH (const rs_transit, transit, rank->transits) {
        rs_vendor_group *group = transit->name.stem ? group_of(view, rank, transit->group_id) : NULL;
        strays += transit->name.stem && !group;
        if (!group)
            continue;
        note_user(group, rank->id);
        RS_PUSH(group->ops, (rs_vendor_op){transit, rank->id});
    }
    RS_EACH (const rs_comm_op, op, rank->comm_ops) {
        rs_vendor_group *group = group_of(view, rank, op->group_id);
        if (group)
            group->runs[rs_comm_is_point_to_point(op->kind) ? RS_VENDOR_POINT_TO_POINT
                                                            : RS_VENDOR_COLLECTIVE] = true;
    }
    RS_EACH (const rs_matrix_cell, cell, rank->matrix) {
        rs_vendor_group *group = cell->entry ? group_of(view, rank, cell->link.group_id) : NULL;
        if (!group)
            continue;
        note_user(group, rank->id);
        const rs_link *link = &cell->link;
        RS_PUSH(group->links, (rs_vendor_link){link->step, cell->entry, rank->id, link->dst,
                                               link->in_group ? link->src : RS_NO_RANK, link->transport,
                                               cell->op, link->size_bytes, link->time_ns});
    }
    return strays;
}

typedef struct {
    int64_t position;
    int32_t rank;
} seat;

static void list_members(rs_vendor_group *group)
{
    const rs_rank_list *recorded = &group->group->members;
    for (int32_t i = 0; group->group->source == RS_MEMBERS_RECORDED && i < recorded->count; i++)
        RS_PUSH(group->members, rs_rank_list_at(recorded, i));
    RS_EACH (const int32_t, user, group->users)
        RS_PUSH(group->members, *user);
    rs_ranks_make_set(&group->members);
}

/* Each rank's links say where it sits. */
static void make_links_global(rs_vendor_groups *view, rs_vendor_group *group)
{
    RS_VEC(seat) seats = {0};
    RS_EACH (const rs_vendor_link, link, group->links)
        if (link->position != RS_NO_RANK && (!seats.count || RS_LAST(seats)->rank != link->src))
            RS_PUSH(seats, (seat){link->position, link->src});
    RS_SORT_BY_KEY(seats);
    /* A member that only ever received has no seat, but the members' order gives it. */
    const rs_rank_list *members = &group->group->members;
    bool is_ordered =
        group->group->source != RS_MEMBERS_OBSERVED || members->count == group->group->least_size;
    size_t kept = 0;
    RS_EACH (rs_vendor_link, link, group->links) {
        if (link->position != RS_NO_RANK) {
            const seat *taken = RS_FIND_KEY(seats, link->dst);
            link->dst = link->dst == link->position                ? link->src
                        : taken                                    ? taken->rank
                        : is_ordered && link->dst < members->count ? rs_rank_list_at(members, link->dst)
                                                                   : RS_NO_RANK;
        }
        if (!rs_ranks_contain(&group->members, link->dst))
            continue;
        view->outward_count += !rs_ranks_contain(&group->users, link->dst);
        group->links.at[kept++] = *link;
    }
    view->lost_count += group->links.count - kept;
    view->link_count += kept;
    group->links.count = kept;
    RS_FREE(seats);
}

static int by_step_and_ends(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_vendor_link *x = a, *y = b;
    return x->step != y->step ? RS_ORDER(x->step, y->step)
           : x->src != y->src ? RS_ORDER(x->src, y->src)
                              : RS_ORDER(x->dst, y->dst);
}

static int by_step_and_entry(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_vendor_link *x = a, *y = b;
    return x->step != y->step ? RS_ORDER(x->step, y->step) : strcmp(x->entry, y->entry);
}

static void add_sums(rs_vendor_group *group)
{
    RS_SORT(group->links, by_step_and_ends, NULL);
    for (size_t i = 0, count = group->links.count; i < count; i++) {
        rs_vendor_link link = group->links.at[i];
        if (!rs_entry_counts_traffic(rs_str_of(link.entry)))
            continue;
        rs_vendor_link *sum = RS_LAST(group->links);
        if (group->links.count > count && !by_step_and_ends(sum, &link, NULL)) {
            sum->size_bytes = rs_add(sum->size_bytes, link.size_bytes);
            sum->time_ns = rs_add(sum->time_ns, link.time_ns);
        } else {
            link.entry = RS_TOTAL_NAME;
            link.op = (rs_op_name){0};
            RS_PUSH(group->links, link);
        }
    }
    RS_SORT(group->links, by_step_and_entry, NULL);
}

static int by_step_and_name(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_transit *x = ((const rs_vendor_op *)a)->transit, *y = ((const rs_vendor_op *)b)->transit;
    return x->step != y->step ? RS_ORDER(x->step, y->step) : order_of_names(x->name, y->name);
}

static int by_users(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_ranks *x = &((const rs_vendor_group *)a)->users, *y = &((const rs_vendor_group *)b)->users;
    for (size_t i = 0; i < x->count && i < y->count; i++)
        if (x->at[i] != y->at[i])
            return RS_ORDER(x->at[i], y->at[i]);
    return RS_ORDER(x->count, y->count);
}

static void add_slices(rs_vendor_groups *view, const rs_vendor_group *group, size_t set)
{
    for (size_t op = 0, link = 0; op < group->ops.count || link < group->links.count;) {
        rs_vendor_slice slice = {group, .set = set};
        slice.step = rs_min(op < group->ops.count ? group->ops.at[op].transit->step : INT64_MAX,
                            link < group->links.count ? group->links.at[link].step : INT64_MAX);
        for (; op < group->ops.count && group->ops.at[op].transit->step == slice.step; op++)
            if (!slice.ops.count++)
                slice.ops.at = &group->ops.at[op];
        for (; link < group->links.count && group->links.at[link].step == slice.step; link++)
            if (!slice.links.count++)
                slice.links.at = &group->links.at[link];
        RS_PUSH(view->slices, slice);
    }
    view->op_count += group->ops.count;
}

static int by_set_and_step(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_vendor_slice *x = a, *y = b;
    return x->set != y->set ? RS_ORDER(x->set, y->set) : RS_ORDER(x->step, y->step);
}

void rs_view_vendor_groups(const rs_question *question, rs_vendor_groups *view)
{
    const rs_cluster *cluster = question->cluster;
    *view = (rs_vendor_groups){0};
    size_t strays = 0, used = 0, set = 0;
    RS_EACH (const rs_group, group, cluster->groups)
        RS_PUSH(view->groups, (rs_vendor_group){.group = group});
    RS_EACH (const rs_rank, rank, cluster->ranks)
        if (rs_selects_rank(&question->selection, rank->id))
            strays += add_rank(view, rank);
    RS_EACH (rs_vendor_group, group, view->groups) {
        if (!group->users.count)
            continue;
        group->runs[RS_VENDOR_COLLECTIVE] |= !group->runs[RS_VENDOR_POINT_TO_POINT];
        RS_SORT(group->ops, by_step_and_name, NULL);
        if (group->group->source == RS_MEMBERS_RECORDED || group->group->label)
            group->name = group->group->name;
        list_members(group);
        make_links_global(view, group);
        add_sums(group);
        view->groups.at[used++] = *group;
    }
    view->groups.count = used;
    RS_SORT(view->groups, by_users, NULL);
    RS_EACH (const rs_vendor_group, group, view->groups) {
        set += group != view->groups.at && by_users(group - 1, group, NULL);
        add_slices(view, group, set);
    }
    RS_SORT(view->slices, by_set_and_step, NULL);

    if (strays)
        rs_warn(question->log, NULL,
                "%zu operation%s left out for naming no group; parse the profile again with a newer CANN",
                strays, rs_plural(strays));
}

void rs_vendor_groups_free(rs_vendor_groups *view)
{
    RS_EACH (rs_vendor_group, group, view->groups) {
        RS_FREE(group->users);
        RS_FREE(group->members);
        RS_FREE(group->ops);
        RS_FREE(group->links);
    }
    RS_FREE(view->groups);
    RS_FREE(view->slices);
}
