/* The collectives of a named group: each member's calls are lined up with those of the member that has most.
 */
#include "analyze/matching/lanes.h"

typedef RS_VEC(rs_run) runs;

/* Seats what fits the longest of `members`, and leaves those that have little in common with it. */
static void match_round(rs_matching *matching, uint32_t group, int32_t size, runs *members,
                        rs_indexes *partners)
{
    rs_run reference = members->at[0];
    RS_EACH (const rs_run, member, *members)
        reference = member->count > reference.count ? *member : reference;
    uint32_t first = (uint32_t)matching->instances.count;
    for (size_t i = 0; i < reference.count; i++)
        rs_take_seat(matching, reference.at[i], rs_add_instance(matching, group, size, false));
    size_t left = 0;
    RS_EACH (const rs_run, member, *members) {
        if (member->at == reference.at)
            continue;
        if (rs_line_up(matching, reference, *member, partners) * 2 <= member->count) {
            members->at[left++] = *member;
            continue;
        }
        for (size_t i = 0; i < partners->count; i++)
            if (partners->at[i] != RS_NONE)
                rs_take_seat(matching, member->at[i], first + partners->at[i]);
    }
    members->count = left;
}

/* Three digits can stand for several groups, so they prove no member absent. A group's only user may have
 * been alone in it, unless there are ranks that nobody saw. */
static int32_t expected_size(const rs_matching *matching, const rs_group *group)
{
    int32_t least = !group->complete && matching->lacks_ranks ? 2 : 1;
    bool may_be_several = group->id < RS_SHORT_IDS && group->least_size == group->members.count &&
                          group->source == RS_MEMBERS_OBSERVED;
    return (int32_t)rs_max(may_be_several ? 0 : group->least_size, least);
}

void rs_match_collectives(rs_matching *matching, rs_bundle bundle)
{
    enum { MOST_ROUNDS = 8 };
    uint32_t group = bundle.at->group;
    int32_t size = expected_size(matching, rs_group_at(matching, group));
    runs rests = {0}, members = {0};
    rs_indexes partners = {0};
    for (size_t i = 0; i < bundle.count; i++)
        RS_PUSH(rests, bundle.at[i].calls);
    for (uint32_t step = 0; step < matching->cluster->step_ids.count; step++) {
        members.count = 0;
        RS_EACH (rs_run, rest, rests) {
            rs_run taken = rs_run_take_step(matching, rest, step);
            if (taken.count)
                RS_PUSH(members, taken);
        }
        for (int round = 0; members.count && round < MOST_ROUNDS; round++)
            match_round(matching, group, size, &members, &partners);
    }
    RS_FREE(rests);
    RS_FREE(members);
    RS_FREE(partners);
}
