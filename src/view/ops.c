#include "view/ops.h"

#include <math.h>

static void list_operators(const rs_question *question, const rs_ops_choice *choice, const rs_rank *rank,
                           bool communication, rs_operator_list *list)
{
    if (choice->kinds != RS_BOTH_KINDS &&
        choice->kinds != (communication ? RS_COMMUNICATION_ONLY : RS_COMPUTING_ONLY))
        return;
    rs_operator_rows_of(rank, &question->selection, communication, choice->filter, choice->grouping,
                        question->arena, &list->rows);
    rs_operator_rows_sort(&list->rows, choice->order, question->reverse);
    list->matching = list->rows.count;
    list->rows.count = rs_question_limit(question, list->matching);
}

bool rs_view_ops(const rs_question *question, int32_t id, const rs_ops_choice *choice, rs_ops *ops,
                 rs_error *err)
{
    const rs_rank *rank = rs_cluster_rank(question->cluster, id);
    *ops = (rs_ops){.rank = rank, .grouped = choice->grouping != RS_UNGROUPED};
    if (!rank)
        return rs_fail(err, RS_ERR_USAGE, "rank %d was not captured; the profile has ranks %s", id,
                       rs_ranks_text(question->cluster, question->arena));
    if (!rs_rank_has_events(rank, "the list of operators", err))
        return false;
    if (!rank->operators.count)
        return rs_fail(err, RS_ERR_INPUT, "%s: rank %d has no operators; they come from %s", rank->path, id,
                       rank->format == RS_FORMAT_KINETO
                           ? "a trace with ProfilerActivity.CUDA"
                           : "the rank's kernel_details.csv, trace_view.json or profiler database");
    bool has_kernels = false;
    RS_EACH (const rs_operator, found, rank->operators)
        has_kernels |= !found->communicates;
    if (!has_kernels && rank->format != RS_FORMAT_KINETO)
        rs_warn(question->log, rank->path,
                "rank %d has no kernels, so only its communication is listed; add its kernel_details.csv, "
                "trace_view.json or profiler database",
                id);
    ops->origin_ns = rank->operators.at[0].start_ns;
    bool has_step = false;
    RS_EACH (const rs_step, step, rank->steps) {
        if (!rs_selects_step(&question->selection, step->id))
            continue;
        has_step = true;
        ops->span_ns = rs_add(ops->span_ns, step->span_ns);
        ops->overlapped_ns = rs_add(ops->overlapped_ns, step->overlapped_ns);
        ops->not_overlapped_ns = rs_add(ops->not_overlapped_ns, step->not_overlapped_ns);
    }
    if (!has_step)
        ops->span_ns = ops->overlapped_ns = ops->not_overlapped_ns = RS_UNKNOWN;
    rs_operator_rows_of(rank, &question->selection, false, (rs_operator_filter){0}, RS_BY_CORE,
                        question->arena, &ops->cores);
    rs_operator_rows_sort(&ops->cores, RS_ORDER_DURATION, false);
    list_operators(question, choice, rank, false, &ops->computing);
    list_operators(question, choice, rank, true, &ops->communication);
    return true;
}

double rs_ops_utilization(const rs_ops *ops, const rs_operator_row *core)
{
    return ops->span_ns > 0 && rs_known(core->duration_ns) ? (double)core->duration_ns / (double)ops->span_ns
                                                           : NAN;
}

void rs_put_operator(rs_json_writer *out, const rs_ops *ops, const rs_operator_row *row)
{
    const rs_operator *shared = &row->shared;
    rs_put_object(out, NULL);
    rs_put_string(out, "name", shared->name);
    rs_put_string(out, "type", shared->type);
    rs_put_string(out, "core", shared->core);
    rs_put_int(out, "step", shared->step);
    rs_put_us(out, "start_us", rs_subtract(shared->start_ns, ops->origin_ns));
    rs_put_us(out, "duration_us", row->duration_ns);
    rs_put_us(out, "wait_us", row->wait_ns);
    if (ops->grouped) {
        rs_put_int(out, "count", row->count);
        rs_put_us(out, "mean_us", rs_operator_mean_ns(row));
        rs_put_us(out, "max_us", row->longest_ns);
    }
    if (!shared->communicates) {
        rs_put_int(out, "block_dim", shared->block_dim);
        rs_put_string(out, "input_shapes", shared->input_shapes);
        rs_put_string(out, "input_data_types", shared->input_types);
        rs_put_string(out, "input_formats", shared->input_formats);
        rs_put_string(out, "output_shapes", shared->output_shapes);
        rs_put_string(out, "output_data_types", shared->output_types);
        rs_put_string(out, "output_formats", shared->output_formats);
    }
    rs_put_object_end(out);
}

static void put_list(const rs_ops *ops, const char *key, const rs_operator_list *list, rs_json_writer *out)
{
    rs_put_array(out, key);
    RS_EACH (const rs_operator_row, row, list->rows)
        rs_put_operator(out, ops, row);
    rs_put_array_end(out);
}

void rs_put_ops_totals(rs_json_writer *out, const rs_ops *ops)
{
    char origin[RS_DECIMAL_TEXT_SIZE + 1];
    origin[rs_decimal_format(ops->origin_ns, 0, origin)] = '\0';
    rs_put_int(out, "rank", ops->rank->id);
    rs_put_string(out, "origin_ns", origin);
    rs_put_us(out, "span_us", ops->span_ns);
    rs_put_us(out, "comm_overlapped_us", ops->overlapped_ns);
    rs_put_us(out, "comm_not_overlapped_us", ops->not_overlapped_ns);
    rs_put_array(out, "cores");
    RS_EACH (const rs_operator_row, core, ops->cores) {
        rs_put_object(out, NULL);
        rs_put_string(out, "core", core->shared.core);
        rs_put_int(out, "count", core->count);
        rs_put_us(out, "duration_us", core->duration_ns);
        rs_put_real(out, "utilization", rs_ops_utilization(ops, core));
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

void rs_ops_json(const rs_question *question, const rs_ops *ops, FILE *file)
{
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_ops_totals(out, ops);
    put_list(ops, "computing", &ops->computing, out);
    put_list(ops, "communication", &ops->communication, out);
    rs_document_end(out, question->log);
}

void rs_ops_free(rs_ops *ops)
{
    RS_FREE(ops->cores);
    RS_FREE(ops->computing.rows);
    RS_FREE(ops->communication.rows);
}
