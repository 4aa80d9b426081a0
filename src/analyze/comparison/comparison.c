#include "analyze/comparison/runs.h"

#include "base/names.h"
#include "base/sort.h"

static double longest_span(const rs_cluster *cluster, int64_t id)
{
    double longest_ns = NAN;
    RS_EACH (const rs_rank, rank, cluster->ranks) {
        const rs_step *figures = rs_rank_step(rank, id);
        if (figures && !figures->empty)
            longest_ns = fmax(longest_ns, rs_real(figures->span_ns));
    }
    return longest_ns;
}

static bool has_work(const rs_cluster *cluster, int64_t id)
{
    RS_EACH (const rs_rank, rank, cluster->ranks) {
        const rs_step *figures = rs_rank_step(rank, id);
        if (figures && !figures->empty)
            return true;
    }
    return false;
}

static rs_compared run_of(const rs_chain *chain, const rs_selection *selection)
{
    rs_compared run = {.chain = chain,
                       .matching = chain->matching,
                       .cluster = chain->matching->cluster,
                       .steps_ns = rs_measured_steps(chain)};
    for (size_t step = 0; step < chain->step_count; step++) {
        int64_t id = run.cluster->step_ids.at[step];
        double *step_ns = &run.steps_ns[step];
        *step_ns = isnan(*step_ns) ? longest_span(run.cluster, id) : *step_ns;
        *step_ns =
            rs_selects_step(selection, id) && has_work(run.cluster, id) && *step_ns > 0 ? *step_ns : NAN;
    }
    run.step = rs_series_of(run.steps_ns, chain->step_count);
    return run;
}

static const rs_strategy *settled_strategy(const rs_cluster *cluster)
{
    return cluster->strategy.candidates.count == 1 ? &cluster->strategy.candidates.at->strategy : NULL;
}

static int32_t world_size(const rs_cluster *cluster)
{
    return cluster->world_size ? cluster->world_size : RS_LAST(cluster->ranks)->id + 1;
}

/* An inferred strategy can be another reading of the same groups. */
static bool differ_in_strategy(const rs_compared *runs)
{
    const rs_cluster *a = runs[RS_BASELINE].cluster, *b = runs[RS_NEW].cluster;
    const rs_strategy *first = settled_strategy(a), *second = settled_strategy(b);
    if (!first || !second)
        return world_size(a) != world_size(b);
    if (first->tp == second->tp && first->pp == second->pp &&
        first->cp * first->dp == second->cp * second->dp)
        return false;
    return (a->strategy.source != RS_STRATEGY_INFERRED && b->strategy.source != RS_STRATEGY_INFERRED) ||
           !rs_have_same_groups(runs);
}

static bool have_same_layout(const rs_compared *runs)
{
    const rs_cluster *a = runs[RS_BASELINE].cluster, *b = runs[RS_NEW].cluster;
    size_t shared = 0;
    RS_EACH (const rs_rank, rank, a->ranks) {
        const rs_rank *twin = rs_cluster_rank(b, rank->id);
        if (twin && a->stage_count && b->stage_count && rank->stage != RS_NO_RANK &&
            twin->stage != RS_NO_RANK && rank->stage != twin->stage)
            return false;
        shared += twin != NULL;
    }
    return shared && !differ_in_strategy(runs);
}

/* Returns how much of the computing's change they make. */
static double add_mean_operators(rs_run_changes *changes, double least_ns)
{
    rs_arena scratch = {0};
    rs_names names = {.arena = &scratch};
    RS_VEC(rs_cause) by_name = {0};
    rs_both all = {0};
    RS_EACH (const rs_operator_change, row, changes->operators) {
        uint32_t index = rs_names_add(&names, rs_str_of(row->name));
        if (index == by_name.count)
            RS_PUSH(by_name, (rs_cause){.part = RS_SPENT_COMPUTING, .stage = RS_NO_RANK, .name = row->name});
        for (rs_side side = 0; side < RS_SIDE_COUNT; side++) {
            double time_ns = isnan(row->time.ns[side]) ? 0 : row->time.ns[side];
            // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each name has its cause by now
            by_name.at[index].own.ns[side] += time_ns;
            all.ns[side] += time_ns;
        }
    }
    /* Kernels on two streams overlap, and so add up to more than the computing. */
    const rs_both *computing = &changes->mean_rank.spent[RS_SPENT_COMPUTING];
    double share =
        (computing->ns[RS_BASELINE] + computing->ns[RS_NEW]) / (all.ns[RS_BASELINE] + all.ns[RS_NEW]);
    double named_ns = 0;
    RS_EACH (rs_cause, cause, by_name) {
        cause->ns = share * rs_difference(cause->own);
        if (fabs(cause->ns) > least_ns) {
            cause->shapes = rs_shapes_to_blame(changes, cause->name);
            named_ns += cause->ns;
            RS_PUSH(changes->causes, *cause);
        }
    }
    RS_FREE(by_name);
    rs_names_free(&names);
    rs_arena_free(&scratch);
    return named_ns;
}

/* The kind of group that changed most in the direction of this cause, or NULL. */
static const char *leading_kind(const rs_run_changes *changes, const rs_cause *cause)
{
    const char *kind = NULL;
    double most = 0;
    RS_EACH (const rs_group_row, row, changes->group_kinds) {
        rs_both own = cause->part == RS_SPENT_WAITING    ? row->waiting
                      : cause->part == RS_SPENT_TRANSFER ? row->transfer
                                                         : row->time;
        if (rs_gross_difference(own) * cause->ns > most) {
            most = rs_gross_difference(own) * cause->ns;
            kind = row->kind;
        }
    }
    return most > cause->ns * cause->ns / 2 ? kind : NULL;
}

static void find_causes_by_mean_rank(rs_run_changes *changes, double least_ns)
{
    const rs_both *spent = changes->mean_rank.spent;
    double named_ns = changes->same_operators ? add_mean_operators(changes, least_ns) : 0;
    bool is_split = rs_tells_waiting(changes);
    for (rs_spent part = 0; part < RS_SPENT_COUNT; part++) {
        rs_cause cause = {
            .part = part, .ns = rs_difference(spent[part]), .own = spent[part], .stage = RS_NO_RANK};
        if (part == RS_SPENT_COMPUTING && named_ns != 0) {
            cause.ns -= named_ns;
            cause.own = (rs_both){{NAN, NAN}};
        }
        if (part != RS_SPENT_COMPUTING && part != RS_SPENT_IDLE)
            cause.groups = leading_kind(changes, &cause);
        if (!isnan(cause.ns) && !(is_split && part == RS_SPENT_COMMUNICATION))
            RS_PUSH(changes->causes, cause);
    }
}

static int by_size(const void *a, const void *b, const void *context)
{
    double sign = *(const double *)context;
    return RS_ORDER(sign * ((const rs_cause *)b)->ns, sign * ((const rs_cause *)a)->ns);
}

/* All causes count in the parts, but only those that stand out are named. */
static void sum_and_rank(rs_run_changes *changes, double least_ns)
{
    size_t kept = 0;
    double *caused_ns = changes->caused_ns;
    RS_EACH (const rs_cause, cause, changes->causes) {
        caused_ns[cause->part] = (isnan(caused_ns[cause->part]) ? 0 : caused_ns[cause->part]) + cause->ns;
        if (fabs(cause->ns) > least_ns)
            changes->causes.at[kept++] = *cause;
    }
    changes->causes.count = kept;
    if (rs_tells_waiting(changes)) {
        caused_ns[RS_SPENT_COMMUNICATION] = caused_ns[RS_SPENT_WAITING] + caused_ns[RS_SPENT_TRANSFER];
    } else if (changes->replayed) {
        caused_ns[RS_SPENT_COMMUNICATION] += caused_ns[RS_SPENT_WAITING];
        caused_ns[RS_SPENT_WAITING] = NAN;
    }
    double sign = rs_difference(changes->step) < 0 ? -1 : 1;
    RS_SORT(changes->causes, by_size, &sign);
}

static void find_causes(const rs_compared *runs, rs_arena *arena, rs_run_changes *changes)
{
    /* One wild step widens the noise so far that it would hide its own cause. */
    const double least_share = 0.003, most_share = 0.02;
    double step_ns = changes->step.ns[RS_BASELINE];
    double least_ns = rs_clamp(changes->noise_ns, least_share * step_ns, most_share * step_ns);
    changes->replayed = changes->same_layout && rs_find_causes_by_replay(runs, arena, changes);
    if (!changes->replayed)
        find_causes_by_mean_rank(changes, least_ns);
    sum_and_rank(changes, least_ns);
}

void rs_compare_runs(const rs_chain *const chains[RS_SIDE_COUNT],
                     const rs_selection *const selections[RS_SIDE_COUNT], rs_arena *arena,
                     rs_run_changes *changes)
{
    rs_compared runs[RS_SIDE_COUNT];
    *changes = (rs_run_changes){0};
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++) {
        runs[side] = run_of(chains[side], selections[side]);
        changes->step.ns[side] = rs_series_mean(runs[side].step);
        changes->step_counts[side] = (size_t)runs[side].step.count;
    }
    changes->noise_ns = rs_series_noise(runs[RS_BASELINE].step, runs[RS_NEW].step);
    changes->same_layout = have_same_layout(runs);
    for (rs_side side = 0; changes->same_layout && side < RS_SIDE_COUNT; side++) {
        runs[side].twins = runs[!side].cluster;
        runs[side].overlooks_ranks = runs[!side].matching->lacks_ranks && !runs[side].matching->lacks_ranks &&
                                     runs[side].chain->rank_count <= runs[!side].chain->rank_count;
    }
    for (int part = 0; part < RS_SPENT_COUNT; part++)
        changes->caused_ns[part] = NAN;
    rs_compare_times(runs, changes);
    rs_compare_groups(runs, arena, changes);
    rs_compare_operators(runs, changes);
    if (!isnan(rs_difference(changes->step)))
        find_causes(runs, arena, changes);
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++)
        free(runs[side].steps_ns);
}

void rs_run_changes_free(rs_run_changes *changes)
{
    RS_FREE(changes->causes);
    RS_FREE(changes->ranks);
    RS_FREE(changes->stages);
    RS_FREE(changes->groups);
    RS_FREE(changes->group_kinds);
    RS_FREE(changes->operators);
}
