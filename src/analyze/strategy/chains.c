#include "analyze/strategy/chains.h"

#include "base/sort.h"

/* A ring and a pipeline, each with a pair that closes it, and one round to spare. */
enum { MOST_ROUNDS = 5 };

typedef struct {
    const rs_pair *onward; /* the first of the equal pairs that lead to the next rank */
    bool is_led_to;
} joint;

static int by_distance(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_pair *x = a, *y = b;
    int order = RS_ORDER(x->high - x->low, y->high - y->low);
    return order ? order : RS_ORDER(x->low, y->low);
}

static void observe_chain(int32_t head, const joint *joints, const rs_pair *end, rs_evidence *evidence)
{
    rs_observation chain = {.extent = RS_CHAIN, .role = RS_ROLE_COUNT, .gapless = true};
    rs_ranks members = {0};
    RS_PUSH(members, head);
    for (const rs_pair *link = joints[head].onward; link; link = joints[link->high].onward) {
        bool recorded = false;
        for (const rs_pair *pair = link; pair < end && !by_distance(pair, link, NULL); pair++) {
            recorded |= pair->recorded;
            if (!pair->group)
                continue;
            evidence->observation_of[pair->group - evidence->cluster->groups.at] =
                (uint32_t)evidence->observations.count;
            chain.group = chain.group ? chain.group : pair->group;
            chain.role =
                rs_role_of(rs_group_recorded_kind(pair->group)) == RS_ROLE_PP ? RS_ROLE_PP : chain.role;
        }
        chain.gapless &= recorded;
        RS_PUSH(members, link->high);
    }
    chain.members = rs_rank_list_of(&evidence->arena, &members);
    chain.least_size = chain.members.count;
    RS_PUSH(evidence->observations, chain);
    RS_FREE(members);
}

/* The nearest pairs join first. One that would fork a chain is of another axis, and waits for a later round.
 */
void rs_observe_chains(rs_pairs *pairs, rs_evidence *evidence)
{
    RS_SORT(*pairs, by_distance, NULL);
    for (int round = 0; round < MOST_ROUNDS && pairs->count; round++) {
        joint *joints = rs_alloc((size_t)evidence->least_world_size, sizeof *joints);
        rs_pairs waiting = {0};
        RS_EACH (const rs_pair, pair, *pairs) {
            const rs_pair *taken = joints[pair->low].onward;
            if (!taken && !joints[pair->high].is_led_to) {
                joints[pair->low].onward = pair;
                joints[pair->high].is_led_to = true;
            } else if (!taken || taken->high != pair->high) {
                RS_PUSH(waiting, *pair);
            }
        }
        for (int32_t rank = 0; rank < evidence->least_world_size; rank++)
            if (joints[rank].onward && !joints[rank].is_led_to)
                observe_chain(rank, joints, pairs->at + pairs->count, evidence);
        free(joints);
        RS_MOVE(*pairs, waiting);
    }
    RS_FREE(*pairs);
}
