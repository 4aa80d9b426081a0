#include "read/ascend/summary_rows.h"

#include "base/sort.h"
#include "model/matrix_entry.h"

#include <inttypes.h>

int rs_ascend_add_step(rs_facts *facts, int64_t id, const int64_t figures_ns[RS_ROW_FIGURES])
{
    /* The profiler subtracts doubles, which can leave a zero slightly negative. */
    enum { ROUNDING_NS = 1000 };
    int64_t ns[RS_ROW_FIGURES];
    for (int i = 0; i < RS_ROW_FIGURES; i++) {
        bool may_be_negative = i == RS_ROW_PREPARING || i == RS_ROW_STAGE;
        ns[i] = figures_ns[i];
        if (!rs_known(ns[i]))
            continue;
        if (ns[i] > RS_LONGEST_NS || ns[i] < (may_be_negative ? -RS_LONGEST_NS : -ROUNDING_NS))
            return i;
        ns[i] = may_be_negative ? ns[i] : rs_max(ns[i], 0);
    }
    int64_t sum = rs_add(rs_add(ns[RS_ROW_COMPUTING], ns[RS_ROW_NOT_OVERLAPPED]), ns[RS_ROW_FREE]);
    int64_t span = rs_add(ns[RS_ROW_STAGE], ns[RS_ROW_BUBBLE]);
    RS_PUSH(facts->rank.steps,
            (rs_step){id, ns[RS_ROW_COMPUTING], ns[RS_ROW_OVERLAPPED], ns[RS_ROW_NOT_OVERLAPPED],
                      ns[RS_ROW_FREE], ns[RS_ROW_PREPARING], rs_known(span) ? span : sum, ns[RS_ROW_BUBBLE],
                      .empty = !ns[RS_ROW_COMPUTING] && !ns[RS_ROW_NOT_OVERLAPPED]});
    if (!rs_known(rs_add(sum, ns[RS_ROW_OVERLAPPED])))
        facts->partial |= RS_PART_STEPS;
    if (!rs_known(ns[RS_ROW_PREPARING]))
        facts->partial |= RS_PART_PREPARING;
    return RS_ROW_FIGURES;
}

/* Beside rows with a step or a device, one without is somebody's sum. */
static void drop_stray_rows(rs_reading *reading)
{
    bool has_steps = false, has_keys = false;
    size_t dropped = 0;
    RS_EACH (rs_facts *, facts, reading->sheet.all) {
        has_keys |= (*facts)->key != RS_NO_RANK && (*facts)->rank.steps.count;
        RS_EACH (const rs_step, step, (*facts)->rank.steps)
            has_steps |= rs_known(step->id);
    }
    RS_EACH (rs_facts *, facts, reading->sheet.all) {
        rs_steps *steps = &(*facts)->rank.steps;
        size_t kept = 0;
        RS_EACH (const rs_step, step, *steps)
            if ((rs_known(step->id) || !has_steps || reading->of_cluster) &&
                ((*facts)->key != RS_NO_RANK || !has_keys))
                steps->at[kept++] = *step;
        dropped += steps->count - kept;
        steps->count = kept;
    }
    if (dropped)
        rs_warn(reading->log, reading->path,
                "%zu row%s without a step or device left out; delete any totals from the table", dropped,
                rs_plural(dropped));
}

/* An edited figure shows in that the parts of a step no longer make up the whole. */
static bool adds_up(const rs_step *step)
{
    int64_t excess_ns = rs_subtract(
        rs_add(rs_add(step->computing_ns, step->not_overlapped_ns), step->free_ns), step->span_ns);
    return !rs_known(excess_ns) || llabs(excess_ns) <= 2000 + step->span_ns / 100;
}

bool rs_ascend_finish_steps(rs_reading *reading, rs_error *err)
{
    bool all_add_up = true;
    drop_stray_rows(reading);
    RS_EACH (rs_facts *, facts, reading->sheet.all) {
        rs_steps *steps = &(*facts)->rank.steps;
        RS_EACH (const rs_step, step, *steps)
            all_add_up &= adds_up(step);
        RS_SORT_BY_KEY(*steps);
        for (size_t i = 1; i < steps->count; i++) {
            if (steps->at[i].id != steps->at[i - 1].id)
                continue;
            return rs_known(steps->at[i].id)
                       ? rs_fail(err, RS_ERR_INPUT, "step %" PRId64 " has two rows for one device",
                                 steps->at[i].id)
                       : rs_fail(err, RS_ERR_INPUT, "two rows for one device name no step");
        }
        if ((*facts)->partial & RS_PART_STEPS)
            rs_warn(
                reading->log, reading->path,
                "a step's figure is empty, and stays unknown unless kernels give it; export the table again");
        if (steps->count)
            (*facts)->rank.parts |= RS_PART_STEPS | RS_PART_PREPARING;
    }
    if (!all_add_up)
        rs_note(reading->log, "inconsistent_step", reading->path,
                "computing, communication and free time do not add up to stage plus bubble; was the table "
                "edited?");
    return true;
}

const char *rs_ascend_keep_op_name(rs_reading *reading, rs_str name)
{
    rs_str plain;
    return reading->wanted & RS_PART_OPERATORS && rs_str_split(&name, '@', &plain)
               ? rs_reading_keep(reading, plain)
               : NULL;
}

bool rs_ascend_add_op(rs_reading *reading, int32_t key, const char *name, rs_comm_op op, int64_t elapsed_ns)
{
    if (!rs_known(op.start_ns) || !rs_is_duration(elapsed_ns))
        return false;
    op.end_ns = op.start_ns + elapsed_ns;
    rs_rank *rank = &rs_reading_facts(reading, key)->rank;
    RS_PUSH(rank->comm_ops, op);
    if (name && !rs_request_skips(reading->request, key))
        RS_PUSH(rank->operators, (rs_operator){.start_ns = op.start_ns,
                                               .end_ns = op.end_ns,
                                               .wait_ns = RS_UNKNOWN,
                                               .step = op.step,
                                               .block_dim = RS_UNKNOWN,
                                               .name = name,
                                               .type = rs_comm_kind_name(op.kind),
                                               .core = "COMMUNICATION",
                                               .communicates = true});
    return true;
}

void rs_ascend_finish_ops(rs_reading *reading)
{
    reading->lists_steps = true;
    rs_reading_provide(reading, RS_PART_RECEIVES | (reading->wanted & RS_OP_LIST_PARTS));
    RS_EACH (rs_facts *, facts, reading->sheet.all)
        RS_SORT_BY_KEY((*facts)->rank.operators);
}

/* Takes "_12" off the end, if it would be printed the same way again; else gives -1. */
static int32_t take_last_number(rs_str *text)
{
    enum { MOST_DIGITS = 9 };
    size_t first = text->len;
    while (first && rs_is_digit(text->at[first - 1]))
        first--;
    rs_str digits = rs_str_after(*text, first);
    uint64_t number;
    if (first < 2 || text->at[first - 1] != '_' || digits.len > MOST_DIGITS ||
        (digits.len > 1 && digits.at[0] == '0') || !rs_unsigned_parse(digits, &number))
        return -1;
    text->len = first - 1;
    return (int32_t)number;
}

rs_op_name rs_ascend_op_name(rs_reading *reading, rs_str name)
{
    rs_str whole = {0};
    rs_str_split(&name, '@', &whole);
    rs_str stem = whole;
    int32_t iteration = take_last_number(&stem), sequence = take_last_number(&stem);
    return sequence < 0 ? (rs_op_name){rs_reading_keep(reading, whole), -1, -1}
                        : (rs_op_name){rs_reading_keep(reading, stem), sequence, iteration};
}

bool rs_ascend_wants_entry(const rs_reading *reading, rs_str entry)
{
    return reading->wanted & RS_PART_MATRIX ? !rs_ascend_is_total(entry) : rs_entry_counts_traffic(entry);
}

bool rs_ascend_add_cell(rs_reading *reading, rs_matrix_cell cell)
{
    rs_link *link = &cell.link;
    bool counts = rs_entry_counts_traffic(rs_str_of(cell.entry ? cell.entry : ""));
    /* An entry that only repeats traffic must not cost the links, which are read without it elsewhere. */
    if (link->src == RS_NO_RANK || link->dst == RS_NO_RANK || link->size_bytes < 0 ||
        !rs_is_duration(link->time_ns))
        return !counts;
    link->in_group = !reading->of_cluster;
    rs_rank *rank = &rs_reading_facts(reading, reading->of_cluster ? link->src : RS_NO_RANK)->rank;
    if (counts && reading->wanted & RS_PART_LINKS)
        RS_PUSH(rank->links, *link);
    if (cell.entry && reading->wanted & RS_PART_MATRIX)
        RS_PUSH(rank->matrix, cell);
    return true;
}

void rs_ascend_add_group(rs_reading *reading, rs_membership group, const rs_ranks *ranks)
{
    RS_EACH (const int32_t, rank, *ranks)
        if (group.id != RS_NO_GROUP)
            *rs_rank_join(&rs_reading_facts(reading, *rank)->rank, group.id) = group;
}
