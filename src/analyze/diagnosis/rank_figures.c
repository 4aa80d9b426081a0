#include "analyze/diagnosis/rank_figures.h"

#include "analyze/diagnosis/rank_repairs.h"

static double *new_table(const rs_inquiry *inquiry)
{
    double *table = rs_alloc(rs_leg_count(inquiry), sizeof *table);
    for (size_t leg = 0; leg < rs_leg_count(inquiry); leg++)
        table[leg] = NAN;
    return table;
}

/* Where `base_ns` is not NULL, a leg's figure counts on top of it. */
static void find_outliers(const rs_inquiry *inquiry, rs_figures *figures, const double *base_ns,
                          double least_turn)
{
    enum { FEW_PEERS = 4 };
    double *ratios = new_table(inquiry);
    size_t most_peers = 0;
    RS_EACH (const rs_indexes, peers, inquiry->peer_sets)
        most_peers = peers->count > most_peers ? peers->count : most_peers;
    for (size_t leg = 0; leg < rs_leg_count(inquiry); leg++) {
        double base = base_ns ? base_ns[leg] : 0;
        if (base + figures->reference_ns[leg] > 0)
            ratios[leg] = (base + figures->own_ns[leg]) / (base + figures->reference_ns[leg]);
    }
    rs_outliers_free(&figures->outliers);
    figures->outliers = rs_find_outliers(&(rs_comparison){
        inquiry->chain->rank_count, inquiry->chain->step_count, ratios, inquiry->thresholds->outlier,
        inquiry->thresholds->few_peers, most_peers < FEW_PEERS, least_turn});
    free(ratios);
}

/* Gives each leg the low median of its peers that are not `left_out`, which may be NULL. */
static void refer_to_peers(const rs_inquiry *inquiry, rs_figures *figures, const bool *left_out)
{
    size_t steps = inquiry->chain->step_count;
    rs_samples values = {0};
    RS_EACH (const rs_indexes, peers, inquiry->peer_sets) {
        for (size_t step = 0; step < steps; step++) {
            values.count = 0;
            RS_EACH (const uint32_t, rank, *peers)
                if (!left_out || !left_out[*rank * steps + step])
                    rs_sample(&values, figures->own_ns[*rank * steps + step]);
            if (values.count < (left_out ? 1 : 2))
                continue;
            double reference_ns = left_out ? rs_median(&values) : rs_low_median(&values);
            RS_EACH (const uint32_t, rank, *peers)
                if (!left_out || !isnan(figures->reference_ns[*rank * steps + step]))
                    figures->reference_ns[*rank * steps + step] = reference_ns;
        }
    }
    RS_FREE(values);
}

/* Once the outliers are known, the rest give a fairer reference to repair them to. */
static void compare_with_peers(const rs_inquiry *inquiry, rs_figures *figures)
{
    refer_to_peers(inquiry, figures, NULL);
    find_outliers(inquiry, figures, NULL, 0);
    refer_to_peers(inquiry, figures, figures->outliers.stands_out);
}

static bool is_slow_throughout(const rs_inquiry *inquiry, const rs_outliers *outliers, const rs_group *group)
{
    for (int32_t i = 0; i < group->members.count; i++) {
        uint32_t member = rs_rank_index(inquiry->cluster, rs_rank_list_at(&group->members, i));
        if (member == RS_NONE || outliers->patterns[member] == RS_NORMAL)
            return false;
    }
    return group->members.count > 1;
}

/* Without shapes, longer inputs look like a slower device. They show by taking turns, or by slowing all ranks
 * that share them. With shapes, it is other data when only a few kernels are slower. */
static bool looks_like_load(const rs_inquiry *inquiry, const rs_rank_figures *f, size_t rank)
{
    const double least_share[] = {0.7, 0.5};
    size_t steps = inquiry->chain->step_count;
    const rs_outliers *outliers = &f->speed.outliers;
    double share = 0, count = 0;
    bool has_shapes = false, shared = false;
    for (size_t leg = rank * steps; leg < (rank + 1) * steps; leg++) {
        has_shapes |= f->paces[leg].has_shapes;
        share += outliers->slow[leg] ? f->paces[leg].slower_share : 0;
        count += outliers->slow[leg];
    }
    RS_EACH (const rs_membership, membership, inquiry->cluster->ranks.at[rank].groups) {
        const rs_group *group = &inquiry->cluster->groups.at[membership->group];
        shared |= count != 0 && (rs_group_is(group, "pp") || rs_group_is(group, "tp")) &&
                  is_slow_throughout(inquiry, outliers, group);
    }
    return (!has_shapes && (shared || (outliers->rotates && outliers->patterns[rank] != RS_PERSISTENT))) ||
           share < least_share[has_shapes] * count;
}

/* When most devices are slow, they are the median. The fastest quarter then shows what all could do, if most
 * are far behind it. */
static void refer_to_the_fastest(const rs_inquiry *inquiry, rs_figures *speed)
{
    enum { FEWEST_RANKS = 4 };
    size_t steps = inquiry->chain->step_count, behind = 0;
    rs_samples speeds = {0};
    for (size_t rank = 0; rank < inquiry->chain->rank_count; rank++)
        rs_sample(&speeds, rs_mean_step(inquiry, inquiry->speeds + rank * steps, NULL));
    size_t count = speeds.count;
    rs_low_median(&speeds);
    speeds.count = (count + 1) / 2;
    rs_low_median(&speeds);
    speeds.count = (speeds.count + 1) / 2;
    double fast = rs_median(&speeds), limit = fast * (1 + inquiry->thresholds->few_peers);

    for (size_t rank = 0; rank < inquiry->chain->rank_count; rank++)
        behind += rs_mean_step(inquiry, inquiry->speeds + rank * steps, NULL) >= limit;
    speed->is_majority = !speed->outliers.rotates && count >= FEWEST_RANKS && behind * 2 > count;
    for (size_t leg = 0; speed->is_majority && leg < rs_leg_count(inquiry); leg++) {
        if (!(rs_mean_step(inquiry, inquiry->speeds + leg / steps * steps, NULL) >= (fast + limit) / 2))
            continue;
        speed->outliers.patterns[leg / steps] = RS_PERSISTENT;
        speed->outliers.slow[leg] = !isnan(inquiry->speeds[leg]);
        speed->reference_ns[leg] *= fast;
    }
    RS_FREE(speeds);
}

static void compare_speeds(rs_inquiry *inquiry, rs_rank_figures *f)
{
    size_t steps = inquiry->chain->step_count;
    for (size_t leg = 0; leg < rs_leg_count(inquiry); leg++) {
        inquiry->speeds[leg] = f->paces[leg].own_ns / f->paces[leg].reference_ns;
        f->speed.own_ns[leg] = inquiry->chain->legs[leg].busy_ns;
        f->speed.reference_ns[leg] = f->speed.own_ns[leg] / inquiry->speeds[leg];
    }
    /* Devices scatter from step to step by themselves. */
    find_outliers(inquiry, &f->speed, NULL, inquiry->thresholds->few_peers);
    bool *is_load = rs_alloc(inquiry->chain->rank_count, sizeof *is_load);
    for (size_t rank = 0; rank < inquiry->chain->rank_count; rank++)
        is_load[rank] = looks_like_load(inquiry, f, rank);
    for (size_t leg = 0; leg < rs_leg_count(inquiry); leg++) {
        if (is_load[leg / steps]) {
            inquiry->speeds[leg] = NAN;
            f->speed.outliers.slow[leg] = false;
            f->speed.outliers.patterns[leg / steps] = RS_NORMAL;
        }
    }
    refer_to_the_fastest(inquiry, &f->speed);
    f->speed.outliers.rotates = false;
    free(is_load);
}

static bool is_on_one_host(const rs_inquiry *inquiry, const rs_indexes *peers)
{
    RS_EACH (const uint32_t, rank, *peers)
        if (inquiry->host[*rank] != inquiry->host[peers->at[0]])
            return false;
    return true;
}

bool *rs_slow_hosts(const rs_inquiry *inquiry, const rs_figures *figures)
{
    /* Beside a rank that loses far more, one that is just an outlier has a cause of its own. */
    const double comparable = 0.15;
    size_t count = inquiry->chain->rank_count, steps = inquiry->chain->step_count;
    double *excess_ns = rs_alloc(count, sizeof *excess_ns), *worst_ns = rs_alloc(count, sizeof *worst_ns);
    for (size_t leg = 0; leg < rs_leg_count(inquiry); leg++)
        if (figures->outliers.slow[leg])
            excess_ns[leg / steps] += fmax(figures->own_ns[leg] - figures->reference_ns[leg], 0);
    for (size_t rank = 0; rank < count; rank++)
        worst_ns[inquiry->host[rank]] = fmax(worst_ns[inquiry->host[rank]], excess_ns[rank]);
    size_t(*tally)[2] = rs_alloc(count, sizeof *tally);
    bool *slow = rs_alloc(count, sizeof *slow);
    for (size_t rank = 0; rank < count; rank++) {
        uint32_t host = inquiry->host[rank];
        tally[host][figures->outliers.patterns[rank] != RS_NORMAL &&
                    excess_ns[rank] >= comparable * worst_ns[host]]++;
    }
    for (size_t host = 0; host < count; host++)
        slow[host] = tally[host][1] > 1 && tally[host][1] >= tally[host][0];
    free(excess_ns);
    free(worst_ns);
    free(tally);
    return slow;
}

/* A process catches up while its device waits for a slower one, so some ranks of a slow host idle only a
 * little. */
static void add_host_mates(const rs_inquiry *inquiry, rs_figures *idle)
{
    const double clearly_more = 1.5;
    size_t steps = inquiry->chain->step_count;
    bool *slow_host = rs_slow_hosts(inquiry, idle);
    bool *slow_step = rs_alloc(rs_leg_count(inquiry), sizeof *slow_step); /* a table by host */
    for (size_t leg = 0; leg < rs_leg_count(inquiry); leg++)
        slow_step[inquiry->host[leg / steps] * steps + leg % steps] |= idle->outliers.slow[leg];
    for (size_t rank = 0; rank < inquiry->chain->rank_count && !idle->outliers.rotates; rank++) {
        const bool *steps_hit = slow_step + inquiry->host[rank] * steps;
        if (!slow_host[inquiry->host[rank]] ||
            !(rs_mean_step(inquiry, idle->own_ns + rank * steps, steps_hit) >
              clearly_more * rs_mean_step(inquiry, idle->reference_ns + rank * steps, steps_hit)))
            continue;
        for (size_t step = 0, leg = rank * steps; step < steps; step++, leg++)
            idle->outliers.stands_out[leg] |= idle->outliers.slow[leg] |=
                steps_hit[step] && idle->own_ns[leg] > idle->reference_ns[leg];
    }
    free(slow_host);
    free(slow_step);
}

/* A stage that has one host to itself would hide that host's slowness, so other stages must be its measure.
 */
static void refer_across_stages(const rs_inquiry *inquiry, rs_figures *idle, const double *base_ns)
{
    size_t steps = inquiry->chain->step_count;
    rs_samples values = {0};
    for (size_t step = 0; inquiry->peer_sets.count > 1 && step < steps; step++) {
        values.count = 0;
        for (size_t leg = step; leg < rs_leg_count(inquiry); leg += steps)
            rs_sample(&values, idle->own_ns[leg]);
        double usual_ns = rs_low_median(&values);
        RS_EACH (const rs_indexes, peers, inquiry->peer_sets) {
            size_t first = peers->at[0] * steps + step;
            bool has_host_alone = peers->count == 1 || inquiry->host[inquiry->chain->rank_count - 1] > 0;
            if (!has_host_alone || !is_on_one_host(inquiry, peers) ||
                idle->reference_ns[first] - usual_ns <
                    inquiry->thresholds->outlier * (base_ns[first] + usual_ns))
                continue;
            RS_EACH (const uint32_t, rank, *peers)
                idle->reference_ns[*rank * steps + step] = usual_ns;
        }
    }
    RS_FREE(values);
}

static void compare_idle(const rs_inquiry *inquiry, rs_rank_figures *f)
{
    double *base_ns = new_table(inquiry);
    for (size_t leg = 0; leg < rs_leg_count(inquiry); leg++)
        base_ns[leg] = isnan(f->work.reference_ns[leg]) ? f->work.own_ns[leg] : f->work.reference_ns[leg];
    refer_to_peers(inquiry, &f->idle, NULL);
    refer_across_stages(inquiry, &f->idle, base_ns);
    find_outliers(inquiry, &f->idle, base_ns, 0);
    add_host_mates(inquiry, &f->idle);
    refer_to_peers(inquiry, &f->idle, f->idle.outliers.stands_out);
    free(base_ns);
}

static void mark_abnormal(rs_inquiry *inquiry, const rs_outliers *outliers)
{
    for (size_t leg = 0; leg < rs_leg_count(inquiry); leg++)
        inquiry->abnormal[leg] |= outliers->slow[leg] || (outliers->rotates && outliers->stands_out[leg]);
}

void rs_compare_speeds(rs_inquiry *inquiry, rs_rank_figures *f)
{
    rs_figures *const all[] = {&f->speed, &f->work, &f->idle, &f->own};
    *f = (rs_rank_figures){.paces = rs_measure_paces(inquiry)};
    for (size_t i = 0; i < RS_COUNT(all); i++)
        *all[i] = (rs_figures){new_table(inquiry), new_table(inquiry), {0}, false};
    compare_speeds(inquiry, f);
    mark_abnormal(inquiry, &f->speed.outliers);
}

void rs_compare_work_and_idle(rs_inquiry *inquiry, rs_rank_figures *f)
{
    const rs_chain *chain = inquiry->chain;
    for (size_t i = 0; i < rs_leg_count(inquiry); i++) {
        const rs_leg *leg = &chain->legs[i];
        if (!rs_is_comparable(inquiry, i))
            continue;
        f->work.own_ns[i] = rs_at_usual_speed(inquiry, i, leg->busy_ns) - inquiry->routed_ns[i];
        f->idle.own_ns[i] = leg->idle_ns;
        if (isnan(leg->busy_ns))
            f->own.own_ns[i] = rs_leg_total(leg, chain->busy_ns.at) + rs_leg_total(leg, chain->idle_ns.at);
        else
            f->own.own_ns[i] = leg->busy_ns + leg->idle_ns;
    }
    compare_with_peers(inquiry, &f->work);
    compare_idle(inquiry, f);
    refer_to_peers(inquiry, &f->own, NULL);
    for (size_t i = 0; i < rs_leg_count(inquiry); i++)
        f->own.own_ns[i] = isnan(chain->legs[i].busy_ns) ? f->own.own_ns[i] : NAN;
    find_outliers(inquiry, &f->own, NULL, inquiry->thresholds->few_peers);
    mark_abnormal(inquiry, &f->work.outliers);
    mark_abnormal(inquiry, &f->idle.outliers);
    mark_abnormal(inquiry, &f->own.outliers);
}

void rs_rank_figures_free(rs_rank_figures *f)
{
    rs_figures *const all[] = {&f->speed, &f->work, &f->idle, &f->own};
    for (size_t i = 0; i < RS_COUNT(all); i++) {
        free(all[i]->own_ns);
        free(all[i]->reference_ns);
        rs_outliers_free(&all[i]->outliers);
    }
    free(f->paces);
}
