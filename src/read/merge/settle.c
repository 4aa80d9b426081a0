#include "read/merge/settle.h"

#include "base/sort.h"

/* Three digits name a group when just one of the rank's known groups ends in them. */
static uint64_t join_group(rs_rank *rank, uint64_t id)
{
    const rs_membership *match = NULL;
    size_t matches = 0;
    RS_EACH (const rs_membership, group, rank->groups) {
        if (group->id == id)
            return id;
        if (group->id % RS_SHORT_IDS == id) {
            match = group;
            matches++;
        }
    }
    if (matches == 1)
        return match->id;
    if (id != RS_NO_GROUP)
        rs_rank_join(rank, id);
    return id;
}

static void add_unknown_step(rs_rank *rank, int64_t id)
{
    if (rs_rank_step(rank, id))
        return;
    RS_PUSH(rank->steps, rs_step_unknown(id));
    RS_SORT_BY_KEY(rank->steps);
}

/* One source may mark steps where another does not. With one step, it is clear where the rest belongs.
 * False when it is not. */
static bool settle_step(rs_rank *rank, int64_t *step)
{
    if (!(rank->parts & RS_PART_STEPS))
        add_unknown_step(rank, *step);
    if (rank->steps.count == 1 && (*step == RS_NO_STEP || rank->steps.at[0].id == RS_NO_STEP))
        *step = rank->steps.at[0].id;
    return *step != RS_NO_STEP || rs_rank_step(rank, RS_NO_STEP);
}

static int by_step_and_start(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_comm_op *x = a, *y = b;
    return x->step != y->step ? RS_ORDER(x->step, y->step) : RS_ORDER(x->start_ns, y->start_ns);
}

/* Some of a step's receives must not pass for all of them. */
static void mark_uncovered_steps(rs_rank *rank)
{
    RS_EACH (rs_step, step, rank->steps)
        step->lacks_receives = true;
    RS_EACH (const rs_comm_op, op, rank->comm_ops) {
        rs_step *step = rs_rank_step(rank, op->step);
        if (step && !(rank->damaged & RS_PART_RECEIVES))
            step->lacks_receives = false;
    }
}

/* The profiler lists no operation for such a kernel, so nothing would tie its ranks together. */
static void list_fused_exchanges(rs_rank *rank)
{
    RS_EACH (const rs_expert_kernel, kernel, rank->kernels.exchanges) {
        rs_comm_op op = rs_comm_op_unknown(RS_COMM_ALL_TO_ALL);
        op.start_ns = kernel->start_ns;
        op.end_ns = kernel->end_ns;
        op.step = kernel->step;
        RS_PUSH(rank->comm_ops, op);
    }
    RS_FREE(rank->kernels.exchanges);
}

static void add_rank(rs_facts *facts, rs_capture_result *result)
{
    rs_rank *rank = &facts->rank;
    bool all_placed = true;
    list_fused_exchanges(rank);
    RS_EACH (rs_comm_op, op, rank->comm_ops) {
        op->group_id = join_group(rank, op->group_id);
        all_placed &= settle_step(rank, &op->step);
    }
    RS_EACH (rs_link, link, rank->links) {
        link->group_id = join_group(rank, link->group_id);
        settle_step(rank, &link->step);
    }
    RS_EACH (rs_transit, transit, rank->transits) {
        if (!transit->name.stem)
            continue;
        transit->group_id = join_group(rank, transit->group_id);
        settle_step(rank, &transit->step);
    }
    RS_EACH (rs_matrix_cell, cell, rank->matrix) {
        cell->link.group_id = join_group(rank, cell->link.group_id);
        settle_step(rank, &cell->link.step);
    }
    RS_EACH (rs_operator, detail, rank->operators)
        settle_step(rank, &detail->step);
    RS_EACH (rs_step_work, work, rank->kernels.steps)
        settle_step(rank, &work->step);
    RS_EACH (rs_kernel_total, total, rank->kernels.totals)
        settle_step(rank, &total->step);
    RS_EACH (rs_expert_kernel, kernel, rank->expert_kernels)
        if (kernel->step == RS_NO_STEP)
            settle_step(rank, &kernel->step);
    RS_SORT(rank->comm_ops, by_step_and_start, NULL);
    if (!all_placed)
        rank->parts &= ~(rs_parts)RS_PART_RECEIVES;
    if (facts->partial & RS_PART_RECEIVES && !(facts->partial & RS_PART_STEPS))
        mark_uncovered_steps(rank);
    if (!rank->steps.count && rank->parts & RS_DATA_PARTS)
        add_unknown_step(rank, RS_NO_STEP);
    RS_PUSH(result->ranks, *rank);
    *rank = rs_rank_unknown();
}

static void settle_cluster(rs_fact_sheet *best, rs_facts *common, rs_capture_result *result)
{
    RS_EACH (rs_facts *, entry, best->all) {
        rs_rank *rank = &(*entry)->rank;
        if (*entry == common || !(rank->steps.count || rank->comm_ops.count || rank->links.count))
            continue;
        rank->id = (*entry)->key;
        rank->sizes = common->rank.sizes;
        rank->world_size = common->rank.world_size;
        rank->sequence_parallel = common->rank.sequence_parallel;
        rank->parts |= common->rank.parts;
        add_rank(*entry, result);
    }
}

static int64_t busy_ns(const rs_facts *facts)
{
    int64_t busy = 0;
    RS_EACH (const rs_step, step, facts->rank.steps)
        busy = rs_add(busy, rs_add(step->computing_ns, step->not_overlapped_ns));
    return busy;
}

static bool is_active_device(const rs_facts *facts)
{
    return facts->key != RS_NO_RANK && facts->rank.parts & RS_DATA_PARTS;
}

/* What was said without a device goes to `chosen`; the rank that the capture names comes before its own. */
static void add_device(rs_facts *common, rs_facts *chosen, rs_capture_result *result)
{
    if (chosen) {
        chosen->rank.device = chosen->key;
        rs_facts_merge(common, chosen);
    }
    add_rank(common, result);
}

static void settle_devices(const rs_capture *capture, rs_fact_sheet *best, rs_facts *common,
                           rs_capture_result *result)
{
    size_t active = 0, numbered = 0;
    rs_facts *busiest = NULL, *any = NULL;
    RS_EACH (rs_facts *, entry, best->all) {
        any = *entry != common ? *entry : any;
        if (!is_active_device(*entry))
            continue;
        active++;
        numbered += (*entry)->rank.id != RS_NO_RANK && (*entry)->rank.id != common->rank.id;
        busiest = !busiest || busy_ns(*entry) > busy_ns(busiest) ? *entry : busiest;
    }
    if (active < 2) {
        add_device(common, busiest ? busiest : best->all.count == 2 ? any : NULL, result);
    } else if (busiest && common->rank.id != RS_NO_RANK && numbered + 1 < active) {
        rs_warn(&result->log, capture->path,
                "rank %d ran on %zu devices, and only the busiest, device %d, is shown; profile one process "
                "per device to see all",
                common->rank.id, active, busiest->key);
        add_device(common, busiest, result);
    } else {
        RS_EACH (rs_facts *, entry, best->all) {
            if (!is_active_device(*entry))
                continue;
            (*entry)->rank.device = (*entry)->key;
            rs_rank_fill_identity(&(*entry)->rank, &common->rank);
            add_rank(*entry, result);
        }
    }
}

void rs_settle_capture(const rs_capture *capture, rs_fact_sheet *best, bool skipped,
                       rs_capture_result *result)
{
    rs_facts *common = rs_sheet_facts(best, RS_NO_RANK);
    rs_parts parts = 0;
    RS_EACH (rs_facts *, entry, best->all)
        parts |= (*entry)->rank.parts;
    if (capture->scope == RS_SCOPE_CLUSTER)
        settle_cluster(best, common, result);
    else if (skipped || parts & RS_DATA_PARTS)
        settle_devices(capture, best, common, result);
    if (!result->ranks.count && !result->log.warnings.count)
        rs_warn(&result->log, capture->path,
                "its files hold no steps, kernels or communication, so it is left out; check that the device "
                "was profiled");
}
