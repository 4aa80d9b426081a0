#include "view/incast_list.h"

#include "base/sort.h"

#include <inttypes.h>

static bool selects_flow(const rs_selection *selection, const rs_flow *flow)
{
    return rs_selects_rank(selection, flow->src) || rs_selects_rank(selection, flow->dst);
}

static bool selects_episode(const rs_selection *selection, const rs_incast *incast, const rs_episode *episode)
{
    if (!rs_selects_step(selection, rs_episode_step(incast, episode)))
        return false;
    for (size_t i = 0; i < episode->flow_count + episode->victim_flow_count; i++)
        if (selects_flow(selection, rs_episode_flow_at(incast, episode, i)))
            return true;
    return false;
}

static int compare_harm(const rs_episode *a, const rs_episode *b)
{
    return a->grade != b->grade                   ? RS_ORDER(b->grade, a->grade)
           : a->uncertain != b->uncertain         ? RS_ORDER(a->uncertain, b->uncertain)
           : a->backlog_bytes != b->backlog_bytes ? RS_ORDER(b->backlog_bytes, a->backlog_bytes)
                                                  : RS_ORDER(b->flow_count, a->flow_count);
}

static int by_harm(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_harm(*(const rs_episode *const *)a, *(const rs_episode *const *)b);
}

static int by_id(const void *a, const void *b, const void *context)
{
    (void)context;
    return RS_ORDER(*(const rs_episode *const *)a, *(const rs_episode *const *)b);
}

static int by_series(const void *a, const void *b, const void *context)
{
    (void)context;
    return RS_ORDER((*(const rs_episode *const *)a)->series, (*(const rs_episode *const *)b)->series);
}

static int worst_series_first(const void *first, const void *second, const void *context)
{
    const rs_series *a = first, *b = second;
    double a_ns = rs_greater(a->pause_ns, 0), b_ns = rs_greater(b->pause_ns, 0);
    (void)context;
    if (a->worst->grade == b->worst->grade && a->worst->uncertain == b->worst->uncertain && a_ns != b_ns)
        return RS_ORDER(b_ns, a_ns);
    return compare_harm(a->worst, b->worst);
}

void rs_keep_worst(rs_episode_refs *episodes, size_t count)
{
    if (count >= episodes->count)
        return;
    RS_SORT(*episodes, by_harm, NULL);
    episodes->count = count;
    RS_SORT(*episodes, by_id, NULL);
}

void rs_add_episode_groups(const rs_incast *incast, const rs_episode *episode, rs_indexes *groups)
{
    for (size_t i = 0; i < episode->flow_count; i++) {
        uint32_t group = rs_flow_group(incast->matching, rs_episode_flow_at(incast, episode, i));
        if (rs_index_position(groups, group) == RS_NONE) {
            RS_PUSH(*groups, group);
            rs_indexes_make_set(groups);
        }
    }
}

rs_rank_list rs_episode_receivers(const rs_incast *incast, const rs_episode *episode, rs_arena *arena)
{
    rs_ranks ranks = {0};
    for (size_t i = 0; i < episode->flow_count; i++)
        RS_PUSH(ranks, rs_episode_flow_at(incast, episode, i)->dst);
    rs_ranks_make_set(&ranks);
    rs_rank_list list = rs_rank_list_of(arena, &ranks);
    RS_FREE(ranks);
    return list;
}

static rs_series fold(const rs_question *question, const rs_incast *incast, const rs_episode *const *episodes,
                      size_t count)
{
    rs_series series = {episodes[0], count, .load = NAN};
    rs_ranks senders = {0};
    size_t steps = question->selection.one_step ? 1 : question->cluster->step_ids.count;
    double repeats = 0, pausing = 0, modelled = 0;
    for (size_t i = 0; i < count; i++) {
        const rs_episode *episode = episodes[i];
        series.worst = compare_harm(episode, series.worst) < 0 ? episode : series.worst;
        series.load = fmax(series.load, episode->load);
        repeats += episode->overlaps ? episode->overlaps : 1;
        if (episode->grade >= RS_PFC_LIKELY) {
            pausing++;
            modelled += !isnan(episode->pause_ns);
            series.pause_ns += rs_greater(episode->pause_ns, 0);
        }
        for (int32_t s = 0; s < episode->senders.count; s++)
            RS_PUSH(senders, rs_rank_list_at(&episode->senders, s));
        rs_add_episode_groups(incast, episode, &series.groups);
    }
    series.per_step = repeats / (double)steps;
    if (pausing > 0)
        series.pause_ns = modelled > 0 ? series.pause_ns * pausing / modelled / (double)steps : NAN;
    rs_ranks_make_set(&senders);
    series.senders = rs_rank_list_of(question->arena, &senders);
    RS_FREE(senders);
    return series;
}

static void count_flows(const rs_selection *selection, const rs_incast *incast, rs_incast_list *list)
{
    const rs_matching *matching = incast->matching;
    RS_EACH (const rs_flow, flow, incast->flows.all) {
        if (!selects_flow(selection, flow) ||
            (selection->one_step &&
             matching->cluster->step_ids.at[matching->calls.at[flow->call].step] != selection->step))
            continue;
        list->flow_count++;
        list->measured_count += flow->measured;
        list->bytes += flow->size_bytes;
    }
}

void rs_list_episodes(const rs_question *question, const rs_incast *incast, bool all, rs_incast_list *list)
{
    *list = (rs_incast_list){0};
    count_flows(&question->selection, incast, list);
    RS_EACH (const rs_episode, episode, incast->episodes.all) {
        if (!selects_episode(&question->selection, incast, episode))
            continue;
        *(episode->grade == RS_HARMLESS ? &list->harmless_count : &list->overload_count) += 1;
        if (all || episode->grade != RS_HARMLESS)
            RS_PUSH(list->episodes, episode);
    }
    const rs_episode **episodes = list->episodes.at;
    RS_SORT(list->episodes, by_series, NULL);
    for (size_t first = 0, end = 0; first < list->episodes.count; first = end) {
        while (end < list->episodes.count && episodes[end]->series == episodes[first]->series)
            end++;
        RS_PUSH(list->series, fold(question, incast, episodes + first, end - first));
        list->overloaded_series += episodes[first]->grade != RS_HARMLESS;
    }
    RS_SORT(list->episodes, by_id, NULL);
    RS_SORT(list->series, worst_series_first, NULL);
}

void rs_incast_list_free(rs_incast_list *list)
{
    RS_EACH (rs_series, series, list->series)
        RS_FREE(series->groups);
    RS_FREE(list->series);
    RS_FREE(list->episodes);
}

bool rs_view_episode(const rs_question *question, const rs_incast *incast, int64_t id,
                     rs_episode_detail *detail, rs_error *err)
{
    size_t count = incast->episodes.all.count;
    if (!count)
        return rs_fail(err, RS_ERR_USAGE, "there is no episode %" PRId64 "; the profile has none", id);
    if (id < 0 || (size_t)id >= count)
        return rs_fail(err, RS_ERR_USAGE,
                       "there is no episode %" PRId64 "; the profile has episodes 0 to %zu", id, count - 1);
    *detail = (rs_episode_detail){id, .episode = incast->episodes.all.at[id]};
    if (detail->episode.grade != RS_HARMLESS)
        rs_model_episode(&incast->episodes, &detail->episode, true, &detail->model);
    if (isnan(detail->episode.pause_ns))
        rs_take_pauses(&incast->episodes.offered, &detail->model, question->arena, &detail->episode);
    return true;
}

double rs_episode_flow_delay(const rs_episode_detail *detail, size_t position)
{
    const rs_episode_model *model = &detail->model;
    for (size_t i = position; i < model->flows.count; i++)
        if (model->flows.at[i] == detail->episode.flows[position].flow)
            return isnan(model->result.flows[i].finish_ns) ? NAN : model->result.flows[i].delay_ns;
    return NAN;
}
