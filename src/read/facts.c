#include "read/facts.h"

rs_facts *rs_sheet_facts(rs_fact_sheet *sheet, int32_t key)
{
    uint32_t index = rs_names_add(&sheet->keys, RS_KEY(key));
    if (index == sheet->all.count) {
        rs_facts *facts = rs_alloc(1, sizeof *facts);
        *facts = (rs_facts){.key = key, .rank = rs_rank_unknown()};
        RS_PUSH(sheet->all, facts);
    }
    return sheet->all.at[index];
}

void rs_sheet_free(rs_fact_sheet *sheet)
{
    RS_EACH (rs_facts *, facts, sheet->all) {
        rs_rank_free(&(*facts)->rank);
        free(*facts);
    }
    RS_FREE(sheet->all);
    rs_names_free(&sheet->keys);
}

#define FILL(into, from, field, absent) \
    ((into)->field = (into)->field == (absent) ? (from)->field : (into)->field)

void rs_rank_fill_identity(rs_rank *into, const rs_rank *from)
{
    FILL(into, from, id, RS_NO_RANK);
    FILL(into, from, device, RS_NO_RANK);
    FILL(into, from, stage, RS_NO_RANK);
    FILL(into, from, world_size, 0);
    FILL(into, from, sequence_parallel, -1);
    FILL(into, from, host_id, NULL);
    FILL(into, from, host_name, NULL);
    FILL(into, from, boot_ns, RS_UNKNOWN);
    FILL(into, from, process_id, RS_UNKNOWN);
    FILL(into, from, settings, 0);
    FILL(into, from, captured_ns, RS_UNKNOWN);
    FILL(into, from, capture_length_ns, RS_UNKNOWN);
    into->simulated |= from->simulated;
    into->of_benchmark |= from->of_benchmark;
    if (!into->sizes.tp)
        into->sizes = from->sizes;
    RS_EACH (const rs_membership, theirs, from->groups) {
        rs_membership *ours = rs_rank_join(into, theirs->id);
        FILL(ours, theirs, name, NULL);
        FILL(ours, theirs, label, NULL);
        if (!ours->members.count)
            ours->members = theirs->members;
    }
}

static void merge_steps(rs_facts *into, rs_facts *from, rs_parts better)
{
    /* Events are not in time order, so a damaged trace may have lost a step's first kernel. */
    bool can_fill = rs_facts_whole(from) & RS_PART_PREPARING;
    if (better & RS_PART_STEPS) {
        rs_steps worse = into->rank.steps;
        into->rank.steps = from->rank.steps;
        from->rank.steps = worse;
        can_fill = rs_facts_whole(into) & RS_PART_PREPARING;
    }
    RS_EACH (rs_step, step, into->rank.steps) {
        const rs_step *other = rs_rank_step(&from->rank, step->id);
        if (other && can_fill)
            FILL(step, other, preparing_ns, RS_UNKNOWN);
    }
}

void rs_facts_merge(rs_facts *into, rs_facts *from)
{
    rs_parts better = (from->rank.parts & ~into->rank.parts) | (rs_facts_whole(from) & ~rs_facts_whole(into));
    rs_rank_fill_identity(&into->rank, &from->rank);
    merge_steps(into, from, better);
    if (better & (RS_PART_RECEIVES | RS_PART_COMM_OPS))
        RS_MOVE(into->rank.comm_ops, from->rank.comm_ops);
    if (better & RS_PART_LINKS)
        RS_MOVE(into->rank.links, from->rank.links);
    if (better & RS_PART_OPERATORS)
        RS_MOVE(into->rank.operators, from->rank.operators);
    if (better & RS_PART_KERNELS) {
        rs_kernels_free(&into->rank.kernels);
        into->rank.kernels = from->rank.kernels;
        from->rank.kernels = (rs_kernels){0};
    }
    if (better & RS_PART_WAITS)
        RS_MOVE(into->rank.waits, from->rank.waits);
    if (better & RS_PART_TRANSITS)
        RS_MOVE(into->rank.transits, from->rank.transits);
    if (better & RS_PART_MATRIX)
        RS_MOVE(into->rank.matrix, from->rank.matrix);
    if (better & RS_PART_FLOWS)
        RS_MOVE(into->rank.sendings, from->rank.sendings);
    if (better & RS_PART_PORT)
        RS_MOVE(into->rank.port, from->rank.port);
    if (better & RS_PART_EXPERT_TIMES) {
        RS_MOVE(into->rank.expert_kernels, from->rank.expert_kernels);
        RS_MOVE(into->rank.layer_marks, from->rank.layer_marks);
    }
    into->rank.parts |= better;
    into->rank.damaged = (into->rank.damaged & ~better) | (from->rank.damaged & better);
    into->partial = (into->partial & ~better) | (from->partial & better);
}
