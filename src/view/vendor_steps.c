#include "view/vendor_steps.h"

#include "base/sort.h"

/* The vendor's bubble is the time in plain receives. Batched ones do not count. */
static int64_t bubble_ns(const rs_rank *rank, const rs_step *step, const rs_comm_op **next)
{
    if (rs_known(step->recorded_bubble_ns))
        return step->recorded_bubble_ns;
    if (!(rank->parts & RS_PART_RECEIVES) || step->lacks_receives)
        return RS_UNKNOWN;
    int64_t sum = 0;
    for (; *next && *next < rank->comm_ops.at + rank->comm_ops.count && (*next)->step <= step->id; ++*next) {
        const rs_comm_op *op = *next;
        if (op->step == step->id && op->kind == RS_COMM_UNTOLD)
            sum = RS_UNKNOWN;
        else if (op->step == step->id && op->kind == RS_COMM_RECEIVE)
            sum = rs_add(sum, op->end_ns - op->start_ns);
    }
    return sum;
}

static rs_vendor_step row_of(const rs_rank *rank, const rs_step *step, int64_t bubble)
{
    int64_t rest = rs_subtract(step->not_overlapped_ns, bubble);
    return (rs_vendor_step){
        .step = step->id,
        .rank = rank->id,
        .ns = {[RS_VENDOR_COMPUTING] = step->computing_ns,
               [RS_VENDOR_NOT_OVERLAPPED] = step->not_overlapped_ns,
               [RS_VENDOR_OVERLAPPED] = step->overlapped_ns,
               [RS_VENDOR_COMMUNICATION] = rs_add(step->not_overlapped_ns, step->overlapped_ns),
               [RS_VENDOR_FREE] = step->free_ns,
               [RS_VENDOR_STAGE] = rs_subtract(step->span_ns, bubble),
               [RS_VENDOR_BUBBLE] = bubble,
               [RS_VENDOR_WITHOUT_RECEIVES] = rs_known(rest) ? rs_max(rest, 0) : RS_UNKNOWN,
               [RS_VENDOR_PREPARING] = step->preparing_ns}};
}

static void add_rank(rs_vendor_steps *table, const rs_rank *rank, const rs_layout *layout)
{
    const rs_comm_op *next = rank->comm_ops.at;
    RS_EACH (const rs_step, step, rank->steps) {
        if (!rs_known(step->computing_ns) && !rs_known(step->not_overlapped_ns) && !rs_known(step->free_ns))
            continue;
        rs_vendor_step row = row_of(rank, step, bubble_ns(rank, step, &next));
        if (layout)
            row.place = rs_layout_coordinates(layout, rank->id);
        RS_PUSH(table->rows, row);
    }
}

static bool records_stages(const rs_cluster *cluster)
{
    bool any = cluster->recorded_stages;
    RS_EACH (const rs_group, group, cluster->groups)
        any |= rs_group_recorded_kind(group) && rs_group_is(group, "pp");
    return any;
}

static void list_stages(rs_vendor_steps *table, const rs_cluster *cluster, const rs_layout *layout)
{
    const rs_cut *pipeline =
        layout && layout->cuts[RS_ROLE_PP].size == cluster->stage_count ? &layout->cuts[RS_ROLE_PP] : NULL;
    for (int32_t stage = 0; stage < cluster->stage_count; stage++)
        RS_PUSH(table->stages, (rs_ranks){0});
    for (int32_t id = 0; id <= RS_LAST(cluster->ranks)->id || (pipeline && id < layout->world_size); id++) {
        const rs_rank *rank = rs_cluster_rank(cluster, id);
        int32_t stage = rank ? rank->stage : pipeline ? rs_cut_position(pipeline, id) : RS_NO_RANK;
        if (stage != RS_NO_RANK && stage < cluster->stage_count)
            RS_PUSH(table->stages.at[stage], id);
    }
}

static int by_step_and_stage(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_vendor_step *x = a, *y = b;
    return x->step != y->step ? RS_ORDER(x->step, y->step) : RS_ORDER(x->stage, y->stage);
}

static void add_stages(rs_vendor_steps *table, const rs_cluster *cluster)
{
    RS_VEC(rs_vendor_step) members = {0};
    RS_EACH (const rs_vendor_step, row, table->rows) {
        int32_t stage = rs_cluster_rank(cluster, row->rank)->stage;
        if (stage == RS_NO_RANK || stage >= cluster->stage_count)
            continue;
        RS_PUSH(members, *row);
        RS_LAST(members)->rank = RS_NO_RANK;
        RS_LAST(members)->stage = &table->stages.at[stage];
    }
    RS_SORT(members, by_step_and_stage, NULL);
    RS_EACH (const rs_vendor_step, member, members) {
        if (member == members.at || by_step_and_stage(member - 1, member, NULL))
            RS_PUSH(table->rows, *member);
        int64_t *most = RS_LAST(table->rows)->ns;
        for (int i = 0; i < RS_VENDOR_FIGURES; i++)
            most[i] =
                rs_known(most[i]) && rs_known(member->ns[i]) ? rs_max(most[i], member->ns[i]) : RS_UNKNOWN;
    }
    RS_FREE(members);
}

static void settle_sizes(rs_vendor_steps *table, const rs_cluster *cluster, const rs_strategy *given)
{
    table->sizes = given ? (rs_sizes){given->tp, given->pp, given->dp, given->cp, given->ep} : cluster->sizes;
    table->world_size = given ? rs_strategy_world_size(given) : cluster->world_size;
    table->sequence_parallel = -1;
    RS_EACH (const rs_rank, rank, cluster->ranks)
        if (table->sequence_parallel < 0)
            table->sequence_parallel = rank->sequence_parallel;
}

void rs_view_vendor_steps(const rs_question *question, rs_vendor_steps *table)
{
    const rs_cluster *cluster = question->cluster;
    const rs_settled_strategy *settled = &cluster->strategy;
    const rs_strategy *strategy = settled->candidates.count && !settled->sizes_are_inferred
                                      ? &settled->candidates.at[0].strategy
                                      : NULL;
    rs_layout whole = strategy ? rs_layout_of(strategy) : (rs_layout){0};
    const rs_layout *layout = RS_LAST(cluster->ranks)->id < whole.world_size ? &whole : NULL;
    bool is_given = settled->source == RS_STRATEGY_USER || settled->source == RS_STRATEGY_SAVED;

    *table = (rs_vendor_steps){.has_places = layout};
    settle_sizes(table, cluster, is_given ? strategy : NULL);
    RS_EACH (const rs_rank, rank, cluster->ranks)
        if (rs_selects_rank(&question->selection, rank->id))
            add_rank(table, rank, layout);
    if (cluster->stage_count > 1 && (layout || records_stages(cluster))) {
        list_stages(table, cluster, layout);
        add_stages(table, cluster);
    }
}

void rs_vendor_steps_free(rs_vendor_steps *table)
{
    RS_EACH (rs_ranks, stage, table->stages)
        RS_FREE(*stage);
    RS_FREE(table->stages);
    RS_FREE(table->rows);
}
