#include "base/text.h"
#include "cli/grid.h"
#include "cli/incast_print.h"

enum { USUAL_ROWS = 24, LONGEST_LIST = 60, MOST_GROUPS = 4 };

static void print_line(const rs_terminal *term, const char *english_label, const char *text)
{
    enum { LABEL_WIDTH = 12 };
    const char *label = RS_LABEL(term, english_label);
    int padding = LABEL_WIDTH - (int)rs_text_width(rs_str_of(label));
    if (text)
        rs_print_paragraph(term, RS_DIM, rs_arena_format(term->arena, "  %s%*s", label, padding, ""),
                           RS_PLAIN, text);
}

static const char *join(const rs_terminal *term, const char *list, const char *item)
{
    return list && item ? rs_arena_format(term->arena, "%s, %s", list, item) : list ? list : item;
}

static void print_traffic(const rs_terminal *term, const rs_incast *incast, const rs_episode *episode)
{
    rs_indexes groups = {0};
    rs_texts operations = {0};
    rs_rank_list receivers = rs_episode_receivers(incast, episode, term->arena);
    const char *names = NULL, *kinds = NULL;
    rs_add_episode_groups(incast, episode, &groups);
    rs_episode_operations(incast, episode, &operations);
    for (size_t i = 0; i < groups.count && i < MOST_GROUPS; i++)
        names = join(term, names, rs_group_text(term->arena, incast, groups.at[i]));
    if (groups.count > MOST_GROUPS)
        names = RS_SAY(term, "%s, ... (%zu in all)", names, groups.count);
    RS_EACH (const char *const, operation, operations)
        kinds = join(term, kinds, *operation);
    print_line(term, "Senders", rs_rank_list_text(term->arena, &episode->senders, LONGEST_LIST));
    if (episode->kind != RS_NPU_INCAST)
        print_line(term, "Receivers", rs_rank_list_text(term->arena, &receivers, LONGEST_LIST));
    print_line(term, groups.count > 1 ? "In groups" : "Group",
               names ? names : RS_LABEL(term, "not recorded"));
    print_line(term, "Operations",
               RS_SAY(term, "%s (flows: %s)", kinds ? kinds : "-",
                      RS_LABEL(term, rs_episode_quality(incast, episode))));
    RS_FREE(groups);
    RS_FREE(operations);
}

static void print_pauses(const rs_question *question, const rs_terminal *term, const rs_episode *episode)
{
    const char *paused = rs_time_text(term->arena, episode->pause_ns);
    print_line(term, "Pause time",
               isnan(episode->pause_ns) ? RS_LABEL(term, "not modelled; see the notes")
               : episode->is_capped
                   ? RS_SAY(term, "at least %s for the sender that is paused longest", paused)
                   : RS_SAY(term, "%s for the sender that is paused longest", paused));
    if (episode->victims.count)
        print_line(term, "Victims",
                   RS_SAY(term, "%s, whose incoming flows only share a paused link",
                          rs_rank_list_text(term->arena, &episode->victims, LONGEST_LIST)));
    print_line(term, "Counters", rs_check_text(question, episode));
}

void rs_describe_episode(const rs_question *question, const rs_terminal *term, const rs_incast *incast,
                         const rs_episode *episode, int64_t id, const rs_series *series)
{
    int64_t step = rs_episode_step(incast, episode);
    const char *time =
        RS_SAY(term, "episode %s, at %.3f ms for %s", rs_show_int(term, id), episode->start_ns / 1e6,
               rs_time_text(term->arena, episode->end_ns - episode->start_ns));
    rs_print_paragraph(
        term, RS_PLAIN, "", episode->grade >= RS_PFC_LIKELY ? RS_YELLOW : RS_BOLD,
        RS_SAY(term, "%s: %s", rs_case_text(question, episode), rs_grade_text(question, episode->grade)));
    print_line(term, "Place", rs_place_text(question, incast, episode));
    print_line(term, "When",
               step == RS_NO_STEP ? time : RS_SAY(term, "%s, in step %s", time, rs_show_int(term, step)));
    if (series)
        print_line(term, "Repeats",
                   RS_SAY(term, "%.1f per step, %zu in all", series->per_step, series->count));
    print_traffic(term, incast, episode);
    if (episode->grade != RS_HARMLESS) {
        print_line(term, "Load",
                   RS_SAY(term, "%.2f times the link's %.0f Gb/s, for a backlog of %s", episode->load,
                          rs_hop_node(&incast->layout, episode->hop)->bytes_per_ns * 8,
                          rs_bytes_text(term->arena, episode->backlog_bytes)));
        print_line(term, "XOFF", rs_threshold_text(question, incast, episode));
    }
    if (episode->grade >= RS_PFC_LIKELY)
        print_pauses(question, term, episode);
    print_line(term, "Uncertain", rs_doubt_text(question, episode));
    print_line(term, "What to do", rs_incast_advice(question, episode));
}

static size_t rows_of(const rs_question *question, size_t count)
{
    return question->top != RS_TOP_UNSET ? rs_question_limit(question, count)
                                         : (size_t)rs_min((int64_t)count, USUAL_ROWS);
}

static void print_flows(const rs_question *question, const rs_terminal *term, const rs_incast *incast,
                        const rs_episode_detail *detail)
{
    static const char *const headings[] = {"Sender",      "Receiver",     "Data",
                                           "Start\n(ms)", "Length\n(ms)", "Delay\n(ms)"};
    const rs_episode *episode = &detail->episode;
    size_t count = episode->flow_count + episode->victim_flow_count, shown = rows_of(question, count);
    rs_grid grid = {.term = term, .key_count = 2};
    rs_print_heading(term, RS_LABEL(term, "Flows"));
    for (size_t i = 0; i < RS_COUNT(headings); i++)
        rs_grid_add_column(&grid, RS_NUMBER, headings[i]);
    rs_grid_add_column(&grid, RS_NAME, "Group");
    rs_grid_add_column(&grid, RS_WORD, "");
    for (size_t i = 0; i < shown; i++) {
        const rs_flow *flow = rs_episode_flow_at(incast, episode, i);
        rs_grid_add(&grid, rs_show_int(term, flow->src));
        rs_grid_add(&grid, rs_show_int(term, flow->dst));
        rs_grid_add(&grid, rs_bytes_text(term->arena, flow->size_bytes));
        rs_grid_add(&grid, rs_show_real(term, flow->start_ns / 1e6, 3));
        rs_grid_add(&grid, rs_show_real(term, (flow->end_ns - flow->start_ns) / 1e6, 3));
        rs_grid_add(&grid, rs_show_real(term, rs_episode_flow_delay(detail, i) / 1e6, 3));
        rs_grid_add(&grid, rs_group_text(term->arena, incast, rs_flow_group(incast->matching, flow)));
        rs_grid_add(&grid, i < episode->flow_count ? "" : RS_LABEL(term, "victim"));
    }
    rs_grid_finish(&grid);
    rs_print_top_hint(term, shown, count);
}

static void print_queues(const rs_question *question, const rs_terminal *term, const rs_incast *incast,
                         const rs_episode_detail *detail)
{
    static const char *const headings[] = {"Peak", "First XOFF\n(ms)", "Pauses", "Paused\n(ms)"};
    const rs_episode_model *model = &detail->model;
    rs_indexes queues = {0};
    rs_grid grid = {.term = term, .key_count = 1};
    rs_list_queues(model, &queues);
    size_t shown = rows_of(question, queues.count);
    rs_print_heading(term, RS_LABEL(term, "Queues in the model, by the link that feeds them"));
    rs_grid_add_column(&grid, RS_NAME, "Link");
    for (size_t i = 0; i < RS_COUNT(headings); i++)
        rs_grid_add_column(&grid, RS_NUMBER, headings[i]);
    for (size_t i = 0; i < shown; i++) {
        const rs_pfc_hop_result *queue = &model->result.hops[queues.at[i]];
        rs_grid_add(&grid, rs_hop_text(question, &incast->layout, model->hops.at[queues.at[i]]));
        rs_grid_add(&grid, rs_bytes_text(term->arena, queue->peak_bytes));
        rs_grid_add(&grid, rs_show_real(term, (detail->episode.start_ns + queue->first_xoff_ns) / 1e6, 3));
        rs_grid_add(&grid, rs_show_int(term, queue->pauses));
        rs_grid_add(&grid, rs_show_real(term, queue->paused_ns / 1e6, 3));
    }
    rs_grid_finish(&grid);
    rs_print_top_hint(term, shown, queues.count);
    RS_FREE(queues);
}

bool rs_print_episode(const rs_question *question, const rs_terminal *term, const rs_incast *incast,
                      int64_t id, rs_error *err)
{
    rs_episode_detail detail;
    if (!rs_view_episode(question, incast, id, &detail, err))
        return false;
    rs_describe_episode(question, term, incast, &detail.episode, id, NULL);
    print_flows(question, term, incast, &detail);
    if (detail.episode.grade != RS_HARMLESS)
        print_queues(question, term, incast, &detail);
    rs_episode_model_free(&detail.model);
    return true;
}
