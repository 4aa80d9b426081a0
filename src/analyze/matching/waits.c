/* Splits each call into waiting and transfer. */
#include "analyze/matching/lanes.h"

typedef struct {
    uint32_t shortest, latest;
    double first_end_ns, last_end_ns, longest_ns;
    bool shares_a_call; /* with another instance, so that the call's length says nothing of this one */
} outline;

static outline outline_of(const rs_matching *matching, const rs_instance *instance)
{
    const rs_call *calls = matching->calls.at;
    uint32_t first = matching->members[instance->first];
    outline o = {first, first, INFINITY, -INFINITY, 0, false};
    for (uint32_t i = 0; i < instance->count; i++) {
        uint32_t index = matching->members[instance->first + i];
        const rs_call *call = &calls[index];
        o.shortest = rs_call_length(call) < rs_call_length(&calls[o.shortest]) ? index : o.shortest;
        o.latest = call->start_ns > calls[o.latest].start_ns ? index : o.latest;
        o.first_end_ns = rs_lesser(o.first_end_ns, call->end_ns);
        o.last_end_ns = rs_greater(o.last_end_ns, call->end_ns);
        o.longest_ns = rs_greater(o.longest_ns, rs_call_length(call));
        o.shares_a_call |= call->seats[1].instance != RS_NONE;
    }
    return o;
}

/* Whom a member that left early had waited for: the last to arrive before it left. In a large group only the
 * first members are asked, among which a root usually is. */
static uint32_t awaited_by(const rs_matching *matching, const rs_instance *instance, uint32_t index)
{
    enum { MOST_ASKED = 32 };
    const rs_call *calls = matching->calls.at;
    uint32_t awaited = index;
    for (uint32_t i = 0; i < instance->count && i < MOST_ASKED; i++) {
        uint32_t other = matching->members[instance->first + i];
        if (calls[other].start_ns > calls[awaited].start_ns && calls[other].start_ns < calls[index].end_ns)
            awaited = other;
    }
    return awaited;
}

/* A call that ends just before the last arrives, after a long wait, only shows that the clocks are a little
 * off. */
static bool leaves_early(const rs_matching *matching, const rs_call *call, const rs_call *last)
{
    const double long_wait = 10;
    double early_ns = last->start_ns - call->end_ns;
    if (rs_comm_ends_together(call->kind) || call->kind == RS_COMM_RECEIVE || early_ns <= 0)
        return false;
    return early_ns > rs_slack_ns(matching, call, last) && rs_call_length(call) < long_wait * early_ns;
}

static void split_instance(rs_matching *matching, uint32_t number)
{
    const double tie_ns = 50e3, tie_share = 0.02;
    rs_instance *instance = &matching->instances.at[number];
    rs_call *calls = matching->calls.at;
    outline o = outline_of(matching, instance);
    double shortest_ns = rs_call_length(&calls[o.shortest]), arrived_ns = calls[o.latest].start_ns;
    /* Members that end together need no clocks: the shortest call is the transfer. */
    bool together =
        !o.shares_a_call && o.last_end_ns - o.first_end_ns <= 2 * tie_ns + tie_share * shortest_ns;
    double least_ns = together ? shortest_ns : INFINITY;
    instance->last = together ? o.shortest : o.latest;
    for (uint32_t i = 0; i < instance->count; i++) {
        uint32_t index = matching->members[instance->first + i];
        rs_call *call = &calls[index];
        rs_seat *seat = &call->seats[call->seats[0].instance != number];
        if (!together && leaves_early(matching, call, &calls[o.latest]))
            seat->needs = awaited_by(matching, instance, index);
        double from_ns = seat->needs == RS_NONE ? arrived_ns : calls[seat->needs].start_ns;
        seat->transfer_ns = (float)(together ? shortest_ns : rs_greater(call->end_ns - from_ns, 0));
        least_ns = seat->needs == RS_NONE ? rs_lesser(least_ns, seat->transfer_ns) : least_ns;
    }
    instance->transfer_ns = (float)least_ns;
    instance->is_tie = o.longest_ns - least_ns < rs_greater(tie_ns, tie_share * least_ns);
}

/* A batch with two neighbours ends with the later of them. The other transfer was over by then, and is taken
 * to be no longer. */
static const rs_seat *decisive_seat(const rs_matching *matching, rs_call *call)
{
    double overhang_ns[2];
    for (size_t s = 0; s < 2; s++)
        overhang_ns[s] =
            call->seats[s].transfer_ns - matching->instances.at[call->seats[s].instance].transfer_ns;
    bool met[] = {overhang_ns[0] <= rs_slack_ns(matching, call, call),
                  overhang_ns[1] <= rs_slack_ns(matching, call, call)};
    size_t decisive = met[0] != met[1] ? met[1] : call->seats[1].transfer_ns < call->seats[0].transfer_ns;
    rs_seat *other = &call->seats[!decisive];
    other->transfer_ns =
        fminf(matching->instances.at[other->instance].transfer_ns, call->seats[decisive].transfer_ns);
    return &call->seats[decisive];
}

void rs_split_waiting(rs_matching *matching)
{
    for (uint32_t i = 0; i < matching->instances.count; i++)
        split_instance(matching, i);
    RS_EACH (rs_call, call, matching->calls) {
        const rs_seat *seat = rs_seat_count(call) > 1 ? decisive_seat(matching, call) : call->seats;
        const rs_instance *instance = &matching->instances.at[seat->instance];
        if (instance->count > 1 || !instance->absent)
            call->wait_ns = (float)rs_greater(rs_call_length(call) - seat->transfer_ns, 0);
    }
}

static int32_t absent_member(const rs_matching *matching, const rs_group *group, int32_t position)
{
    if (!group || group->source == RS_MEMBERS_OBSERVED || position < 0 || position >= group->members.count)
        return RS_NO_RANK;
    int32_t id = rs_rank_list_at(&group->members, position);
    return rs_cluster_rank(matching->cluster, id) ? RS_NO_RANK : id;
}

/* What every member's tasks waited is waiting that the shortest call hides. */
static void hide_by_tasks(const rs_matching *matching, rs_instance *instance)
{
    double least_ns = INFINITY, longest_ns = 0;
    for (uint32_t i = 0; i < instance->count; i++) {
        const rs_call *call = rs_member(matching, instance, i);
        const rs_task_wait *wait =
            RS_FIND_SPAN(matching->cluster->ranks.at[call->rank].waits, rs_call_op(matching, call));
        if (!wait)
            continue;
        least_ns =
            rs_lesser(least_ns, (double)wait->wait_ns - (rs_call_length(call) - instance->transfer_ns));
        int32_t awaited = absent_member(matching, rs_group_at(matching, instance->group), wait->position);
        if (awaited != RS_NO_RANK && (double)wait->wait_ns > longest_ns) {
            longest_ns = (double)wait->wait_ns;
            instance->awaited = awaited;
        }
    }
    instance->from_tasks = isfinite(least_ns);
    if (instance->from_tasks)
        instance->hidden_ns = (float)rs_clamp(least_ns, 0, instance->transfer_ns);
}

static int32_t *sole_absentees(const rs_matching *matching)
{
    int32_t *absentees = rs_alloc(matching->cluster->groups.count, sizeof *absentees);
    for (size_t g = 0; g < matching->cluster->groups.count; g++) {
        const rs_group *group = &matching->groups[g];
        size_t count = 0;
        for (int32_t i = 0; i < group->members.count && count < 2; i++) {
            int32_t id = absent_member(matching, group, i);
            count += id != RS_NO_RANK;
            absentees[g] = id == RS_NO_RANK ? absentees[g] : id;
        }
        absentees[g] = count == 1 ? absentees[g] : RS_NO_RANK;
    }
    return absentees;
}

void rs_uncover_hidden_waits(rs_matching *matching)
{
    int32_t *absentees = sole_absentees(matching);
    RS_EACH (rs_instance, instance, matching->instances) {
        if (!instance->absent)
            continue;
        hide_by_tasks(matching, instance);
        /* Even the last to arrive waits a little between the rounds of a collective. */
        float unusual_ns = fmaxf(instance->transfer_ns - instance->typical_ns, 0);
        if (!isnan(instance->typical_ns))
            instance->hidden_ns = instance->from_tasks && !instance->is_pair
                                      ? fminf(instance->hidden_ns, unusual_ns)
                                      : unusual_ns;
        if (instance->awaited == RS_NO_RANK && instance->group != RS_NONE && !instance->is_pair)
            instance->awaited = absentees[instance->group];
        instance->transfer_ns -= instance->hidden_ns;
        for (uint32_t i = 0; i < instance->count && (instance->from_tasks || !isnan(instance->typical_ns));
             i++) {
            rs_call *call = &matching->calls.at[matching->members[instance->first + i]];
            call->wait_ns = fminf(fmaxf(call->wait_ns, 0) + instance->hidden_ns, (float)rs_call_length(call));
        }
    }
    free(absentees);
}
