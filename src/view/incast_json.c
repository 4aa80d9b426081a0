#include "view/incast_json.h"

#include "base/sort.h"
#include "view/ports.h"
#include "view/topology.h"

#include <inttypes.h>

void rs_put_group_title(rs_json_writer *out, const char *key, const rs_question *question,
                        const rs_incast *incast, uint32_t group)
{
    rs_put_string(out, key,
                  group == RS_NONE ? NULL
                                   : rs_group_title(rs_group_at(incast->matching, group), question->arena));
}

static void put_groups(rs_json_writer *out, const rs_question *question, const rs_incast *incast,
                       const rs_indexes *groups)
{
    rs_put_array(out, "groups");
    RS_EACH (const uint32_t, group, *groups)
        if (*group != RS_NONE)
            rs_put_group_title(out, NULL, question, incast, *group);
    rs_put_array_end(out);
    rs_put_array(out, "group_labels");
    RS_EACH (const uint32_t, group, *groups)
        if (*group != RS_NONE)
            rs_put_string(out, NULL, rs_group_text(question->arena, incast, *group));
    rs_put_array_end(out);
}

static void put_place(rs_json_writer *out, const rs_question *question, const rs_incast *incast,
                      const rs_episode *episode)
{
    uint32_t target = rs_episode_target(&incast->layout, episode);
    rs_put_string(out, "case", rs_case_names[episode->kind]);
    if (episode->kind == RS_NPU_INCAST)
        rs_put_int(out, "target", target);
    else
        rs_put_string(out, "target", incast->layout.nodes.at[target].name);
    rs_put_string(out, "place", rs_place_text(question, incast, episode));
    rs_put_int(out, "hop", episode->hop);
    rs_put_string(out, "grade", rs_grade_names[episode->grade]);
    rs_put_bool(out, "uncertain", episode->uncertain);
}

/* The timeline's lanes of the captured senders and receivers. */
static void put_lanes(rs_json_writer *out, const rs_question *question, const rs_incast *incast,
                      const rs_episode *episode)
{
    RS_VEC(int64_t) lanes = {0};
    for (size_t i = 0; i < episode->flow_count + episode->victim_flow_count; i++) {
        const rs_flow *flow = rs_episode_flow_at(incast, episode, i);
        uint32_t group = rs_flow_group(incast->matching, flow);
        RS_PUSH(lanes, (int64_t)flow->src << 32 | group);
        RS_PUSH(lanes, (int64_t)flow->dst << 32 | group);
    }
    RS_SORT_BY_KEY(lanes);
    rs_put_array(out, "lanes");
    RS_EACH (const int64_t, lane, lanes) {
        int32_t rank = (int32_t)(*lane >> 32);
        uint32_t index = (uint32_t)*lane;
        const rs_group *group = rs_group_at(incast->matching, index);
        if ((lane > lanes.at && *lane == lane[-1]) || !rs_cluster_rank(question->cluster, rank))
            continue;
        rs_put_object(out, NULL);
        rs_put_int(out, "rank", rank);
        rs_put_string(out, "group", group ? rs_arena_format(question->arena, "%" PRIu64, group->id) : NULL);
        rs_put_string(out, "lane",
                      group ? rs_arena_format(question->arena, "%" PRId32 ".g%" PRIu32, rank, index)
                            : rs_arena_format(question->arena, "%" PRId32 ".g", rank));
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
    RS_FREE(lanes);
}

static void put_certainty(rs_json_writer *out, const rs_question *question, const rs_incast *incast,
                          const rs_episode *episode)
{
    double xoff_bytes = incast->episodes.settings.xoff_bytes;
    bool harmless = episode->grade == RS_HARMLESS;
    rs_put_string(out, "quality", rs_episode_quality(incast, episode));
    rs_put_string(out, "doubt", rs_doubt_text(question, episode));
    rs_put_real(out, "observed_fill", episode->fill);
    rs_put_string(
        out, "grade_at_quarter_xoff",
        rs_grade_names[harmless ? RS_HARMLESS : rs_grade_under(episode, xoff_bytes / RS_XOFF_RANGE)]);
    rs_put_string(
        out, "grade_at_fourfold_xoff",
        rs_grade_names[harmless ? RS_HARMLESS : rs_grade_under(episode, xoff_bytes * RS_XOFF_RANGE)]);
    rs_put_string(out, "counters", rs_check_names[episode->check]);
    rs_put_bool(out, "counters_for_whole_run", episode->is_seen_in_run);
    rs_put_bool(out, "capped", episode->is_capped);
}

void rs_put_episode(rs_json_writer *out, const rs_question *question, const rs_incast *incast,
                    const rs_episode *episode, int64_t id)
{
    rs_indexes groups = {0};
    rs_texts operations = {0};
    rs_rank_list receivers = rs_episode_receivers(incast, episode, question->arena);
    rs_add_episode_groups(incast, episode, &groups);
    rs_episode_operations(incast, episode, &operations);
    rs_put_int(out, "id", id);
    put_place(out, question, incast, episode);
    rs_put_int(out, "series", episode->series);
    rs_put_int(out, "step", rs_episode_step(incast, episode));
    rs_put_time(out, "start_us", episode->start_ns);
    rs_put_time(out, "duration_us", episode->end_ns - episode->start_ns);
    rs_put_real(out, "load", episode->load);
    rs_put_int(out, "backlog_bytes", rs_whole(episode->backlog_bytes));
    rs_put_int(out, "ingress_bytes", rs_whole(episode->ingress_bytes));
    rs_put_time(out, "pause_us", episode->pause_ns);
    rs_put_int(out, "overlaps", episode->overlaps ? episode->overlaps : 1);
    put_certainty(out, question, incast, episode);
    rs_put_ranks(out, "senders", &episode->senders);
    rs_put_ranks(out, "receivers", &receivers);
    if (isnan(episode->pause_ns))
        rs_put_null(out, "victims");
    else
        rs_put_ranks(out, "victims", &episode->victims);
    put_groups(out, question, incast, &groups);
    rs_put_array(out, "operations");
    RS_EACH (const char *const, operation, operations)
        rs_put_string(out, NULL, *operation);
    rs_put_array_end(out);
    put_lanes(out, question, incast, episode);
    RS_FREE(groups);
    RS_FREE(operations);
}

static void put_series(rs_json_writer *out, const rs_question *question, const rs_incast *incast,
                       const rs_series *series)
{
    rs_put_object(out, NULL);
    rs_put_int(out, "id", series->worst->series);
    put_place(out, question, incast, series->worst);
    rs_put_int(out, "episodes", (int64_t)series->count);
    rs_put_real(out, "per_step", series->per_step);
    rs_put_real(out, "load", series->load);
    rs_put_time(out, "pause_us", series->pause_ns);
    rs_put_int(out, "worst", rs_episode_id(incast, series->worst));
    rs_put_string(out, "advice", rs_incast_advice(question, series->worst));
    rs_put_ranks(out, "senders", &series->senders);
    put_groups(out, question, incast, &series->groups);
    rs_put_object_end(out);
}

static void put_hops(rs_json_writer *out, const rs_incast *incast, const rs_incast_list *list)
{
    struct {
        double load;
        rs_grade grade;
        int64_t count;
    } *hops = rs_alloc(incast->episodes.offered.hop_count, sizeof *hops);
    RS_EACH (const rs_episode *const, each, list->episodes) {
        const rs_episode *episode = *each;
        hops[episode->hop].load =
            hops[episode->hop].count++ ? fmax(hops[episode->hop].load, episode->load) : episode->load;
        hops[episode->hop].grade = (rs_grade)rs_max(hops[episode->hop].grade, episode->grade);
    }
    rs_put_array(out, "hops");
    for (uint32_t hop = 0; hop < incast->episodes.offered.hop_count; hop++) {
        if (!hops[hop].count)
            continue;
        rs_put_object(out, NULL);
        rs_put_int(out, "hop", hop);
        rs_put_real(out, "peak_load", hops[hop].load);
        rs_put_string(out, "grade", rs_grade_names[hops[hop].grade]);
        rs_put_int(out, "episodes", hops[hop].count);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
    free(hops);
}

static void put_totals(rs_json_writer *out, const rs_incast *incast, const rs_incast_list *list)
{
    const rs_episodes *episodes = &incast->episodes;
    rs_put_object(out, "flows");
    rs_put_int(out, "count", (int64_t)list->flow_count);
    rs_put_int(out, "measured", (int64_t)list->measured_count);
    rs_put_int(out, "modelled", (int64_t)(list->flow_count - list->measured_count));
    rs_put_int(out, "bytes", rs_whole(list->bytes));
    rs_put_int(out, "unsized_operations", (int64_t)incast->flows.unsized_calls);
    rs_put_int(out, "unplaced_operations", (int64_t)incast->flows.unplaced_calls);
    rs_put_bool(out, "assumes_algorithm", incast->flows.assumes_algorithm);
    rs_put_object_end(out);
    rs_put_object(out, "pfc");
    rs_put_int(out, "xoff_bytes", rs_whole(episodes->settings.xoff_bytes));
    rs_put_int(out, "xon_bytes", rs_whole(episodes->settings.xon_bytes));
    rs_put_time(out, "delay_us", episodes->settings.delay_ns);
    rs_put_int(out, "events", (int64_t)episodes->model_events);
    rs_put_int(out, "capped_episodes", (int64_t)episodes->capped_count);
    rs_put_int(out, "unmodelled_episodes", (int64_t)episodes->unmodelled_count);
    rs_put_object_end(out);
    rs_put_int(out, "harmless_count", (int64_t)list->harmless_count);
    rs_put_int(out, "series_count", (int64_t)list->series.count);
}

void rs_incast_series_json(const rs_question *question, const rs_incast *incast, bool all, uint32_t series,
                           FILE *file)
{
    rs_json_writer document, *out = &document;
    rs_incast_list list;
    rs_episode_refs shown = {0};
    rs_list_episodes(question, incast, all, &list);
    RS_EACH (const rs_episode *const, episode, list.episodes)
        if (series == RS_NONE || (*episode)->series == series)
            RS_PUSH(shown, *episode);
    rs_document_begin(out, file);
    rs_put_string(out, "verdict", rs_incast_verdict(question, incast, &list));
    put_totals(out, incast, &list);
    rs_put_int(out, "episode_count", (int64_t)shown.count);
    rs_keep_worst(&shown, rs_question_limit(question, shown.count));
    rs_put_array(out, "series");
    for (size_t i = 0; i < rs_question_limit(question, list.series.count); i++)
        put_series(out, question, incast, &list.series.at[i]);
    rs_put_array_end(out);
    rs_put_array(out, "episodes");
    RS_EACH (const rs_episode *const, episode, shown) {
        rs_put_object(out, NULL);
        rs_put_episode(out, question, incast, *episode, rs_episode_id(incast, *episode));
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
    put_hops(out, incast, &list);
    rs_put_topology(question, &incast->layout, out);
    rs_put_ports(out, "counters", question, &incast->ports);
    rs_log_include(question->log, &incast->log);
    rs_document_end(out, question->log);
    RS_FREE(shown);
    rs_incast_list_free(&list);
}

void rs_incast_json(const rs_question *question, const rs_incast *incast, bool all, FILE *file)
{
    rs_incast_series_json(question, incast, all, RS_NONE, file);
}
