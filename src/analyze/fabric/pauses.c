#include "analyze/fabric/pauses.h"

#include "base/sort.h"

/* An event costs about as much as the scenario has steps, so the budgets are of events times steps. */
static const size_t episode_budget = 20000000, total_budget = 100000000;
enum { FEWEST_EVENTS = 100 };

static int by_index(const void *a, const void *b, const void *context)
{
    (void)context;
    return RS_ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

void rs_indexes_make_set(rs_indexes *indexes)
{
    size_t kept = 0;
    RS_SORT(*indexes, by_index, NULL);
    RS_EACH (const uint32_t, index, *indexes)
        if (!kept || indexes->at[kept - 1] != *index)
            indexes->at[kept++] = *index;
    indexes->count = kept;
}

uint32_t rs_index_position(const rs_indexes *set, uint32_t index)
{
    size_t count = rs_count_before(set->at, set->count, sizeof *set->at, &index, by_index);
    return count && set->at[count - 1] == index ? (uint32_t)count - 1 : RS_NONE;
}

static size_t route_of(const rs_offered *offered, uint32_t flow, uint32_t hops[RS_MOST_HOPS])
{
    return rs_flow_route(offered->layout, &offered->flows->all.at[flow], hops);
}

/* A pause travels only upstream, so only flows on the hops before the episode's can be its victims. */
static void choose_flows(const rs_offered *offered, const rs_episode *episode, rs_indexes *feeders,
                         rs_indexes *flows)
{
    uint32_t hops[RS_MOST_HOPS];
    rs_indexes others = {0};
    for (uint32_t i = 0; i < episode->flow_count; i++) {
        RS_PUSH(*flows, episode->flows[i].flow);
        size_t count = route_of(offered, episode->flows[i].flow, hops);
        for (size_t step = 0; step < count && hops[step] != episode->hop; step++)
            RS_PUSH(*feeders, hops[step]);
    }
    rs_indexes_make_set(feeders);
    RS_EACH (const uint32_t, hop, *feeders)
        rs_offered_between(offered, *hop, episode->start_ns, episode->end_ns, &others);
    rs_indexes_make_set(&others);
    size_t kept = 0;
    RS_EACH (const uint32_t, other, others)
        if (rs_index_position(flows, *other) == RS_NONE)
            others.at[kept++] = *other;
    for (size_t i = 0; i < kept; i++)
        RS_PUSH(*flows, others.at[i]);
    RS_FREE(others);
}

static void build_scenario(const rs_offered *offered, const rs_episode *episode, rs_episode_model *model)
{
    rs_pfc_scenario *scenario = &model->scenario;
    uint32_t hops[RS_MOST_HOPS];
    RS_EACH (const uint32_t, index, model->flows) {
        size_t count = route_of(offered, *index, hops);
        RS_PUSH(
            scenario->flows,
            (rs_pfc_flow){rs_greater(rint(offered->flows->all.at[*index].start_ns) - episode->start_ns, 0),
                          rs_offered_bytes_after(offered, *index, episode->start_ns),
                          (uint32_t)scenario->steps.count, (uint32_t)count});
        for (size_t i = 0; i < count; i++) {
            RS_PUSH(scenario->steps, hops[i]);
            RS_PUSH(model->hops, hops[i]);
        }
    }
    rs_indexes_make_set(&model->hops);
    RS_EACH (const uint32_t, hop, model->hops)
        RS_PUSH(scenario->hops,
                (rs_pfc_hop){.bytes_per_ns = rs_hop_node(offered->layout, *hop)->bytes_per_ns});
    RS_EACH (uint32_t, step, scenario->steps) {
        uint32_t hop = *step;
        *step = rs_index_position(&model->hops, hop);
        int32_t *cables = &scenario->hops.at[*step].cables;
        *cables = rs_cables_used(offered->layout, hop, *cables + 1);
    }
}

void rs_model_episode(const rs_episodes *episodes, const rs_episode *episode, bool keeps_history,
                      rs_episode_model *model)
{
    rs_indexes feeders = {0};
    *model = (rs_episode_model){.scenario = {.settings = episodes->settings, .keeps_history = keeps_history}};
    choose_flows(&episodes->offered, episode, &feeders, &model->flows);
    build_scenario(&episodes->offered, episode, model);
    model->feeds = rs_alloc(model->hops.count, sizeof *model->feeds);
    RS_EACH (const uint32_t, hop, feeders)
        model->feeds[rs_index_position(&model->hops, *hop)] = true;
    RS_FREE(feeders);
    model->scenario.most_events = FEWEST_EVENTS + episode_budget / (model->scenario.steps.count + 1);
    rs_pfc_run(&model->scenario, &model->result);
}

void rs_episode_model_free(rs_episode_model *model)
{
    rs_pfc_result_free(&model->result);
    rs_pfc_scenario_free(&model->scenario);
    RS_FREE(model->flows);
    RS_FREE(model->hops);
    free(model->feeds);
}

static bool is_victim(const rs_episode_model *model, const rs_episode *episode, size_t flow)
{
    const rs_pfc_flow *path = &model->scenario.flows.at[flow];
    for (uint32_t i = 0; i < path->step_count; i++)
        if (model->hops.at[model->scenario.steps.at[path->first_step + i]] == episode->hop)
            return false;
    return model->result.flows[flow].is_victim;
}

static void take_victims(const rs_offered *offered, const rs_episode_model *model, rs_arena *arena,
                         rs_episode *episode)
{
    rs_ranks victims = {0};
    RS_VEC(rs_episode_flow) found = {0};
    for (size_t i = episode->flow_count; i < model->flows.count; i++) {
        uint32_t index = model->flows.at[i];
        const rs_flow *flow = &offered->flows->all.at[index];
        if (is_victim(model, episode, i)) {
            RS_PUSH(found,
                    (rs_episode_flow){index, (float)(rs_offered_end(offered, index) - flow->start_ns)});
            RS_PUSH(victims, flow->dst);
        }
    }
    if (found.count) {
        rs_episode_flow *flows = rs_arena_alloc(arena, episode->flow_count + found.count, sizeof *flows);
        memcpy(flows, episode->flows, episode->flow_count * sizeof *flows);
        memcpy(flows + episode->flow_count, found.at, found.count * sizeof *flows);
        episode->flows = flows;
        episode->victim_flow_count = (uint32_t)found.count;
        rs_ranks_make_set(&victims);
        episode->victims = rs_rank_list_of(arena, &victims);
    }
    RS_FREE(found);
    RS_FREE(victims);
}

void rs_take_pauses(const rs_offered *offered, const rs_episode_model *model, rs_arena *arena,
                    rs_episode *episode)
{
    episode->pause_ns = 0;
    for (size_t i = 0; i < model->hops.count; i++)
        if (model->feeds[i] && model->hops.at[i] / 2 < offered->layout->card_count)
            episode->pause_ns = rs_greater(model->result.hops[i].paused_ns, episode->pause_ns);
    take_victims(offered, model, arena, episode);
    episode->is_capped = model->result.is_capped;
}

static int deepest_first(const void *a, const void *b, const void *context)
{
    const rs_pfc_hop_result *hops = context;
    return RS_ORDER(rint(hops[*(const uint32_t *)b].peak_bytes), rint(hops[*(const uint32_t *)a].peak_bytes));
}

void rs_list_queues(const rs_episode_model *model, rs_indexes *queues)
{
    for (uint32_t i = 0; i < model->hops.count; i++)
        if (model->feeds[i])
            RS_PUSH(*queues, i);
    RS_SORT(*queues, deepest_first, model->result.hops);
}

/* Returns what it cost. */
static size_t model_one(rs_episodes *episodes, rs_episode *episode, rs_arena *arena)
{
    rs_episode_model model;
    rs_model_episode(episodes, episode, false, &model);
    rs_take_pauses(&episodes->offered, &model, arena, episode);
    episodes->capped_count += episode->is_capped;
    episodes->model_events += model.result.events;
    size_t cost = (model.result.events + FEWEST_EVENTS) * model.scenario.steps.count;
    rs_episode_model_free(&model);
    return cost;
}

typedef struct {
    int64_t turn;
    rs_episode *episode;
} waiting;

static int by_backlog(const void *a, const void *b, const void *context)
{
    (void)context;
    return RS_ORDER(((const waiting *)b)->episode->backlog_bytes,
                    ((const waiting *)a)->episode->backlog_bytes);
}

/* The worst of each series goes first, and then each one's next, so that the budget reaches every place. */
void rs_model_episodes(rs_episodes *episodes, rs_arena *arena)
{
    RS_VEC(waiting) queue = {0};
    int64_t *turns = rs_alloc(episodes->series_count, sizeof *turns);
    RS_EACH (rs_episode, episode, episodes->all)
        if (episode->grade >= RS_PFC_LIKELY)
            RS_PUSH(queue, (waiting){0, episode});
    RS_SORT(queue, by_backlog, NULL);
    RS_EACH (waiting, next, queue)
        next->turn = turns[next->episode->series]++;
    RS_SORT_BY_KEY(queue);
    size_t spent = 0;
    RS_EACH (const waiting, next, queue)
        if (spent < total_budget)
            spent += model_one(episodes, next->episode, arena);
        else
            episodes->unmodelled_count++;
    free(turns);
    RS_FREE(queue);
}
