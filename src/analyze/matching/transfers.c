/* Sorts the instances into those that should be equally fast, and finds what is typical of each sort. */
#include "analyze/matching/lanes.h"

#include "base/names.h"

/* How a group or pair lies in the cluster. */
typedef struct {
    int32_t size, stride, hosts;
} shape;

/* Hosts are counted where they change, which is exact for ranks that are numbered host by host. */
static shape shape_of(const rs_matching *matching, const rs_instance *instance)
{
    const rs_rank *ranks = matching->cluster->ranks.at, *previous = NULL;
    shape found = {(int32_t)instance->count + instance->absent, 0, 0};
    for (uint32_t i = 0; i < instance->count; i++) {
        const rs_rank *rank = &ranks[rs_member(matching, instance, i)->rank];
        found.hosts += !previous || rs_likely_host(previous) != rs_likely_host(rank);
        found.stride = i == 1 && previous ? rank->id - previous->id : found.stride;
        previous = rank;
    }
    const rs_group *group = rs_group_at(matching, instance->group);
    if (group && !instance->is_pair)
        found.stride = group->members.stride;
    return found;
}

static float size_of(const rs_matching *matching, const rs_instance *instance)
{
    int64_t most = RS_UNKNOWN;
    for (uint32_t i = 0; i < instance->count; i++)
        most = rs_max(most, rs_call_op(matching, rs_member(matching, instance, i))->size_bytes);
    return (float)rs_real(most);
}

/* A hash of each call's place among those of its rank, step and group, and of how many those are. */
static uint32_t *ordinals_of(const rs_matching *matching)
{
    size_t groups = matching->cluster->groups.count;
    uint32_t *ordinals = rs_alloc(matching->calls.count, sizeof *ordinals);
    uint32_t *previous = rs_alloc(groups + 1, sizeof *previous); /* one more than the group's last call */
    for (uint32_t i = 0; i < matching->calls.count; i++) {
        const rs_call *call = &matching->calls.at[i];
        uint32_t *last = &previous[call->group == RS_NONE ? groups : call->group];
        const rs_call *before = *last ? &matching->calls.at[*last - 1] : NULL;
        if (before && before->rank == call->rank && before->step == call->step)
            ordinals[i] = ordinals[*last - 1] + 1;
        *last = i + 1;
    }
    uint32_t *lasts =
        rs_alloc(groups + 1, sizeof *lasts); /* the last place of the group's calls in this leg */
    for (uint32_t i = (uint32_t)matching->calls.count; i--;) {
        const rs_call *call = &matching->calls.at[i];
        size_t group = call->group == RS_NONE ? groups : call->group;
        const rs_call *after = &matching->calls.at[previous[group] - 1];
        if (after == call || after->rank != call->rank || after->step != call->step)
            lasts[group] = ordinals[i];
        previous[group] = i + 1;
        ordinals[i] += lasts[group] * 65537;
    }
    free(lasts);
    free(previous);
    return ordinals;
}

/* Sizes within 10% are alike. Without a size, only the same place in the same stage's step is. With members
 * absent the hosts are not known, and the group may be its stage's only one, so such instances are sorted
 * `loosely`. */
static uint32_t sort_of(const rs_matching *matching, const rs_instance *instance, const uint32_t *ordinals,
                        bool loosely, rs_names *sorts)
{
    const rs_call *first = rs_member(matching, instance, 0);
    const rs_rank *rank = &matching->cluster->ranks.at[first->rank];
    shape lie = shape_of(matching, instance);
    bool sized = instance->size_bytes > 0 && isfinite(instance->size_bytes);
    int32_t key[] = {instance->is_pair ? RS_COMM_BATCH : (int32_t)first->kind,
                     lie.size,
                     lie.stride,
                     loosely ? -1 : lie.hosts,
                     sized && (loosely || rank->host != RS_NO_RANK) ? RS_NO_RANK : rank->stage,
                     sized,
                     sized ? (int32_t)(logf(instance->size_bytes) /
                                       logf(loosely && instance->size_bytes > 1e6f ? 8 : 1.1f))
                           : (int32_t)ordinals[first - matching->calls.at]};
    const int32_t any_pair[] = {RS_COMM_BATCH};
    return rs_names_add(sorts, loosely && instance->is_pair ? RS_KEY(any_pair) : RS_KEY(key));
}

static double scale_of(const rs_instance *instance, bool loosely)
{
    return instance->size_bytes > 0 && !(loosely && instance->is_pair) ? instance->size_bytes : 1;
}

/* Whole instances set the measure: for each other, or `loosely` for those with members absent. */
static void compare(rs_matching *matching, const uint32_t *ordinals, bool loosely)
{
    rs_arena scratch = {0};
    rs_names keys = {.arena = &scratch};
    RS_VEC(rs_samples) sorts = {0};
    uint32_t *numbers = rs_alloc(matching->instances.count, sizeof *numbers);
    for (size_t i = 0; i < matching->instances.count; i++) {
        const rs_instance *instance = &matching->instances.at[i];
        numbers[i] = sort_of(matching, instance, ordinals, loosely, &keys);
        if (numbers[i] >= sorts.count)
            RS_PUSH(sorts, (rs_samples){0});
        if (!instance->absent && instance->count > 1)
            rs_sample(&sorts.at[numbers[i]], instance->transfer_ns / scale_of(instance, loosely));
    }
    double *typical = rs_alloc(sorts.count, sizeof *typical);
    for (size_t s = 0; s < sorts.count; s++) {
        typical[s] = rs_low_median(&sorts.at[s]);
        RS_FREE(sorts.at[s]);
    }
    for (size_t i = 0; i < matching->instances.count; i++) {
        rs_instance *instance = &matching->instances.at[i];
        if (loosely && !instance->absent)
            continue;
        instance->sort = numbers[i];
        instance->typical_ns = (float)(typical[numbers[i]] * scale_of(instance, loosely));
    }
    free(typical);
    free(numbers);
    RS_FREE(sorts);
    rs_names_free(&keys);
    rs_arena_free(&scratch);
}

void rs_compare_transfers(rs_matching *matching)
{
    bool some_absent = false;
    RS_EACH (rs_instance, instance, matching->instances) {
        instance->size_bytes = size_of(matching, instance);
        some_absent |= instance->absent > 0;
    }
    uint32_t *ordinals = ordinals_of(matching);
    compare(matching, ordinals, false);
    if (some_absent)
        compare(matching, ordinals, true);
    free(ordinals);
}
