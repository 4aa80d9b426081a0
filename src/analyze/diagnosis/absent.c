/* A rank that was not captured, and that its peers wait for. It may itself be waiting for another, so it is
 * named only when the group that it meets most often waits for it too. */
#include "analyze/diagnosis/inquiry.h"

#include "base/names.h"
#include "base/sort.h"

/* The waiting of one group for one absent member. */
typedef struct {
    int64_t rank;
    uint32_t group;
    double *waits_ns; /* in each step */
    double wait_ns;
    bool from_tasks;
} grievance;

typedef struct {
    rs_inquiry *inquiry;
    const rs_matching *matching;
    RS_VEC(grievance) grievances; /* by rank */
    size_t *meetings;             /* of each group whose waiting counts */
} hearing;

/* Between stages, waiting is part of the schedule. */
static bool is_among_peers(const hearing *h, const rs_instance *instance)
{
    static const char *const across_stages[] = {"pp", "mp", "embd", "pos_embd", "tp_ep_pp", "world"};
    const rs_group *group = rs_group_at(h->matching, instance->group);
    const uint32_t *sets = h->inquiry->peer_set;
    if (!group || instance->is_pair || !instance->absent || !h->matching->lacks_ranks ||
        !h->inquiry->selected[rs_member(h->matching, instance, 0)->step])
        return false;
    for (size_t i = 0; h->inquiry->pipelined && i < RS_COUNT(across_stages); i++)
        if (rs_group_is(group, across_stages[i]))
            return false;
    return !h->inquiry->pipelined || group->kind ||
           (instance->count > 1 && sets[rs_member(h->matching, instance, 0)->rank] ==
                                       sets[rs_member(h->matching, instance, instance->count - 1)->rank]);
}

static void hear_groups(hearing *h)
{
    rs_arena scratch = {0};
    rs_names keys = {.arena = &scratch};
    double *unexplained_ns = rs_alloc(h->matching->cluster->groups.count, sizeof *unexplained_ns);
    rs_diagnosis *diagnosis = h->inquiry->diagnosis;
    RS_EACH (const rs_instance, instance, h->matching->instances) {
        if (!is_among_peers(h, instance))
            continue;
        h->meetings[instance->group]++;
        if (instance->awaited == RS_NO_RANK) {
            unexplained_ns[instance->group] += instance->hidden_ns / (double)diagnosis->step_count;
            diagnosis->unexplained_wait_ns =
                fmax(diagnosis->unexplained_wait_ns, unexplained_ns[instance->group]);
            continue;
        }
        uint32_t key[] = {(uint32_t)instance->awaited, instance->group},
                 number = rs_names_add(&keys, RS_KEY(key));
        if (number >= h->grievances.count) {
            double *waits_ns =
                rs_arena_alloc(h->inquiry->arena, h->inquiry->chain->step_count, sizeof *waits_ns);
            RS_PUSH(h->grievances, (grievance){instance->awaited, instance->group, waits_ns, 0, false});
        }
        grievance *heard = &h->grievances.at[number];
        heard->waits_ns[rs_member(h->matching, instance, 0)->step] += instance->hidden_ns;
        heard->wait_ns += instance->hidden_ns / (double)diagnosis->step_count;
        heard->from_tasks |= instance->from_tasks;
    }
    RS_SORT_BY_KEY(h->grievances);
    free(unexplained_ns);
    rs_names_free(&keys);
    rs_arena_free(&scratch);
}

static bool holds(const hearing *h, size_t group, int32_t rank)
{
    return rs_rank_list_find(&h->matching->groups[group].members, rank) != RS_NO_RANK;
}

static uint32_t most_frequent_group(const hearing *h, int32_t rank, uint32_t best)
{
    for (uint32_t g = 0; g < h->matching->cluster->groups.count; g++)
        best = h->meetings[g] > h->meetings[best] && holds(h, g, rank) ? g : best;
    return best;
}

/* Only a group that meets in every layer can tell the rank's own lateness from what it inherits. */
static bool may_inherit(const hearing *h, int32_t rank, uint32_t witness, double wait_ns)
{
    const rs_cluster *cluster = h->matching->cluster;
    if (rs_group_is(&cluster->groups.at[witness], "tp"))
        return false;
    RS_EACH (const rs_suspect, suspect, h->inquiry->suspects) {
        if (suspect->finding.fault == RS_LATE_RANK || suspect->finding.fault == RS_STAGE_IMBALANCE ||
            suspect->finding.ceiling_ns < wait_ns / 2)
            continue;
        for (uint32_t g = 0; g < cluster->groups.count; g++) {
            if (g == witness || (size_t)h->matching->groups[g].members.count > cluster->ranks.count ||
                !holds(h, g, rank))
                continue;
            RS_EACH (const int32_t, culprit, suspect->culprits)
                if (holds(h, g, *culprit) && !holds(h, witness, *culprit))
                    return true;
        }
    }
    return false;
}

/* An excess is an instance, whose hidden wait the repair takes away. */
static void arrive_in_time(const rs_inquiry *inquiry, const rs_suspect *suspect, rs_plan *plan)
{
    (void)inquiry;
    RS_EACH (const rs_excess, excess, suspect->excesses)
        plan->hidden_ns[excess->index] = 0;
}

static rs_evidence show_wait(const hearing *h, const grievance *heard)
{
    const rs_rank_list *members = &h->matching->groups[heard->group].members;
    rs_ranks waiting = {0};
    for (int32_t i = 0; i < members->count; i++)
        if (rs_cluster_rank(h->matching->cluster, rs_rank_list_at(members, i)))
            RS_PUSH(waiting, rs_rank_list_at(members, i));
    rs_evidence shown = {RS_SHOWN_BY_WAIT,
                         heard->wait_ns,
                         NAN,
                         rs_group_role(h->inquiry, heard->group),
                         .ranks = rs_rank_list_of(h->inquiry->arena, &waiting),
                         .number = (int32_t)heard->rank};
    RS_FREE(waiting);
    return shown;
}

static void add_suspect(hearing *h, const grievance *worst, const grievance *witness)
{
    rs_suspect *suspect = rs_add_suspect(h->inquiry, RS_LATE_RANK, arrive_in_time);
    int32_t rank = (int32_t)worst->rank;
    suspect->keeps_hidden_waits = true;
    RS_PUSH(suspect->culprits, rank);
    for (size_t step = 0; step < h->inquiry->chain->step_count; step++)
        suspect->in_step[step] = worst->waits_ns[step] > worst->wait_ns / 4;
    suspect->finding.ceiling_ns = worst->wait_ns;
    suspect->finding.confidence = worst->from_tasks ? RS_MEDIUM_CONFIDENCE : RS_LOW_CONFIDENCE;
    RS_PUSH(suspect->finding.evidence, show_wait(h, worst));
    if (witness != worst)
        RS_PUSH(suspect->finding.evidence, show_wait(h, witness));
}

static rs_suspect *suspect_behind(const hearing *h, size_t first_suspect, const rs_instance *instance,
                                  bool inherits)
{
    rs_suspect *first = h->inquiry->suspects.at + first_suspect,
               *end = h->inquiry->suspects.at + h->inquiry->suspects.count;
    for (rs_suspect *suspect = first; suspect < end; suspect++)
        if (instance->awaited == suspect->culprits.at[0])
            return inherits || is_among_peers(h, instance) ? suspect : NULL;
    for (rs_suspect *suspect = first; inherits && instance->group != RS_NONE && suspect < end; suspect++)
        if (holds(h, instance->group, suspect->culprits.at[0]))
            return suspect;
    return inherits ? first : NULL;
}

/* The lateness also reaches the other stages, and other absent ranks. Where most ranks were captured, those
 * carry the schedule, and all waiting for the absent can be put down to the suspects. */
static void charge_waits(const hearing *h, size_t first_suspect)
{
    const rs_cluster *cluster = h->matching->cluster;
    bool mostly_captured =
        2 * cluster->ranks.count > (size_t)rs_max(cluster->world_size, RS_LAST(cluster->ranks)->id + 1);
    for (size_t g = 0; g < cluster->groups.count; g++)
        mostly_captured &= 2 * cluster->ranks.count > (size_t)h->matching->groups[g].least_size;
    for (uint32_t i = 0; i < h->matching->instances.count; i++) {
        const rs_instance *instance = &h->matching->instances.at[i];
        rs_suspect *suspect =
            instance->hidden_ns > 0 ? suspect_behind(h, first_suspect, instance, mostly_captured) : NULL;
        if (suspect && suspect->in_step[rs_member(h->matching, instance, 0)->step])
            RS_PUSH(suspect->excesses, (rs_excess){i, instance->hidden_ns});
    }
}

static void suspect_absent_ranks(rs_inquiry *inquiry)
{
    enum { MOST_SUSPECTS = 64 };
    const double least_part = 0.25;
    hearing h = {inquiry, inquiry->chain->matching,
                 .meetings = rs_alloc(inquiry->cluster->groups.count, sizeof(size_t))};
    size_t before = inquiry->suspects.count;
    hear_groups(&h);
    for (size_t first = 0, end, heard = 0; first < h.grievances.count && heard < MOST_SUSPECTS; first = end) {
        const grievance *worst = &h.grievances.at[first], *witness = NULL;
        int32_t rank = (int32_t)worst->rank;
        end = RS_COUNT_UP_TO(h.grievances, worst->rank);
        for (size_t i = first; i < end; i++)
            worst = h.grievances.at[i].wait_ns > worst->wait_ns ? &h.grievances.at[i] : worst;
        if (!(worst->wait_ns >= inquiry->thresholds->late * inquiry->diagnosis->step_ns))
            continue;
        uint32_t frequent = most_frequent_group(&h, rank, worst->group);
        for (size_t i = first; i < end; i++)
            witness = h.grievances.at[i].group == frequent ? &h.grievances.at[i] : witness;
        if (witness && witness->wait_ns >= least_part * worst->wait_ns &&
            !may_inherit(&h, rank, frequent, worst->wait_ns)) {
            add_suspect(&h, worst, witness);
            heard++;
        }
    }
    if (inquiry->suspects.count > before)
        charge_waits(&h, before);
    RS_FREE(h.grievances);
    free(h.meetings);
}

void rs_suspect_absent(rs_inquiry *inquiry)
{
    suspect_absent_ranks(inquiry);
    rs_suspect_absent_groups(inquiry);
}
