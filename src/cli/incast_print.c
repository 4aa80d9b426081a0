#include "cli/incast_print.h"

#include "cli/grid.h"
#include "cli/ports_print.h"
#include "view/topology.h"

enum { USUAL_ROWS = 12, LONGEST_LIST = 16 };

static size_t rows_shown(const rs_question *question, size_t count)
{
    return question->top == RS_TOP_UNSET && count > USUAL_ROWS ? USUAL_ROWS
                                                               : rs_question_limit(question, count);
}

static void add_place_columns(rs_grid *grid)
{
    rs_grid_add_column(grid, RS_NAME, "Place");
    rs_grid_add_column(grid, RS_WORD, "Grade");
    rs_grid_add_column(grid, RS_NAME, "Senders");
    rs_grid_add_column(grid, RS_NUMBER, "Load");
}

static void add_place(rs_grid *grid, const rs_question *question, const rs_incast *incast,
                      const rs_episode *episode, const rs_rank_list *senders, double load)
{
    const rs_layout *layout = &incast->layout;
    rs_grid_add(grid, episode->kind == RS_NPU_INCAST || episode->grade == RS_HARMLESS
                          ? rs_node_text(question, layout, rs_episode_target(layout, episode))
                          : rs_hop_text(question, layout, episode->hop));
    rs_grid_add(grid, rs_arena_format(question->arena, "%s%s", rs_grade_text(question, episode->grade),
                                      episode->uncertain ? "?" : ""));
    rs_grid_add(grid, rs_rank_list_text(question->arena, senders, LONGEST_LIST));
    rs_grid_add(grid, load < 0.005 ? "<0.01" : rs_show_real(grid->term, load, 2));
}

static void print_series(const rs_question *question, const rs_terminal *term, const rs_incast *incast,
                         const char *title, const rs_series *first, size_t count)
{
    rs_grid grid = {.term = term, .key_count = 1};
    size_t shown = rows_shown(question, count);
    bool doubts = false;
    rs_print_heading(term, RS_LABEL(term, title));
    add_place_columns(&grid);
    rs_grid_add_column(&grid, RS_NUMBER, "Group\ncount");
    rs_grid_add_column(&grid, RS_NUMBER, "Per\nstep");
    rs_grid_add_column(&grid, RS_NUMBER, "Paused\n(ms/step)");
    rs_grid_add_column(&grid, RS_NUMBER, "Worst\nepisode");
    for (const rs_series *series = first; series < first + shown; series++) {
        add_place(&grid, question, incast, series->worst, &series->senders, series->load);
        rs_grid_add(
            &grid, series->groups.at[0] == RS_NONE ? NULL : rs_show_int(term, (int64_t)series->groups.count));
        rs_grid_add(&grid, rs_show_real(term, series->per_step, 1));
        rs_grid_add(&grid, rs_show_real(term, series->pause_ns / 1e6, 3));
        rs_grid_add(&grid, rs_show_int(term, rs_episode_id(incast, series->worst)));
        doubts |= series->worst->uncertain;
    }
    rs_grid_finish(&grid);
    rs_print_top_hint(term, shown, count);
    if (doubts)
        rs_print_hint(term, RS_LABEL(term, "? marks an uncertain grade; --episode ID says why."));
}

static void print_episodes(const rs_question *question, const rs_terminal *term, const rs_incast *incast,
                           rs_episode_refs *episodes)
{
    rs_grid grid = {.term = term, .key_count = 1};
    size_t count = episodes->count;
    rs_keep_worst(episodes, rows_shown(question, count));
    rs_print_heading(term, episodes->count < count ? RS_LABEL(term, "The worst episodes")
                                                   : RS_LABEL(term, "Episodes"));
    rs_grid_add_column(&grid, RS_NUMBER, "Episode");
    add_place_columns(&grid);
    rs_grid_add_column(&grid, RS_NUMBER, "Step");
    rs_grid_add_column(&grid, RS_NUMBER, "Start\n(ms)");
    rs_grid_add_column(&grid, RS_NUMBER, "Length\n(ms)");
    RS_EACH (const rs_episode *const, each, *episodes) {
        const rs_episode *episode = *each;
        rs_grid_add(&grid, rs_show_int(term, rs_episode_id(incast, episode)));
        add_place(&grid, question, incast, episode, &episode->senders, episode->load);
        rs_grid_add(&grid, rs_show_int(term, rs_episode_step(incast, episode)));
        rs_grid_add(&grid, rs_show_real(term, episode->start_ns / 1e6, 3));
        rs_grid_add(&grid, rs_show_real(term, (episode->end_ns - episode->start_ns) / 1e6, 3));
    }
    rs_grid_finish(&grid);
    rs_print_top_hint(term, episodes->count, count);
}

static void print_worst_of_each_case(const rs_question *question, const rs_terminal *term,
                                     const rs_incast *incast, const rs_incast_list *list)
{
    unsigned described = 0;
    for (size_t i = 0; i < rs_question_limit(question, list->overloaded_series); i++) {
        const rs_series *series = &list->series.at[i];
        if (!(described >> series->worst->kind & 1)) {
            fputc('\n', term->file);
            rs_describe_episode(question, term, incast, series->worst, rs_episode_id(incast, series->worst),
                                series);
        }
        described |= 1u << series->worst->kind;
    }
}

static void print_basis(const rs_question *question, const rs_terminal *term, const rs_incast *incast,
                        const rs_incast_list *list, bool all)
{
    const char *gaps = rs_incast_gaps(question, incast);
    fputc('\n', term->file);
    rs_print_hint(term, RS_SAY(term, "Flows through a switch: %zu measured and %zu modelled, %s in all.",
                               list->measured_count, list->flow_count - list->measured_count,
                               rs_bytes_text(term->arena, list->bytes)));
    rs_print_hint(term, rs_topology_text(question, &incast->layout));
    if (gaps && list->overload_count) /* else the verdict has said it */
        rs_print_hint(term, gaps);
    if (list->harmless_count && !all)
        rs_print_hint(term, RS_SAY(term, "Harmless overlaps: %zu; --all lists them.", list->harmless_count));
    if (list->overload_count)
        rs_print_hint(term,
                      RS_LABEL(term, "Pauses come from a model that leaves out ECN and has not been checked "
                                     "against a real switch. --episode ID shows flows and queues."));
}

void rs_print_incast(const rs_question *question, const rs_terminal *term, const rs_incast *incast, bool all)
{
    rs_incast_list list;
    rs_list_episodes(question, incast, all, &list);
    size_t overloaded = list.overloaded_series;
    rs_print_paragraph(term, RS_PLAIN, "", RS_BOLD, rs_incast_verdict(question, incast, &list));
    print_worst_of_each_case(question, term, incast, &list);
    if (overloaded > 1)
        print_series(question, term, incast, "Overloads, with their repeats", list.series.at, overloaded);
    if (list.series.count > overloaded)
        print_series(question, term, incast, "Harmless overlaps", list.series.at + overloaded,
                     list.series.count - overloaded);
    if (all && list.episodes.count)
        print_episodes(question, term, incast, &list.episodes);
    if (list.flow_count)
        print_basis(question, term, incast, &list, all);
    rs_print_ports(question, term, &incast->ports);
    rs_incast_list_free(&list);
}
