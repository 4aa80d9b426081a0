#include "read/ascend/records.h"

#include "base/sort.h"

#include <inttypes.h>

int64_t rs_ascend_step(rs_str text)
{
    int64_t id;
    if (rs_str_starts_nocase(text, "step"))
        text = rs_str_after(text, strlen("step"));
    return rs_decimal_parse(text, 0, &id) ? id : RS_NO_STEP;
}

uint64_t rs_ascend_group_id(rs_str text, uint64_t otherwise)
{
    uint64_t id;
    return rs_unsigned_parse(text, &id) ? id : otherwise;
}

rs_comm_op rs_ascend_op(rs_str name)
{
    rs_comm_op op = {RS_UNKNOWN, RS_UNKNOWN, RS_NO_STEP, RS_UNKNOWN, RS_NO_GROUP, RS_NO_RANK, RS_COMM_OTHER};
    bool prefixed = rs_str_starts_nocase(name, "hcom") || rs_str_starts_nocase(name, "hccl");
    op.kind = rs_comm_kind_of(rs_str_after(name, prefixed ? 4 : 0));

    const char *at = name.len ? memrchr(name.at, '@', name.len) : NULL;
    const char *gap = at || !name.len ? NULL : memmem(name.at, name.len, "__", 2);
    rs_str rest = rs_str_after(name, at    ? (size_t)(at - name.at) + 1
                                     : gap ? (size_t)(gap - name.at) + 2
                                           : name.len),
           digits;
    if (rs_str_split(&rest, '_', &digits) && (at || digits.len <= 3))
        op.group_id = rs_ascend_group_id(digits, RS_NO_GROUP);
    return op;
}

rs_work_kind rs_ascend_kernel_kind(const rs_reading *reading, rs_str name)
{
    if (rs_str_ends(name, "AicpuKernel") || rs_str_ends(name, "AivKernel"))
        return RS_WORK_UNCOUNTED;
    return rs_request_names_communication(reading->request, name) ? RS_WORK_COMMUNICATION : RS_WORK_COMPUTING;
}

bool rs_ascend_is_total(rs_str name)
{
    return rs_str_starts(name, "Total Op Info");
}

bool rs_ascend_counts_traffic(rs_str name)
{
    return !rs_ascend_is_total(name) && !rs_str_contains(name, "-top") && !rs_str_contains(name, "-middle") &&
           !rs_str_contains(name, "-bottom");
}

rs_str rs_ascend_unquote(rs_str text)
{
    while (text.len >= 2 && text.at[0] == '"' && text.at[text.len - 1] == '"')
        text = (rs_str){text.at + 1, text.len - 2};
    return text;
}

int64_t rs_ascend_bytes(int64_t count, rs_str data_type)
{
    /* Every type's name holds its bits: INT8, BFP16, FP8E4M3. */
    int64_t bits = 0;
    size_t i = 0;
    while (i < data_type.len && !rs_is_digit(data_type.at[i]))
        i++;
    for (; i < data_type.len && rs_is_digit(data_type.at[i]) && bits < 1000; i++)
        bits = bits * 10 + (data_type.at[i] - '0');
    return count >= 0 && bits && bits % 8 == 0 ? rs_multiply(count, bits / 8) : RS_UNKNOWN;
}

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

bool rs_ascend_finish_steps(rs_reading *reading, rs_error *err)
{
    RS_EACH (rs_facts *, facts, reading->sheet.all) {
        rs_steps *steps = &(*facts)->rank.steps;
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
    return true;
}

bool rs_ascend_add_link(rs_reading *reading, rs_link link)
{
    if (link.src == RS_NO_RANK || link.dst == RS_NO_RANK || link.size_bytes < 0 ||
        !rs_is_duration(link.time_ns))
        return false;
    link.in_group = !reading->of_cluster;
    rs_rank *rank = &rs_reading_facts(reading, reading->of_cluster ? link.src : RS_NO_RANK)->rank;
    RS_PUSH(rank->links, link);
    return true;
}

void rs_ascend_add_group(rs_reading *reading, rs_membership group, const rs_ranks *ranks)
{
    RS_EACH (const int32_t, rank, *ranks)
        if (group.id != RS_NO_GROUP)
            *rs_rank_join(&rs_reading_facts(reading, *rank)->rank, group.id) = group;
}

bool rs_ascend_open_table(rs_reading *reading, rs_table *table, const rs_column *columns, size_t count,
                          rs_error *err)
{
    rs_stream *stream = rs_stream_open(reading->path, reading->request->progress, err);
    if (!stream)
        return false;
    if (rs_table_open(table, stream, columns, count, err))
        return true;
    rs_table_close(table);
    return false;
}

bool rs_ascend_head_has(rs_str head, const rs_column *columns, size_t count, int also)
{
    if (rs_head_start(head) == '{' || rs_head_start(head) == '[' || memchr(head.at, 0, head.len))
        return false;
    rs_table table;
    rs_error ignored;
    bool found = rs_table_open(&table, rs_stream_of_text(head, head.len), columns, count, &ignored) &&
                 (also < 0 || rs_table_has(&table, (size_t)also));
    rs_table_close(&table);
    return found;
}
