/* Where so many ranks are missing that no like operation is whole, nothing tells waiting from transfer. A
 * group that takes far longer than its like still holds the culprit: one of its uncaptured ranks, or a link.
 */
#include "analyze/diagnosis/links.h"

#include "base/names.h"

typedef struct {
    uint32_t family; /* like groups share it */
    size_t instance_count;
    double *times_ns; /* in each step; NULL for a group that is whole or idle */
} record;

static void record_groups(const rs_inquiry *inquiry, record *records, rs_arena *scratch)
{
    const rs_matching *matching = inquiry->chain->matching;
    RS_EACH (const rs_instance, instance, matching->instances) {
        const rs_call *first = rs_member(matching, instance, 0);
        if (instance->group == RS_NONE || !instance->absent || !inquiry->selected[first->step])
            continue;
        record *own = &records[instance->group];
        if (!own->times_ns)
            *own = (record){inquiry->peer_set[first->rank], 0,
                            rs_arena_alloc(scratch, inquiry->chain->step_count, sizeof(double))};
        own->times_ns[first->step] += instance->transfer_ns + instance->hidden_ns;
        own->instance_count++;
    }
    rs_names families = {.arena = scratch};
    for (size_t g = 0; g < inquiry->cluster->groups.count; g++) {
        int64_t key[] = {records[g].family, (int64_t)records[g].instance_count,
                         matching->groups[g].least_size, matching->groups[g].members.stride};
        records[g].family = rs_names_add(&families, RS_KEY(key));
    }
    rs_names_free(&families);
}

static void tally_groups(const rs_inquiry *inquiry, const record *records, rs_tallies *tallies)
{
    enum { FEWEST_GROUPS = 3 };
    size_t count = inquiry->cluster->groups.count;
    rs_samples *families = rs_alloc(count, sizeof *families);
    double *usual_ns = rs_alloc(count, sizeof *usual_ns);
    for (size_t step = 0; step < tallies->step_count; step++) {
        for (size_t g = 0; g < count; g++)
            rs_sample(&families[records[g].family], records[g].times_ns ? records[g].times_ns[step] : NAN);
        for (size_t f = 0; f < count; f++) {
            usual_ns[f] = families[f].count >= FEWEST_GROUPS ? rs_low_median(&families[f]) : 0;
            RS_FREE(families[f]);
        }
        for (size_t g = 0; g < count; g++)
            rs_tally(tallies, g, step, records[g].times_ns ? records[g].times_ns[step] : 0,
                     usual_ns[records[g].family]);
    }
    free(families);
    free(usual_ns);
}

static void repair_nothing(const rs_inquiry *inquiry, const rs_suspect *suspect, rs_plan *plan)
{
    (void)inquiry, (void)suspect, (void)plan;
}

static void charge_group(rs_inquiry *inquiry, const rs_tallies *tallies, const rs_outliers *outliers,
                         uint32_t group, rs_suspect *suspect)
{
    enum { MOST_SHOWN = 4 };
    const rs_rank_list *members = &inquiry->chain->matching->groups[group].members;
    rs_evidence times = rs_charge_unit(inquiry, tallies, outliers, group, suspect);
    times.ranks = *members;
    times.subject = rs_group_role(inquiry, group);
    if (suspect->finding.evidence.count < MOST_SHOWN)
        RS_PUSH(suspect->finding.evidence, times);
    for (int32_t i = 0; i < members->count; i++)
        if (!rs_cluster_rank(inquiry->cluster, rs_rank_list_at(members, i)))
            RS_PUSH(suspect->culprits, rs_rank_list_at(members, i));
}

/* The groups that meet most often are nearest to the origin. Another suspect of like weight explains them. */
static void add_suspect(rs_inquiry *inquiry, const record *records, const rs_tallies *tallies,
                        const rs_outliers *outliers)
{
    const double least_excess = 2;
    size_t most = 0, before = inquiry->suspects.count;
    for (size_t g = 0; g < inquiry->cluster->groups.count; g++)
        if (outliers->patterns[g] == RS_PERSISTENT && records[g].instance_count > most)
            most = records[g].instance_count;
    rs_suspect *suspect = rs_add_suspect(inquiry, RS_LATE_RANK, repair_nothing);
    suspect->finding.form = RS_PLACE_UNCLEAR;
    suspect->finding.confidence = RS_LOW_CONFIDENCE;
    for (uint32_t g = 0; g < inquiry->cluster->groups.count; g++)
        if (outliers->patterns[g] == RS_PERSISTENT && records[g].instance_count == most)
            charge_group(inquiry, tallies, outliers, g, suspect);
    double ceiling_ns = suspect->finding.ceiling_ns;
    bool stands = suspect->culprits.count &&
                  ceiling_ns >= least_excess * inquiry->thresholds->late * inquiry->diagnosis->step_ns;
    for (size_t i = 0; i < before; i++)
        stands &= inquiry->suspects.at[i].finding.ceiling_ns < ceiling_ns / 4;
    if (!stands) {
        rs_suspect_free(suspect);
        inquiry->suspects.count--;
    }
}

void rs_suspect_absent_groups(rs_inquiry *inquiry)
{
    if (!inquiry->chain->matching->lacks_ranks)
        return;
    rs_arena scratch = {0};
    record *records = rs_arena_alloc(&scratch, inquiry->cluster->groups.count, sizeof *records);
    rs_tallies tallies = {.step_count = inquiry->chain->step_count};
    record_groups(inquiry, records, &scratch);
    tally_groups(inquiry, records, &tallies);
    rs_outliers outliers = rs_tallies_outliers(inquiry, &tallies);
    add_suspect(inquiry, records, &tallies, &outliers);
    rs_outliers_free(&outliers);
    rs_tallies_free(&tallies);
    rs_arena_free(&scratch);
}
