#include "view/waiting.h"

#include "base/sort.h"
#include "view/groups.h"

double rs_gb_per_s(double size_bytes, double time_ns)
{
    return time_ns > 0 ? size_bytes / time_ns : NAN;
}

typedef struct {
    rs_waiting_order order;
    int direction;
} ordering;

static double sort_key(rs_waiting_order order, double natural, const rs_waiting *figures, double size_bytes)
{
    const double keys[] = {[RS_WAITING_BY_RANK] = natural,
                           [RS_WAITING_BY_BANDWIDTH] = rs_gb_per_s(size_bytes, figures->transfer_ns),
                           [RS_WAITING_BY_SIZE] = -size_bytes,
                           [RS_WAITING_BY_TIME] =
                               -(fmax(figures->wait_ns + figures->transfer_ns, 0) + figures->unmatched_ns),
                           [RS_WAITING_BY_WAIT] = -figures->wait_ns,
                           [RS_WAITING_BY_TRANSFER] = -figures->transfer_ns,
                           [RS_WAITING_BY_LATENESS] = -figures->late_ns};
    return keys[order];
}

static int compare_keys(const ordering *by, double x, double y)
{
    return isnan(x) || isnan(y) ? (isnan(x) != 0) - (isnan(y) != 0) : by->direction * RS_ORDER(x, y);
}

static int groups_in_order(const void *a, const void *b, const void *context)
{
    const rs_group_waiting *x = a, *y = b;
    const ordering *by = context;
    return compare_keys(by, sort_key(by->order, x->members.at->rank, &x->mean, x->size_bytes),
                        sort_key(by->order, y->members.at->rank, &y->mean, y->size_bytes));
}

static int ranks_in_order(const void *a, const void *b, const void *context)
{
    const rs_waiting *x = a, *y = b;
    const ordering *by = context;
    return compare_keys(by, sort_key(by->order, x->rank, x, NAN), sort_key(by->order, y->rank, y, NAN));
}

static int operations_in_order(const void *a, const void *b, const void *context)
{
    const rs_operation_row *x = a, *y = b;
    const ordering *by = context;
    return compare_keys(by, sort_key(by->order, x->start_ns, &x->figures, x->size_bytes),
                        sort_key(by->order, y->start_ns, &y->figures, y->size_bytes));
}

void rs_sort_operations(rs_operation_rows *rows, rs_waiting_order order, bool reverse)
{
    RS_SORT(*rows, operations_in_order, &((ordering){order, reverse ? -1 : 1}));
}

void rs_waiting_sort(rs_waiting_view *view, rs_waiting_order order, bool reverse)
{
    ordering by = {order, reverse ? -1 : 1};
    RS_SORT(view->totals.groups, groups_in_order, &by);
    RS_SORT(view->totals.ranks, ranks_in_order, &by);
    rs_sort_operations(&view->operations, order, reverse);
}

const char *rs_instance_kind(const rs_matching *matching, const rs_instance *instance)
{
    rs_comm_kind kind = rs_member(matching, instance, 0)->kind;
    for (uint32_t i = 1; instance->is_pair && i < instance->count; i++)
        if (rs_member(matching, instance, i)->kind != kind)
            return "send_recv";
    return rs_comm_kind_name(kind);
}

rs_operation_row rs_operation_row_of(const rs_traffic *traffic, const rs_instance *instance, double origin_ns)
{
    const rs_matching *matching = traffic->matching;
    const rs_call *first = rs_member(matching, instance, 0);
    rs_operation_row row = {instance,
                            matching->cluster->step_ids.at[first->step],
                            rs_instance_kind(matching, instance),
                            INFINITY,
                            {0},
                            instance->size_bytes};
    for (uint32_t i = 0; i < instance->count; i++)
        row.start_ns = fmin(row.start_ns, rs_member(matching, instance, i)->start_ns - origin_ns);
    for (uint32_t i = 0; isnan(instance->size_bytes) && i < instance->count; i++)
        row.size_bytes = fmax(row.size_bytes, rs_moved_bytes(traffic, rs_member(matching, instance, i)));
    /* A member that moved nothing was read by its peers, and tells nothing of the size. */
    if (row.size_bytes == 0 && isnan(instance->size_bytes))
        row.size_bytes = NAN;
    row.figures.rank = rs_last_arrival(matching, instance, &row.figures.wait_ns);
    row.figures.late_ns = row.figures.wait_ns;
    row.figures.transfer_ns = rs_instance_transfer(matching, instance);
    row.figures.unmatched_ns = isnan(row.figures.wait_ns) ? rs_call_length(first) : 0;
    return row;
}

static bool may_hide_waiting(const rs_matching *matching)
{
    RS_EACH (const rs_instance, instance, matching->instances) {
        const rs_group *group = rs_group_at(matching, instance->group);
        if (group && (!group->complete || instance->absent) && !instance->from_tasks && !instance->is_pair &&
            instance->count > 1 && (matching->lacks_ranks || !matching->cluster->world_size))
            return true;
    }
    return false;
}

void rs_note_waiting(const rs_question *question, const rs_matching *matching, const rs_match_report *report)
{
    rs_note_matching(question, report);
    if (may_hide_waiting(matching))
        rs_note(
            question->log, "unseen_members", NULL,
            "some groups may have members that were not captured, and no tasks were recorded, so a transfer "
            "may hold waiting for them, and its bandwidth is a lower bound; capture all ranks, or on Ascend "
            "at Level1");
    if (!matching->calls.count)
        rs_note(
            question->log, "no_operations", NULL,
            "the profile lists no communication operations; for Ascend, add each rank's communication.json, "
            "kernel_details.csv or databases");
}

static void fill_view(const rs_question *question, const bool *chosen, bool lists_operations,
                      const rs_benchmarks *benchmarks, rs_waiting_view *view)
{
    const rs_matching *matching = &view->matching;
    rs_match(question->cluster, &view->matching);
    view->report = rs_report_matching(matching, question->arena);
    rs_note_waiting(question, matching, &view->report);
    rs_sum_waiting(matching, &question->selection, chosen, &view->totals);
    RS_EACH (const rs_call, call, matching->calls)
        view->origin_ns = rs_lesser(view->origin_ns, call->start_ns);
    rs_traffic traffic = {matching, question->cluster};
    rs_indexes instances = {0};
    RS_EACH (const rs_instance, instance, matching->instances) {
        if (!rs_selects_instance(matching, &question->selection, chosen, instance))
            continue;
        RS_PUSH(instances, (uint32_t)(instance - matching->instances.at));
        if (lists_operations)
            RS_PUSH(view->operations, rs_operation_row_of(&traffic, instance, view->origin_ns));
    }
    view->traffic = rs_view_traffic(question, &traffic, &instances, benchmarks);
    RS_FREE(instances);
}

bool rs_view_waiting(const rs_question *question, const char *group, rs_waiting_order order,
                     const rs_benchmarks *benchmarks, rs_waiting_view *view, rs_error *err)
{
    *view = (rs_waiting_view){.origin_ns = INFINITY};
    const bool *chosen = group ? rs_choose_groups(question, group, err) : NULL;
    if (group && !chosen)
        return false;
    fill_view(question, chosen, chosen != NULL, benchmarks, view);
    rs_waiting_sort(view, order, question->reverse);
    return true;
}

void rs_view_all_waiting(const rs_question *question, rs_waiting_view *view)
{
    *view = (rs_waiting_view){.origin_ns = INFINITY};
    fill_view(question, NULL, true, NULL, view);
    rs_waiting_sort(view, RS_WAITING_BY_RANK, false);
}

void rs_waiting_view_free(rs_waiting_view *view)
{
    rs_matching_free(&view->matching);
    RS_FREE(view->report.hosts);
    rs_waiting_totals_free(&view->totals);
    RS_FREE(view->operations);
    RS_FREE(view->traffic.achievements);
}
