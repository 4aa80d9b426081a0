/* communication.json, communication_matrix.json and their counterparts for a whole cluster.
 * All four nest their entries under a varying mix of rank tuples, steps and sections. */
#include "read/ascend/summary_rows.h"
#include "read/ascend/transits.h"

typedef struct walk {
    rs_reading *reading;
    void (*read_entry)(struct walk *walk, rs_json *json, rs_str name);
    int64_t step;
    bool skips_collectives;
    bool has_levels; /* an empty object is what the profiler writes when it has nothing to go by */
} walk;

static void visit(rs_json *json, rs_str key, void *context)
{
    walk *w = context;
    bool is_step = rs_str_starts(key, "step"), is_collective = rs_str_is(key, "collective");
    w->has_levels = true;
    if (!is_step && !is_collective && !rs_str_is(key, "p2p") && !rs_str_starts(key, "(")) {
        rs_reading_list_step(w->reading, w->step);
        w->read_entry(w, json, key);
        return;
    }
    int64_t outer = w->step;
    if (is_step)
        w->step = rs_ascend_step(key);
    rs_str inner;
    for (bool inside = rs_json_object(json); inside && rs_json_key(json, &inner);) {
        visit(json, inner, w);
        inside = !is_collective || !w->skips_collectives;
        if (!inside)
            rs_json_leave(json);
    }
    w->step = outer;
}

static void read_times(rs_json *json, int64_t *start_ns, int64_t *elapsed_ns)
{
    for (rs_str key; rs_json_key(json, &key);) {
        if (rs_str_is(key, "Start Timestamp(us)"))
            *start_ns = rs_json_decimal(json, 3);
        else if (rs_str_is(key, "Elapse Time(ms)"))
            *elapsed_ns = rs_json_decimal(json, 6);
        else
            rs_json_skip(json);
        if (rs_known(*start_ns) && rs_known(*elapsed_ns)) {
            rs_json_leave(json);
            return;
        }
    }
}

static void read_op(rs_reading *reading, rs_json *json, int32_t rank, const char *name, rs_op_name split,
                    rs_comm_op op)
{
    int64_t elapsed_ns = RS_UNKNOWN;
    if (reading->wanted & RS_PART_TRANSITS) {
        rs_transit_read_entry(reading, json, rank, split, &op, &elapsed_ns);
    } else if (rs_json_object(json)) {
        for (rs_str key; rs_json_key(json, &key);) {
            if (!rs_str_is(key, "Communication Time Info"))
                rs_json_skip(json);
            else if (rs_json_object(json))
                read_times(json, &op.start_ns, &elapsed_ns);
        }
    }
    if (!rs_ascend_add_op(reading, rank, name, op, elapsed_ns))
        rs_json_damage(json, "an operation lacks its start or elapsed time");
}

static void read_op_entry(walk *w, rs_json *json, rs_str name)
{
    rs_comm_op op = rs_ascend_op(name);
    op.step = w->step;
    const char *kept = rs_ascend_keep_op_name(w->reading, name);
    rs_op_name split =
        w->reading->wanted & RS_PART_TRANSITS ? rs_ascend_op_name(w->reading, name) : (rs_op_name){0};
    if (rs_ascend_is_total(name) || (w->skips_collectives && !rs_comm_may_receive(op.kind))) {
        rs_json_skip(json);
    } else if (!w->reading->of_cluster) {
        read_op(w->reading, json, RS_NO_RANK, kept, split, op);
    } else if (rs_json_object(json)) {
        for (rs_str key; rs_json_key(json, &key);) {
            int32_t rank = rs_rank_of_text(key);
            if (rank == RS_NO_RANK)
                rs_json_damage(json, "expected a rank as the key");
            read_op(w->reading, json, rank, kept, split, op);
        }
    }
}

static bool read_communication(rs_reading *reading, rs_error *err)
{
    walk w = {reading, read_op_entry, RS_NO_STEP, .skips_collectives = !rs_ascend_wants_collectives(reading)};
    bool ok = rs_reading_json_object(reading, visit, &w, err);
    if (w.has_levels)
        rs_ascend_finish_ops(reading);
    rs_transits_finish(reading);
    return ok;
}

static void read_cell(rs_reading *reading, rs_json *json, rs_matrix_cell cell)
{
    if (rs_json_object(json)) {
        for (rs_str key, text; rs_json_key(json, &key);) {
            if (rs_str_is(key, "Transit Size(MB)")) {
                cell.link.size_bytes = rs_json_decimal(json, 6);
            } else if (rs_str_is(key, "Transit Time(ms)")) {
                cell.link.time_ns = rs_json_decimal(json, 6);
            } else if (rs_str_is(key, "Op Name") && reading->wanted & RS_PART_MATRIX) {
                if (rs_json_text(json, &text))
                    cell.op = rs_ascend_op_name(reading, text);
            } else if (!rs_str_is(key, "Transport Type")) {
                rs_json_skip(json);
            } else if (rs_json_string(json, &text)) {
                cell.link.transport = rs_reading_keep(reading, text);
            }
        }
    }
    if (!rs_ascend_add_cell(reading, cell))
        rs_json_damage(json, "a link lacks its ranks, size or time");
}

static void read_matrix_entry(walk *w, rs_json *json, rs_str name)
{
    if (!rs_ascend_wants_entry(w->reading, name)) {
        rs_json_skip(json);
        return;
    }
    rs_matrix_cell cell = {.link = {.step = w->step,
                                    .group_id = rs_ascend_op(name).group_id,
                                    .size_bytes = RS_UNKNOWN,
                                    .time_ns = RS_UNKNOWN}};
    rs_str entry = {0};
    rs_str_split(&name, '@', &entry);
    cell.entry = rs_reading_keep(w->reading, entry);
    if (!rs_json_object(json))
        return;
    for (rs_str ends, src = {0}; rs_json_key(json, &ends);) {
        cell.link.src = rs_str_split(&ends, '-', &src) ? rs_rank_of_text(src) : RS_NO_RANK;
        cell.link.dst = rs_str_is(ends, "4294967295") ? cell.link.src : rs_rank_of_text(ends);
        read_cell(w->reading, json, cell);
    }
}

static bool read_matrix(rs_reading *reading, rs_error *err)
{
    walk w = {reading, read_matrix_entry, RS_NO_STEP, false, false};
    bool ok = rs_reading_json_object(reading, visit, &w, err);
    if (w.has_levels)
        rs_reading_provide(reading, reading->wanted & RS_MATRIX_PARTS);
    return ok;
}

static bool is_json_with(rs_str head, const char *key, bool of_cluster)
{
    return rs_head_start(head) == '{' && rs_str_contains(head, key) &&
           rs_str_starts(rs_str_trim(rs_str_after(rs_str_trim(head), 1)), "\"(") == of_cluster;
}

static bool is_communication(rs_str head)
{
    return is_json_with(head, "\"Communication Time Info\"", false);
}

static bool is_matrix(rs_str head)
{
    return is_json_with(head, "\"Transport Type\"", false);
}

static bool is_cluster_communication(rs_str head)
{
    return is_json_with(head, "\"Communication Time Info\"", true);
}

static bool is_cluster_matrix(rs_str head)
{
    return is_json_with(head, "\"Transport Type\"", true);
}

const rs_reader rs_communication_reader = {
    .provides = RS_OP_LIST_PARTS | RS_PART_TRANSITS,
    .last_resort = RS_PART_OPERATORS,
    .file_names = {"communication.json"},
    .matches = is_communication,
    .read = read_communication,
};

const rs_reader rs_matrix_reader = {
    .provides = RS_MATRIX_PARTS,
    .file_names = {"communication_matrix.json"},
    .matches = is_matrix,
    .read = read_matrix,
};

const rs_reader rs_cluster_communication_reader = {
    .scope = RS_SCOPE_CLUSTER,
    .provides = RS_OP_LIST_PARTS | RS_PART_TRANSITS,
    .last_resort = RS_PART_OPERATORS,
    .file_names = {"cluster_communication.json"},
    .matches = is_cluster_communication,
    .read = read_communication,
};

const rs_reader rs_cluster_matrix_reader = {
    .scope = RS_SCOPE_CLUSTER,
    .provides = RS_MATRIX_PARTS,
    .file_names = {"cluster_communication_matrix.json"},
    .matches = is_cluster_matrix,
    .read = read_matrix,
};
