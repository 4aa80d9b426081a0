#include "analyze/fabric/grade.h"
#include "analyze/fabric/pauses.h"
#include "base/clock.h"
#include "base/sort.h"

static bool can_overload(const rs_offered *offered, uint32_t hop)
{
    const rs_passage *first = offered->passages + offered->first_passage[hop],
                     *end = offered->passages + offered->first_passage[hop + 1];
    const rs_flow *flows = offered->flows->all.at;
    if (first == end || first->ingress == RS_NONE || isinf(rs_hop_node(offered->layout, hop)->bytes_per_ns))
        return false;
    for (const rs_passage *each = first; each < end; each++)
        if (flows[each->flow].src != flows[first->flow].src)
            return true;
    return false;
}

static void find_overloads(rs_grader *grader)
{
    rs_episodes *episodes = grader->episodes;
    rs_sweep sweep = {.offered = &episodes->offered};
    episodes->most_flows = rs_alloc(episodes->offered.hop_count, sizeof *episodes->most_flows);
    for (uint32_t hop = 0; hop < episodes->offered.hop_count; hop++) {
        if (!can_overload(&episodes->offered, hop))
            continue;
        rs_sweep_hop(&sweep, hop);
        episodes->most_flows[hop] = sweep.most_flows;
        RS_EACH (const rs_overload, overload, sweep.overloads)
            rs_grade_overload(grader, hop, overload);
    }
    rs_sweep_free(&sweep);
}

/* Episodes are large, so each is moved only once. */
static void order_by_start(rs_episodes *episodes)
{
    size_t count = episodes->all.count;
    struct {
        int64_t start_ns;
        size_t index;
    } *order = rs_alloc(count, sizeof *order);
    rs_episode *ordered = rs_resize(NULL, count, sizeof *ordered);
    for (size_t i = 0; i < count; i++) {
        order[i].start_ns = rs_whole(episodes->all.at[i].start_ns);
        order[i].index = i;
    }
    rs_sort_by_key(order, count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        ordered[i] = episodes->all.at[order[i].index];
    free(episodes->all.at);
    free(order);
    episodes->all.at = ordered;
    episodes->all.capacity = count;
}

/* A series is of one case at one hop, or of harmless overlaps of one case at one node. */
static void number_series(const rs_layout *layout, rs_episodes *episodes)
{
    enum { CASES = RS_SWITCH_MULTI_GROUP + 1 };
    size_t hop_count = episodes->offered.hop_count;
    uint32_t *numbers = rs_alloc((hop_count + layout->nodes.count) * CASES, sizeof *numbers);
    RS_EACH (rs_episode, episode, episodes->all) {
        size_t place =
            episode->grade == RS_HARMLESS ? hop_count + rs_episode_target(layout, episode) : episode->hop;
        uint32_t *number = &numbers[place * CASES + episode->kind];
        *number = *number ? *number : ++episodes->series_count;
        episode->series = *number - 1;
    }
    free(numbers);
}

void rs_find_episodes(const rs_matching *matching, const rs_layout *layout, const rs_flows *flows,
                      const rs_fabric_inputs *inputs, bool keeps_harmless, rs_arena *arena,
                      rs_episodes *episodes)
{
    double started = rs_seconds_now();
    *episodes = (rs_episodes){
        .settings = rs_pfc_settle(inputs && inputs->has_pfc ? &inputs->pfc : NULL,
                                  inputs && inputs->topology.has_pfc ? &inputs->topology.pfc : NULL)};
    rs_offer(layout, flows, &episodes->offered);
    rs_grader grader = {matching, layout, flows, arena, .episodes = episodes};
    grader.overloads = rs_alloc(flows->all.count, sizeof *grader.overloads);
    grader.call_bytes = rs_alloc(matching->calls.count, sizeof *grader.call_bytes);
    RS_EACH (const rs_flow, flow, flows->all)
        grader.call_bytes[flow->call] += flow->size_bytes;
    find_overloads(&grader);
    rs_find_overlaps(&grader, keeps_harmless);
    free(grader.overloads);
    free(grader.call_bytes);
    RS_FREE(grader.chosen);
    RS_FREE(grader.ranks);
    order_by_start(episodes);
    number_series(layout, episodes);
    episodes->sweep_seconds = rs_seconds_now() - started;

    rs_model_episodes(episodes, arena);
    episodes->model_seconds = rs_seconds_now() - started - episodes->sweep_seconds;
}

void rs_episodes_free(rs_episodes *episodes)
{
    RS_FREE(episodes->all);
    rs_offered_free(&episodes->offered);
    free(episodes->most_flows);
    episodes->most_flows = NULL;
}
