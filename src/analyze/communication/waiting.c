#include "analyze/communication/waiting.h"

#include "base/names.h"
#include "base/sort.h"

bool rs_selects_instance(const rs_matching *matching, const rs_selection *selection, const bool *groups,
                         const rs_instance *instance)
{
    const rs_cluster *cluster = matching->cluster;
    if (!rs_selects_step(selection, cluster->step_ids.at[rs_member(matching, instance, 0)->step]) ||
        (groups && !groups[instance->group == RS_NONE ? cluster->groups.count : instance->group]))
        return false;
    for (uint32_t i = 0; i < instance->count; i++)
        if (rs_selects_rank(selection, cluster->ranks.at[rs_member(matching, instance, i)->rank].id))
            return true;
    return instance->awaited != RS_NO_RANK && rs_selects_rank(selection, instance->awaited);
}

int32_t rs_last_arrival(const rs_matching *matching, const rs_instance *instance, double *late_ns)
{
    const double least_ns = 50e3, least_share = 0.02;
    *late_ns = NAN;
    for (uint32_t i = 0; i < instance->count; i++)
        *late_ns = fmax(*late_ns, rs_member(matching, instance, i)->wait_ns);
    if (instance->hidden_ns > fmax(least_ns, least_share * instance->transfer_ns))
        return instance->awaited;
    return instance->is_tie ? RS_NO_RANK
                            : matching->cluster->ranks.at[matching->calls.at[instance->last].rank].id;
}

rs_waiting rs_split_call(const rs_matching *matching, const rs_call *call)
{
    double length_ns = rs_call_length(call), rest_ns = length_ns - call->wait_ns;
    rs_waiting split = {RS_NO_RANK, 1,  call->wait_ns, rest_ns, isnan(call->wait_ns) ? length_ns : 0, 0,
                        0,          NAN};
    const rs_instance *instance = rs_instance_of(matching, call);
    /* Of a send and its receive, only one end may run the transfer. */
    const rs_task_wait *tasks =
        instance->from_tasks && !instance->is_pair
            ? RS_FIND_SPAN(matching->cluster->ranks.at[call->rank].waits, rs_call_op(matching, call))
            : NULL;
    if (tasks && tasks->moving_ns > 0) {
        split.transfer_ns = rs_lesser(tasks->moving_ns, rest_ns);
        split.overhead_ns = rest_ns - split.transfer_ns;
    }
    return split;
}

double rs_instance_transfer(const rs_matching *matching, const rs_instance *instance)
{
    double longest_ns = NAN;
    for (uint32_t i = 0; i < instance->count; i++)
        longest_ns = fmax(longest_ns, rs_split_call(matching, rs_member(matching, instance, i)).transfer_ns);
    return isnan(longest_ns) || instance->from_tasks ? longest_ns : instance->transfer_ns;
}

static void add_to(double *sum, double amount)
{
    *sum = isnan(amount) ? *sum : isnan(*sum) ? amount : *sum + amount;
}

static void add_waiting(rs_waiting *sum, const rs_waiting *more)
{
    sum->call_count += more->call_count;
    add_to(&sum->wait_ns, more->wait_ns);
    add_to(&sum->transfer_ns, more->transfer_ns);
    sum->unmatched_ns += more->unmatched_ns;
    sum->last_count += more->last_count;
    sum->late_ns += more->late_ns;
    add_to(&sum->overhead_ns, more->overhead_ns);
}

typedef struct {
    rs_names keys;
    rs_indexes places; /* of each key's row in its list */
} row_index;

static rs_waiting *row_of(row_index *index, uint32_t list, rs_waitings *rows, int32_t rank)
{
    uint32_t key[] = {list, (uint32_t)rank}, number = rs_names_add(&index->keys, RS_KEY(key));
    if (number >= index->places.count) {
        RS_PUSH(index->places, (uint32_t)rows->count);
        RS_PUSH(*rows, (rs_waiting){rank, 0, NAN, NAN, 0, 0, 0, NAN});
    }
    return &rows->at[index->places.at[number]];
}

static void add_instance(const rs_matching *matching, const rs_instance *instance, row_index *index,
                         uint32_t list, rs_group_waiting *sum)
{
    for (uint32_t i = 0; i < instance->count; i++) {
        const rs_call *call = rs_member(matching, instance, i);
        /* A batch with two neighbours counts once. */
        if (rs_instance_of(matching, call) != instance)
            continue;
        rs_waiting split = rs_split_call(matching, call);
        add_waiting(row_of(index, list, &sum->members, matching->cluster->ranks.at[call->rank].id), &split);
        sum->size_bytes += call->kind == RS_COMM_BARRIER ? 0 : instance->size_bytes;
    }
    double late_ns;
    int32_t last = rs_last_arrival(matching, instance, &late_ns);
    if (last != RS_NO_RANK)
        add_waiting(row_of(index, list, &sum->members, last),
                    &(rs_waiting){0, 0, NAN, NAN, 0, 1, late_ns, NAN});
}

static void add_link_sizes(const rs_cluster *cluster, const rs_selection *selection, rs_group_waiting *sums)
{
    RS_EACH (const rs_rank, rank, cluster->ranks) {
        RS_EACH (const rs_link, link, rank->links) {
            const rs_membership *membership = rs_rank_group(rank, link->group_id);
            rs_group_waiting *sum = membership ? &sums[membership->group] : NULL;
            if (sum && (isnan(sum->size_bytes) || sum->size_is_of_links) && link->transport &&
                rs_selects_step(selection, link->step)) {
                add_to(&sum->size_bytes, rs_real(link->size_bytes));
                sum->size_is_of_links = true;
            }
        }
    }
}

static int by_rank(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(((const rs_waiting *)a)->rank, ((const rs_waiting *)b)->rank);
}

static void take_mean(rs_group_waiting *sum)
{
    rs_waiting all = {RS_NO_RANK, 0, NAN, NAN, 0, 0, 0, NAN}, latest = all;
    double users = 0, matched = 0;
    int64_t most_calls = 0;
    RS_SORT(sum->members, by_rank, NULL);
    RS_EACH (const rs_waiting, member, sum->members) {
        add_waiting(&all, member);
        users += member->call_count > 0;
        matched += isnan(member->wait_ns) ? 0 : 1;
        most_calls = rs_max(most_calls, member->call_count);
        latest = member->late_ns > latest.late_ns ? *member : latest;
    }
    sum->mean = (rs_waiting){latest.rank,
                             most_calls,
                             all.wait_ns / matched,
                             all.transfer_ns / matched,
                             all.unmatched_ns / users,
                             latest.last_count,
                             latest.late_ns,
                             all.overhead_ns / matched};
    sum->size_bytes /= users;
}

void rs_sum_waiting(const rs_matching *matching, const rs_selection *selection, const bool *groups,
                    rs_waiting_totals *totals)
{
    const rs_cluster *cluster = matching->cluster;
    size_t count = cluster->groups.count;
    rs_arena scratch = {0};
    row_index index = {.keys.arena = &scratch};
    rs_group_waiting *sums = rs_alloc(count + 1, sizeof *sums);
    *totals = (rs_waiting_totals){0};
    RS_EACH (const rs_instance, instance, matching->instances)
        if (rs_selects_instance(matching, selection, groups, instance))
            add_instance(matching, instance, &index, instance->group,
                         &sums[instance->group == RS_NONE ? count : instance->group]);
    add_link_sizes(cluster, selection, sums);
    for (size_t g = 0; g <= count; g++) {
        if (!sums[g].members.count)
            continue;
        sums[g].group = g < count ? &matching->groups[g] : NULL;
        take_mean(&sums[g]);
        RS_PUSH(totals->groups, sums[g]);
        RS_EACH (const rs_waiting, member, sums[g].members)
            if (rs_selects_rank(selection, member->rank))
                add_waiting(row_of(&index, (uint32_t)count, &totals->ranks, member->rank), member);
    }
    RS_SORT(totals->ranks, by_rank, NULL);
    free(sums);
    RS_FREE(index.places);
    rs_names_free(&index.keys);
    rs_arena_free(&scratch);
}

rs_waitings rs_sum_ranks(const rs_matching *matching, const rs_indexes *instances)
{
    rs_arena scratch = {0};
    row_index index = {.keys.arena = &scratch};
    rs_group_waiting sum = {0};
    RS_EACH (const uint32_t, instance, *instances)
        add_instance(matching, &matching->instances.at[*instance], &index, 0, &sum);
    RS_SORT(sum.members, by_rank, NULL);
    RS_FREE(index.places);
    rs_names_free(&index.keys);
    rs_arena_free(&scratch);
    return sum.members;
}

static int ascending(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

rs_indexes rs_calls_of(const rs_matching *matching, const rs_indexes *instances)
{
    rs_indexes calls = {0};
    RS_EACH (const uint32_t, index, *instances) {
        const rs_instance *instance = &matching->instances.at[*index];
        for (uint32_t i = 0; i < instance->count; i++)
            if (rs_member(matching, instance, i)->seats[0].instance == *index)
                RS_PUSH(calls, matching->members[instance->first + i]);
    }
    RS_SORT(calls, ascending, NULL);
    return calls;
}

void rs_waiting_totals_free(rs_waiting_totals *totals)
{
    RS_EACH (rs_group_waiting, group, totals->groups)
        RS_FREE(group->members);
    RS_FREE(totals->groups);
    RS_FREE(totals->ranks);
}
