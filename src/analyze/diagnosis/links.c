#include "analyze/diagnosis/links.h"

void rs_tally(rs_tallies *tallies, size_t unit, size_t step, double own_ns, double usual_ns)
{
    while (tallies->own_ns.count < (unit + 1) * tallies->step_count) {
        RS_PUSH(tallies->own_ns, 0);
        RS_PUSH(tallies->usual_ns, 0);
    }
    tallies->own_ns.at[unit * tallies->step_count + step] += own_ns;
    tallies->usual_ns.at[unit * tallies->step_count + step] += usual_ns;
}

rs_outliers rs_tallies_outliers(const rs_inquiry *inquiry, const rs_tallies *tallies)
{
    const double few_factor = 1.5;
    double *ratios = rs_alloc(tallies->own_ns.count, sizeof *ratios), least = inquiry->thresholds->link;
    for (size_t i = 0; i < tallies->own_ns.count; i++)
        ratios[i] = tallies->usual_ns.at[i] > 0 ? tallies->own_ns.at[i] / tallies->usual_ns.at[i] : NAN;
    size_t units = tallies->own_ns.count / tallies->step_count;
    rs_outliers found = rs_find_outliers(
        &(rs_comparison){units, tallies->step_count, ratios, least, few_factor * least, true, 0});
    /* Slowness that wanders from link to link is congestion, and no link's fault. */
    for (size_t unit = 0; found.rotates && unit < units; unit++)
        found.patterns[unit] = found.patterns[unit] == RS_PERSISTENT ? RS_PERSISTENT : RS_NORMAL;
    free(ratios);
    return found;
}

rs_evidence rs_charge_unit(const rs_inquiry *inquiry, const rs_tallies *tallies, const rs_outliers *outliers,
                           size_t unit, rs_suspect *suspect)
{
    rs_evidence sums = {.kind = RS_SHOWN_BY_TRANSFER};
    double count = 0;
    for (size_t step = 0, cell = unit * tallies->step_count; step < tallies->step_count; step++, cell++) {
        if (!outliers->slow[cell])
            continue;
        suspect->in_step[step] = true;
        sums.measured += tallies->own_ns.at[cell];
        sums.reference += tallies->usual_ns.at[cell];
        count++;
    }
    suspect->finding.ceiling_ns =
        fmax(suspect->finding.ceiling_ns,
             (sums.measured - sums.reference) / (double)inquiry->diagnosis->step_count);
    sums.measured /= count;
    sums.reference /= count;
    return sums;
}

void rs_tallies_free(rs_tallies *tallies)
{
    RS_FREE(tallies->own_ns);
    RS_FREE(tallies->usual_ns);
}

void rs_repair_transfers(const rs_inquiry *inquiry, const rs_suspect *suspect, rs_plan *plan)
{
    (void)inquiry;
    RS_EACH (const rs_excess, excess, suspect->excesses) {
        float *scale = &plan->transfer_scales[excess->index];
        *scale = (float)fmax(*scale - 1 + excess->amount, 0);
    }
}

/* Where sound instances of the same sort exist, replaces the link suspects' factors by what those show. */
static void refer_to_sound_transfers(rs_inquiry *inquiry)
{
    const rs_matching *matching = inquiry->chain->matching;
    size_t count = matching->instances.count;
    bool *touched = rs_alloc(count, sizeof *touched);
    double(*sums)[2] =
        rs_alloc(count, sizeof *sums); /* of each sort: transfers, and what is typical of them */
    RS_EACH (const rs_suspect, suspect, inquiry->suspects)
        RS_EACH (const rs_excess, excess, suspect->excesses)
            if (suspect->finding.fault == RS_SLOW_LINK)
                touched[excess->index] = true;
    for (size_t i = 0; i < count; i++) {
        const rs_instance *instance = &matching->instances.at[i];
        if (!touched[i] && rs_transfer_delay_ns(inquiry->congestion, i) == 0 && !instance->absent &&
            instance->typical_ns > 0) {
            sums[instance->sort][0] += fminf(instance->transfer_ns, 2 * instance->typical_ns);
            sums[instance->sort][1] += instance->typical_ns;
        }
    }
    RS_EACH (rs_suspect, suspect, inquiry->suspects) {
        for (size_t i = 0; suspect->finding.fault == RS_SLOW_LINK && i < suspect->excesses.count; i++) {
            rs_excess *excess = &suspect->excesses.at[i];
            const rs_instance *instance = &matching->instances.at[excess->index];
            if (!instance->absent && rs_transfer_delay_ns(inquiry->congestion, excess->index) == 0 &&
                sums[instance->sort][1] > 0 && instance->transfer_ns > 0)
                excess->amount = instance->typical_ns * sums[instance->sort][0] / sums[instance->sort][1] /
                                 instance->transfer_ns;
        }
    }
    free(touched);
    free(sums);
}

void rs_suspect_links(rs_inquiry *inquiry)
{
    size_t before = inquiry->suspects.count;
    if (!rs_suspect_measured_links(inquiry) && inquiry->diagnosis->replay.ties_ranks)
        rs_suspect_group_links(inquiry);
    if (inquiry->suspects.count > before)
        refer_to_sound_transfers(inquiry);
}
