#include "analyze/fabric/sweep.h"
#include "view/incast_json.h"

/* They bound the document. A curve that is cut short says until when it holds. */
enum { MOST_STEPS = 2000, MOST_QUEUES = 16, MOST_POINTS = 1000, MOST_FLOWS = 2000 };

static void put_point(rs_json_writer *out, double time_ns, double value)
{
    rs_put_array(out, NULL);
    rs_put_time(out, NULL, time_ns);
    rs_put_real(out, NULL, value);
    rs_put_array_end(out);
}

/* Where there are too many steps, each that is written has the peak of several. */
static void put_offered(rs_json_writer *out, const rs_incast *incast, const rs_episode *episode)
{
    rs_load_steps steps = {0};
    rs_sweep sweep = {.offered = &incast->episodes.offered, .steps = &steps};
    rs_sweep_hop(&sweep, episode->hop);
    size_t first = 0, end = 0;
    for (; end < steps.count && steps.at[end].time_ns < episode->end_ns; end++)
        first = steps.at[end].time_ns <= episode->start_ns ? end : first;
    size_t stride = (size_t)rs_divide_up(end - first, MOST_STEPS);
    rs_put_array(out, "offered");
    for (size_t i = first; i < end; i += stride) {
        double peak = 0;
        for (size_t j = i; j < i + stride && j < end; j++)
            peak = rs_greater(steps.at[j].bytes_per_ns, peak);
        put_point(out, rs_greater(steps.at[i].time_ns, episode->start_ns), peak);
    }
    put_point(out, episode->end_ns, 0);
    rs_put_array_end(out);
    rs_sweep_free(&sweep);
    RS_FREE(steps);
}

/* The corners of a queue. Beyond the bound, the lowest and the highest of each run of them. */
static void put_depths(rs_json_writer *out, const rs_pfc_result *result, uint32_t hop, double origin_ns)
{
    RS_VEC(rs_pfc_depth) depths = {0};
    RS_EACH (const rs_pfc_depth, depth, result->depths)
        if (depth->hop == hop)
            RS_PUSH(depths, *depth);
    size_t stride = 2 * (size_t)rs_divide_up(depths.count, MOST_POINTS);
    rs_put_array(out, "points");
    for (size_t i = 0; i < depths.count; i += stride) {
        const rs_pfc_depth *low = &depths.at[i], *high = low;
        for (size_t j = i; j < i + stride && j < depths.count; j++) {
            low = depths.at[j].bytes < low->bytes ? &depths.at[j] : low;
            high = depths.at[j].bytes >= high->bytes ? &depths.at[j] : high;
        }
        const rs_pfc_depth *early = low < high ? low : high, *late = low < high ? high : low;
        put_point(out, origin_ns + early->time_ns, rint(early->bytes));
        if (late != early)
            put_point(out, origin_ns + late->time_ns, rint(late->bytes));
    }
    rs_put_array_end(out);
    RS_FREE(depths);
}

/* Beyond the bound, neighbouring pauses are written as one. */
static void put_pauses(rs_json_writer *out, const rs_pfc_result *result, uint32_t hop, double origin_ns)
{
    rs_samples edges = {0};
    RS_EACH (const rs_pfc_signal, signal, result->signals)
        if (signal->hop == hop && signal->stops == (edges.count % 2 == 0))
            RS_PUSH(edges, signal->time_ns);
    if (edges.count % 2)
        RS_PUSH(edges, rs_greater(result->history_end_ns, *RS_LAST(edges)));
    size_t stride = 2 * (size_t)rs_divide_up(edges.count, MOST_POINTS);
    rs_put_bool(out, "pauses_merged", stride > 2);
    rs_put_array(out, "pauses");
    for (size_t i = 0; i < edges.count; i += stride) {
        rs_put_array(out, NULL);
        rs_put_time(out, NULL, origin_ns + edges.at[i]);
        rs_put_time(out, NULL,
                    origin_ns + edges.at[(i + stride < edges.count ? i + stride : edges.count) - 1]);
        rs_put_array_end(out);
    }
    rs_put_array_end(out);
    RS_FREE(edges);
}

static void put_queues(rs_json_writer *out, const rs_question *question, const rs_incast *incast,
                       const rs_episode_detail *detail)
{
    const rs_episode_model *model = &detail->model;
    rs_indexes queues = {0};
    rs_list_queues(model, &queues);
    rs_put_int(out, "queue_count", (int64_t)queues.count);
    rs_put_time(out, "queues_end_us",
                queues.count ? detail->episode.start_ns + model->result.history_end_ns : NAN);
    rs_put_array(out, "queues");
    for (size_t i = 0; i < queues.count && i < MOST_QUEUES; i++) {
        uint32_t hop = queues.at[i];
        rs_put_object(out, NULL);
        rs_put_int(out, "hop", model->hops.at[hop]);
        rs_put_string(out, "name", rs_hop_text(question, &incast->layout, model->hops.at[hop]));
        rs_put_int(out, "cables", model->scenario.hops.at[hop].cables);
        rs_put_int(out, "pause_count", model->result.hops[hop].pauses);
        rs_put_time(out, "paused_us", model->result.hops[hop].paused_ns);
        rs_put_int(out, "peak_bytes", rs_whole(model->result.hops[hop].peak_bytes));
        put_depths(out, &model->result, hop, detail->episode.start_ns);
        put_pauses(out, &model->result, hop, detail->episode.start_ns);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
    RS_FREE(queues);
}

static void put_flow(rs_json_writer *out, const rs_question *question, const rs_incast *incast,
                     const rs_episode_detail *detail, size_t position)
{
    const rs_flow *flow = rs_episode_flow_at(incast, &detail->episode, position);
    rs_put_object(out, NULL);
    rs_put_int(out, "src", flow->src);
    rs_put_int(out, "dst", flow->dst);
    rs_put_int(out, "bytes", rs_whole(flow->size_bytes));
    rs_put_time(out, "start_us", flow->start_ns);
    rs_put_time(out, "duration_us", flow->end_ns - flow->start_ns);
    rs_put_group_title(out, "group", question, incast, rs_flow_group(incast->matching, flow));
    rs_put_string(out, "group_label",
                  rs_group_text(question->arena, incast, rs_flow_group(incast->matching, flow)));
    rs_put_string(out, "operation", rs_flow_operation(incast, flow));
    rs_put_string(out, "quality", flow->measured ? "measured" : "modelled");
    rs_put_string(out, "role", position < detail->episode.flow_count ? "contributor" : "victim");
    rs_put_time(out, "delay_us", rs_episode_flow_delay(detail, position));
    rs_put_object_end(out);
}

bool rs_incast_episode_json(const rs_question *question, const rs_incast *incast, int64_t id, FILE *file,
                            rs_error *err)
{
    rs_json_writer document, *out = &document;
    rs_episode_detail detail;
    if (!rs_view_episode(question, incast, id, &detail, err))
        return false;
    const rs_episode *episode = &detail.episode;
    size_t flow_count = episode->flow_count + episode->victim_flow_count;
    rs_document_begin(out, file);
    rs_put_object(out, "episode");
    rs_put_episode(out, question, incast, episode, id);
    rs_put_string(out, "advice", rs_incast_advice(question, episode));
    double capacity = rs_hop_node(&incast->layout, episode->hop)->bytes_per_ns;
    rs_put_real(out, "capacity_gb_per_s", isinf(capacity) ? NAN : capacity);
    rs_put_int(out, "xoff_bytes", rs_whole(incast->episodes.settings.xoff_bytes));
    rs_put_int(out, "xon_bytes", rs_whole(incast->episodes.settings.xon_bytes));
    put_offered(out, incast, episode);
    put_queues(out, question, incast, &detail);
    rs_put_int(out, "flow_count", (int64_t)flow_count);
    rs_put_array(out, "flows");
    for (size_t i = 0; i < flow_count && (i < MOST_FLOWS || question->top == RS_TOP_ALL); i++)
        put_flow(out, question, incast, &detail, i);
    rs_put_array_end(out);
    rs_put_object_end(out);
    rs_log_include(question->log, &incast->log);
    rs_document_end(out, question->log);
    rs_episode_model_free(&detail.model);
    return true;
}
