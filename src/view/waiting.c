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
    return compare_keys(by, sort_key(by->order, x->start_ns, &x->figures, x->instance->size_bytes),
                        sort_key(by->order, y->start_ns, &y->figures, y->instance->size_bytes));
}

void rs_waiting_sort(rs_waiting_view *view, rs_waiting_order order, bool reverse)
{
    ordering by = {order, reverse ? -1 : 1};
    RS_SORT(view->totals.groups, groups_in_order, &by);
    RS_SORT(view->totals.ranks, ranks_in_order, &by);
    RS_SORT(view->operations, operations_in_order, &by);
}

static rs_operation_row row_of(const rs_waiting_view *view, const rs_instance *instance)
{
    const rs_matching *matching = &view->matching;
    const rs_call *first = rs_member(matching, instance, 0);
    rs_operation_row row = {
        instance, matching->cluster->step_ids.at[first->step], rs_comm_kind_name(first->kind), INFINITY, {0}};
    for (uint32_t i = 0; i < instance->count; i++) {
        const rs_call *call = rs_member(matching, instance, i);
        row.start_ns = fmin(row.start_ns, call->start_ns - view->origin_ns);
        row.kind = instance->is_pair && call->kind != first->kind ? "send_recv" : row.kind;
    }
    row.figures.rank = rs_last_arrival(matching, instance, &row.figures.wait_ns);
    row.figures.late_ns = row.figures.wait_ns;
    row.figures.transfer_ns = isnan(row.figures.wait_ns) ? NAN : instance->transfer_ns;
    row.figures.unmatched_ns = isnan(row.figures.wait_ns) ? rs_call_length(first) : 0;
    return row;
}

bool rs_view_waiting(const rs_question *question, const char *group, rs_waiting_order order,
                     rs_waiting_view *view, rs_error *err)
{
    *view = (rs_waiting_view){.origin_ns = INFINITY};
    const bool *chosen = group ? rs_choose_groups(question, group, err) : NULL;
    if (group && !chosen)
        return false;
    rs_match(question->cluster, &view->matching);
    view->report = rs_report_matching(&view->matching, question->arena);
    rs_note_matching(question, &view->report);
    if (!view->matching.calls.count)
        rs_note(
            question->log, "no_operations", NULL,
            "the profile lists no communication operations; for Ascend, add each rank's communication.json, "
            "kernel_details.csv or databases");
    rs_sum_waiting(&view->matching, &question->selection, chosen, &view->totals);
    RS_EACH (const rs_call, call, view->matching.calls)
        view->origin_ns = rs_lesser(view->origin_ns, call->start_ns);
    RS_EACH (const rs_instance, instance, view->matching.instances)
        if (chosen && rs_selects_instance(&view->matching, &question->selection, chosen, instance))
            RS_PUSH(view->operations, row_of(view, instance));
    rs_waiting_sort(view, order, question->reverse);
    return true;
}

void rs_waiting_view_free(rs_waiting_view *view)
{
    rs_matching_free(&view->matching);
    RS_FREE(view->report.hosts);
    rs_waiting_totals_free(&view->totals);
    RS_FREE(view->operations);
}
