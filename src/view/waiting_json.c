#include "view/waiting.h"

void rs_put_waiting(rs_json_writer *out, const rs_waiting *figures)
{
    bool captured = figures->call_count > 0;
    rs_put_int(out, "operations", captured ? figures->call_count : RS_UNKNOWN);
    rs_put_time(out, "wait_us", figures->wait_ns);
    rs_put_time(out, "transfer_us", figures->transfer_ns);
    rs_put_time(out, "overhead_us", figures->overhead_ns);
    rs_put_time(out, "unmatched_us", captured ? figures->unmatched_ns : NAN);
    rs_put_int(out, "last_count", rs_lateness_is_known(figures) ? figures->last_count : RS_UNKNOWN);
    rs_put_time(out, "late_us", rs_lateness_is_known(figures) ? figures->late_ns : NAN);
}

static void put_ranks(rs_json_writer *out, const char *key, const rs_waiting *rows, size_t count)
{
    rs_put_array(out, key);
    for (size_t i = 0; i < count; i++) {
        rs_put_object(out, NULL);
        rs_put_int(out, "rank", rows[i].rank);
        rs_put_waiting(out, &rows[i]);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

static void put_size(rs_json_writer *out, double size_bytes, bool is_of_links, double transfer_ns)
{
    rs_put_int(out, "bytes", rs_whole(size_bytes));
    rs_put_real(out, "gb_per_s", rs_gb_per_s(size_bytes, transfer_ns));
    rs_put_string(out, "bytes_of", isnan(size_bytes) ? NULL : is_of_links ? "links" : "messages");
}

void rs_put_group_waiting(rs_json_writer *out, const rs_question *question, const rs_group_waiting *row)
{
    rs_put_string(out, "kind", row->group ? row->group->kind : NULL);
    rs_put_string(out, "name", row->group ? rs_group_title(row->group, question->arena) : NULL);
    if (row->group)
        rs_put_ranks(out, "ranks", &row->group->members);
    else
        rs_put_null(out, "ranks");
    rs_put_index(out, "last_rank", row->mean.rank);
    rs_put_waiting(out, &row->mean);
    put_size(out, row->size_bytes, row->size_is_of_links, row->mean.transfer_ns);
}

static void put_group(const rs_question *question, const rs_group_waiting *row, rs_json_writer *out)
{
    rs_put_object(out, NULL);
    rs_put_group_waiting(out, question, row);
    put_ranks(out, "members", row->members.at, row->members.count);
    rs_put_object_end(out);
}

void rs_put_operation_row(rs_json_writer *out, const rs_operation_row *row)
{
    rs_put_int(out, "step", row->step);
    rs_put_string(out, "kind", row->kind);
    rs_put_time(out, "start_us", row->start_ns);
    rs_put_time(out, "wait_us", row->figures.wait_ns);
    rs_put_time(out, "transfer_us", row->figures.transfer_ns);
    rs_put_index(out, "last_rank", row->figures.rank);
    rs_put_bool(out, "complete", !row->instance->absent);
    put_size(out, row->size_bytes, isnan(row->instance->size_bytes), row->figures.transfer_ns);
}

static void put_operation(const rs_question *question, const rs_waiting_view *view,
                          const rs_operation_row *row, rs_json_writer *out)
{
    const rs_instance *instance = row->instance;
    rs_put_object(out, NULL);
    const rs_group *group = rs_group_at(&view->matching, instance->group);
    rs_put_string(out, "group", group ? rs_group_title(group, question->arena) : NULL);
    rs_put_operation_row(out, row);
    rs_put_array(out, "members");
    for (uint32_t i = 0; i < instance->count; i++) {
        const rs_call *call = rs_member(&view->matching, instance, i);
        rs_put_object(out, NULL);
        rs_put_int(out, "rank", question->cluster->ranks.at[call->rank].id);
        rs_put_time(out, "start_us", call->start_ns - view->origin_ns);
        rs_put_time(out, "duration_us", rs_call_length(call));
        rs_waiting split = rs_split_call(&view->matching, call);
        rs_put_time(out, "wait_us", split.wait_ns);
        rs_put_time(out, "transfer_us", split.transfer_ns);
        rs_put_time(out, "overhead_us", split.overhead_ns);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
    rs_put_object_end(out);
}

void rs_waiting_json(const rs_question *question, const rs_waiting_view *view, FILE *file)
{
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_array(out, "groups");
    for (size_t i = 0; i < rs_question_limit(question, view->totals.groups.count); i++)
        put_group(question, &view->totals.groups.at[i], out);
    rs_put_array_end(out);
    put_ranks(out, "ranks", view->totals.ranks.at, rs_question_limit(question, view->totals.ranks.count));
    rs_put_array(out, "operations");
    for (size_t i = 0; i < rs_question_limit(question, view->operations.count); i++)
        put_operation(question, view, &view->operations.at[i], out);
    rs_put_array_end(out);
    rs_put_traffic(out, question, &view->traffic);
    rs_put_matching(out, &view->report);
    rs_document_end(out, question->log);
}
