/* The choice of operations, and the tables of groups, ranks and operations. */
#include "view/communication.h"

#include "base/names.h"

enum { OPERATIONS_PER_PAGE = 50 };

rs_comm_query rs_default_comm_query(const rs_matching *matching)
{
    return (rs_comm_query){.traffic = {matching, matching->cluster},
                           .group = RS_EVERY_GROUP,
                           .operation = RS_NONE,
                           .order = RS_WAITING_BY_WAIT,
                           .from_ns = NAN,
                           .to_ns = NAN};
}

const bool *rs_comm_groups(const rs_question *question, const rs_comm_query *query)
{
    size_t count = question->cluster->groups.count;
    if (query->group == RS_EVERY_GROUP)
        return NULL;
    bool *chosen = rs_arena_alloc(question->arena, count + 1, sizeof *chosen);
    chosen[query->group == RS_UNGROUPED ? count : (size_t)query->group] = true;
    return chosen;
}

/* As rs_comm_query spells it. */
static const char *comm_kind_of_instance(const rs_matching *matching, const rs_instance *instance)
{
    const char *kind = rs_instance_kind(matching, instance);
    return kind ? kind : "unknown";
}

rs_indexes rs_comm_instances(const rs_question *question, const rs_comm_query *query)
{
    const rs_matching *matching = query->traffic.matching;
    rs_indexes instances = {0};
    if (query->operation != RS_NONE) {
        RS_PUSH(instances, query->operation);
        return instances;
    }
    const bool *groups = rs_comm_groups(question, query);
    RS_EACH (const rs_instance, instance, matching->instances)
        if (rs_selects_instance(matching, &question->selection, groups, instance) &&
            (!query->kind || strcmp(query->kind, comm_kind_of_instance(matching, instance)) == 0))
            RS_PUSH(instances, (uint32_t)(instance - matching->instances.at));
    return instances;
}

static void put_group(const rs_question *question, const rs_matching *matching, const rs_group_waiting *row,
                      rs_json_writer *out)
{
    rs_put_object(out, NULL);
    rs_put_int(out, "id", row->group ? row->group - matching->groups : RS_UNKNOWN);
    rs_put_answer(out, "cross_host", row->group ? row->group->cross_host : RS_UNCERTAIN);
    rs_put_group_waiting(out, question, row);
    rs_put_object_end(out);
}

void rs_comm_groups_json(const rs_question *question, const rs_comm_query *query, FILE *file)
{
    const rs_matching *matching = query->traffic.matching;
    rs_waiting_totals totals;
    rs_sum_waiting(matching, &question->selection, NULL, &totals);
    rs_match_report report = rs_report_matching(matching, question->arena);
    rs_note_waiting(question, matching, &report);
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_array(out, "groups");
    RS_EACH (const rs_group_waiting, row, totals.groups)
        put_group(question, matching, row, out);
    rs_put_array_end(out);
    rs_document_end(out, question->log);
    RS_FREE(report.hosts);
    rs_waiting_totals_free(&totals);
}

static void put_operation(rs_json_writer *out, const char *key, const rs_matching *matching,
                          const rs_operation_row *row)
{
    const rs_instance *instance = row->instance;
    const rs_call *last = &matching->calls.at[instance->last];
    rs_put_object(out, key);
    rs_put_int(out, "id", instance - matching->instances.at);
    rs_put_int(out, "group", instance->group == RS_NONE ? RS_UNKNOWN : instance->group);
    rs_put_operation_row(out, row);
    rs_put_object(out, "last_call");
    rs_put_int(out, "rank", matching->cluster->ranks.at[last->rank].id);
    rs_put_time(out, "start_us", last->start_ns);
    rs_put_object_end(out);
    rs_put_object_end(out);
}

/* A batch with two neighbours is shown whole with either of them. */
static rs_waitings members_of(const rs_matching *matching, const rs_operation_row *row)
{
    rs_waitings members = {0};
    bool has_last = row->figures.rank == RS_NO_RANK;
    for (uint32_t i = 0; i < row->instance->count; i++) {
        const rs_call *call = rs_member(matching, row->instance, i);
        RS_PUSH(members, rs_split_call(matching, call));
        RS_LAST(members)->rank = matching->cluster->ranks.at[call->rank].id;
        has_last |= RS_LAST(members)->rank == row->figures.rank;
    }
    if (!has_last)
        RS_PUSH(members, (rs_waiting){row->figures.rank, 0, NAN, NAN, 0, 0, 0, NAN});
    RS_EACH (rs_waiting, member, members) {
        member->last_count = member->rank == row->figures.rank;
        member->late_ns = member->last_count ? row->figures.late_ns : 0;
    }
    return members;
}

void rs_comm_durations_json(const rs_question *question, const rs_comm_query *query, FILE *file)
{
    const rs_matching *matching = query->traffic.matching;
    const rs_instance *one = query->operation == RS_NONE ? NULL : &matching->instances.at[query->operation];
    rs_waitings members;
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    if (one) {
        rs_operation_row row = rs_operation_row_of(&query->traffic, one, 0);
        members = members_of(matching, &row);
        put_operation(out, "operation", matching, &row);
    } else {
        rs_indexes instances = rs_comm_instances(question, query);
        members = rs_sum_ranks(matching, &instances);
        RS_FREE(instances);
        rs_put_null(out, "operation");
    }
    rs_waiting latest = {.rank = RS_NO_RANK};
    rs_put_array(out, "ranks");
    for (uint32_t i = 0; i < members.count; i++) {
        const rs_waiting *member = &members.at[i];
        latest = member->late_ns > latest.late_ns ? *member : latest;
        rs_put_object(out, NULL);
        rs_put_int(out, "rank", member->rank);
        rs_put_bool(out, "captured", rs_cluster_rank(question->cluster, member->rank));
        rs_put_waiting(out, member);
        if (one && i < one->count)
            rs_put_time(out, "start_us", rs_member(matching, one, i)->start_ns);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
    rs_put_index(out, "last_rank", latest.rank);
    rs_document_end(out, question->log);
    RS_FREE(members);
}

static void put_kinds(rs_json_writer *out, const rs_question *question, rs_comm_query query)
{
    rs_names kinds = {.arena = question->arena};
    query.kind = NULL;
    rs_indexes instances = rs_comm_instances(question, &query);
    rs_put_array(out, "kinds");
    RS_EACH (const uint32_t, index, instances) {
        const rs_matching *matching = query.traffic.matching;
        const char *kind = comm_kind_of_instance(matching, &matching->instances.at[*index]);
        if (rs_names_add_new(&kinds, rs_str_of(kind)))
            rs_put_string(out, NULL, kind);
    }
    rs_put_array_end(out);
    RS_FREE(instances);
    rs_names_free(&kinds);
}

void rs_comm_operations_json(const rs_question *question, const rs_comm_query *query, FILE *file)
{
    const rs_matching *matching = query->traffic.matching;
    rs_indexes instances = rs_comm_instances(question, query);
    rs_operation_rows rows = {0};
    RS_EACH (const uint32_t, index, instances)
        RS_PUSH(rows, rs_operation_row_of(&query->traffic, &matching->instances.at[*index], 0));
    rs_sort_operations(&rows, query->order, false);
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    put_kinds(out, question, *query);
    rs_put_int(out, "total", (int64_t)rows.count);
    rs_put_int(out, "offset", (int64_t)query->offset);
    rs_put_int(out, "limit", OPERATIONS_PER_PAGE);
    rs_put_array(out, "operations");
    for (size_t i = query->offset; i < rows.count && i < query->offset + OPERATIONS_PER_PAGE; i++)
        put_operation(out, NULL, matching, &rows.at[i]);
    rs_put_array_end(out);
    rs_document_end(out, question->log);
    RS_FREE(rows);
    RS_FREE(instances);
}
