#include "analyze/operators/operators.h"

#include "base/names.h"
#include "base/sort.h"

static rs_str text_of(const char *text)
{
    return rs_str_of(text ? text : "");
}

bool rs_operator_is_chosen(const rs_operator *candidate, const rs_selection *selection, bool communication,
                           rs_operator_filter filter)
{
    if (candidate->communicates != communication || !rs_selects_step(selection, candidate->step))
        return false;
    if (filter.core && !rs_str_like(text_of(candidate->core), filter.core))
        return false;
    return !filter.text || rs_str_contains_nocase(text_of(candidate->name), rs_str_of(filter.text)) ||
           rs_str_contains_nocase(text_of(candidate->type), rs_str_of(filter.text));
}

/* Each of HCCL's operations has a name of its own, "hcom_allReduce__586_0_1": its counters are dropped. */
static rs_str name_without_counters(const rs_operator *member)
{
    rs_str name = text_of(member->name);
    const char *gap = member->communicates && rs_str_starts(name, "hcom_") ? strstr(name.at, "__") : NULL;
    const char *counters = gap ? strchr(gap + 2, '_') : NULL;
    return counters ? (rs_str){name.at, (size_t)(counters - name.at)} : name;
}

static uint32_t group_number(rs_names *texts, rs_names *groups, const rs_operator *member,
                             rs_operator_grouping grouping)
{
    rs_str first = grouping == RS_BY_TYPE   ? text_of(member->type)
                   : grouping == RS_BY_CORE ? text_of(member->core)
                                            : name_without_counters(member);
    uint32_t key[] = {rs_names_add(texts, first),
                      grouping == RS_BY_SHAPE ? rs_names_add(texts, text_of(member->input_shapes)) : 0};
    return rs_names_add(groups, RS_KEY(key));
}

static void keep_if_equal(const char **shared, const char *other)
{
    if (*shared && *shared != other && (!other || strcmp(*shared, other) != 0))
        *shared = NULL;
}

static void add_to_group(rs_operator_row *group, const rs_operator *member)
{
    rs_operator *shared = &group->shared;
    group->count++;
    group->duration_ns = rs_add(group->duration_ns, member->end_ns - member->start_ns);
    group->longest_ns = rs_max(group->longest_ns, member->end_ns - member->start_ns);
    group->wait_ns = rs_add(group->wait_ns, member->wait_ns);
    shared->step = shared->step == member->step ? shared->step : RS_NO_STEP;
    shared->block_dim = shared->block_dim == member->block_dim ? shared->block_dim : RS_UNKNOWN;
    keep_if_equal(&shared->name, member->name);
    keep_if_equal(&shared->type, member->type);
    keep_if_equal(&shared->core, member->core);
    keep_if_equal(&shared->input_shapes, member->input_shapes);
    keep_if_equal(&shared->input_types, member->input_types);
    keep_if_equal(&shared->input_formats, member->input_formats);
    keep_if_equal(&shared->output_shapes, member->output_shapes);
    keep_if_equal(&shared->output_types, member->output_types);
    keep_if_equal(&shared->output_formats, member->output_formats);
}

void rs_operator_rows_of(const rs_rank *rank, const rs_selection *selection, bool communication,
                         rs_operator_filter filter, rs_operator_grouping grouping, rs_arena *arena,
                         rs_operator_rows *rows)
{
    rs_names texts = {.arena = arena}, groups = {.arena = arena};
    RS_EACH (const rs_operator, found, rank->operators) {
        if (!rs_operator_is_chosen(found, selection, communication, filter))
            continue;
        rs_operator member = *found;
        if (member.name && (grouping == RS_BY_NAME || grouping == RS_BY_SHAPE))
            member.name = rs_intern(&texts, name_without_counters(found));
        size_t number =
            grouping == RS_UNGROUPED ? rows->count : group_number(&texts, &groups, found, grouping);
        if (number == rows->count)
            RS_PUSH(*rows, (rs_operator_row){.shared = member});
        add_to_group(&rows->at[number], &member);
    }
    rs_names_free(&texts);
    rs_names_free(&groups);
}

typedef struct {
    rs_operator_order order;
    int direction;
} row_order;

static int64_t sort_key(const rs_operator_row *row, rs_operator_order order)
{
    return order == RS_ORDER_COUNT ? row->count : order == RS_ORDER_WAIT ? row->wait_ns : row->duration_ns;
}

static int in_order(const void *a, const void *b, const void *context)
{
    const rs_operator_row *x = a, *y = b;
    const row_order *by = context;
    if (by->order == RS_ORDER_NAME)
        return by->direction *
               RS_ORDER(strverscmp(text_of(x->shared.name).at, text_of(y->shared.name).at), 0);
    if (by->order == RS_ORDER_START)
        return by->direction * RS_ORDER(x->shared.start_ns, y->shared.start_ns);
    return by->direction * RS_ORDER(sort_key(y, by->order), sort_key(x, by->order));
}

void rs_operator_rows_sort(rs_operator_rows *rows, rs_operator_order order, bool reverse)
{
    RS_SORT(*rows, in_order, &((row_order){order, reverse ? -1 : 1}));
}
