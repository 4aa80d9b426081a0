#include "cli/pfc_print.h"

#include "cli/grid.h"

enum { USUAL_ROWS = 20 };

typedef struct {
    const rs_terminal *term;
    const rs_question *question;
    const rs_pfc_answer *answer;
    size_t most_rows;
} printer;

static const char *size_text(const printer *out, double bytes)
{
    return rs_pfc_size_text(out->question, out->answer, bytes);
}

static const char *time_text(const printer *out, double time)
{
    return rs_pfc_time_text(out->question, out->answer, time);
}

static void add_time_column(const printer *out, rs_grid *grid, const char *heading)
{
    const rs_terminal *term = out->term;
    rs_grid_add_column(grid, RS_NUMBER,
                       rs_arena_format(term->arena, "%s\n(%s)", RS_LABEL(term, heading),
                                       rs_pfc_in_ticks(out->answer) ? RS_LABEL(term, "ticks") : "us"));
}

static void finish_table(const printer *out, rs_grid *grid, size_t rows)
{
    rs_grid_finish(grid);
    if (rows > out->most_rows)
        rs_print_hint(out->term,
                      RS_SAY(out->term, "The first %zu of %zu; --all lists the rest.", out->most_rows, rows));
}

static void print_settings(const printer *out)
{
    const rs_terminal *term = out->term;
    const rs_pfc_plan *plan = out->answer->plan;
    const rs_pfc_settings *settings = &out->answer->settings;
    const char *watermark = size_text(out, settings->xoff_bytes);
    const char *buffer = plan->buffer > 0 ? size_text(out, plan->buffer) : RS_LABEL(term, "not given");
    const char *service = RS_LABEL(term, plan->by_priority ? "by priority" : "fairly");
    rs_print_paragraph(
        term, RS_PLAIN, "", RS_DIM,
        plan->is_pfc_off
            ? RS_SAY(term, "Each ingress: watermark %s, buffer %s, PFC off, served %s.", watermark, buffer,
                     service)
            : RS_SAY(term, "Each ingress: watermark %s, XON %s, buffer %s, loop delay %s, served %s.",
                     watermark, size_text(out, settings->xon_bytes), buffer,
                     rs_pfc_span_text(out->question, out->answer, settings->delay_ns), service));
}

static void print_signals(const printer *out)
{
    const rs_terminal *term = out->term;
    const rs_pfc_result *result = &out->answer->result;
    if (!result->signals.count)
        return;
    rs_print_heading(term, RS_LABEL(term, "Signals"));
    rs_grid grid = {.term = term};
    add_time_column(out, &grid, "At");
    rs_grid_add_column(&grid, RS_WORD, "Signal");
    rs_grid_add_column(&grid, RS_NAME, "Hop");
    for (size_t i = 0; i < result->signals.count && i < out->most_rows; i++) {
        const rs_pfc_signal *signal = &result->signals.at[i];
        rs_grid_add(&grid, time_text(out, signal->time_ns));
        rs_grid_add(&grid, RS_LABEL(term, signal->stops ? "stop" : "continue"));
        rs_grid_add(&grid, out->answer->plan->hops.at[signal->hop].name);
    }
    finish_table(out, &grid, result->signals.count);
    if (!rs_pfc_has_all_history(out->answer))
        rs_print_hint(term, RS_SAY(term, "Signals after %s are too many to list, but count below.",
                                   rs_pfc_span_text(out->question, out->answer, result->history_end_ns)));
}

static void print_hops(const printer *out)
{
    const rs_terminal *term = out->term;
    const rs_pfc_answer *answer = out->answer;
    const rs_pfc_plan *plan = answer->plan;
    rs_print_heading(term, RS_LABEL(term, "Hops"));
    rs_grid grid = {.term = term, .key_count = 1};
    rs_grid_add_column(&grid, RS_NAME, "Hop");
    rs_grid_add_column(&grid, RS_NUMBER, "Line\nrate");
    rs_grid_add_column(&grid, RS_NUMBER, "Peak\nbacklog");
    add_time_column(out, &grid, "First XOFF");
    rs_grid_add_column(&grid, RS_NUMBER, "Pauses");
    add_time_column(out, &grid, "Paused");
    rs_grid_add_column(&grid, RS_NAME, "Because\nof");
    for (size_t i = 0; i < plan->hops.count && i < out->most_rows; i++) {
        const rs_pfc_hop_result *hop = &answer->result.hops[i];
        rs_grid_add(&grid, plan->hops.at[i].name);
        rs_grid_add(&grid, rs_pfc_rate_text(out->question, answer, plan->hops.at[i].rate));
        rs_grid_add(&grid, answer->has_counter[i] ? size_text(out, hop->peak_bytes) : NULL);
        rs_grid_add(&grid, time_text(out, hop->first_xoff_ns));
        rs_grid_add(&grid, rs_show_int(term, hop->pauses));
        rs_grid_add(&grid, time_text(out, hop->paused_ns));
        rs_grid_add(&grid, hop->root == UINT32_MAX ? NULL : plan->hops.at[hop->root].name);
    }
    finish_table(out, &grid, plan->hops.count);
    if (answer->peak_together > 0)
        rs_print_hint(
            term, RS_SAY(term, "All backlogs together peak at %s.", size_text(out, answer->peak_together)));
}

static void print_flows(const printer *out)
{
    const rs_terminal *term = out->term;
    const rs_pfc_plan *plan = out->answer->plan;
    rs_print_heading(term, RS_LABEL(term, "Flows"));
    rs_grid grid = {.term = term, .key_count = 1};
    rs_grid_add_column(&grid, RS_NAME, "Flow");
    rs_grid_add_column(&grid, RS_NUMBER, "Size");
    add_time_column(out, &grid, "Starts");
    add_time_column(out, &grid, "Through");
    add_time_column(out, &grid, "Delayed");
    rs_grid_add_column(&grid, RS_WORD, "Role");
    for (size_t i = 0; i < plan->flows.count && i < out->most_rows; i++) {
        const rs_pfc_flow_result *flow = &out->answer->result.flows[i];
        const char *role = rs_pfc_role(out->answer, i);
        rs_grid_add(&grid, plan->flows.at[i].name);
        rs_grid_add(&grid, size_text(out, plan->flows.at[i].size));
        rs_grid_add(&grid, time_text(out, plan->flows.at[i].start));
        rs_grid_add(&grid, time_text(out, flow->finish_ns));
        rs_grid_add(&grid, time_text(out, flow->delay_ns));
        rs_grid_add(&grid, role ? RS_LABEL(term, role) : NULL);
    }
    finish_table(out, &grid, plan->flows.count);
}

void rs_print_pfc(const rs_terminal *term, const rs_question *question, const rs_pfc_answer *answer, bool all)
{
    printer out = {term, question, answer, all ? SIZE_MAX : USUAL_ROWS};
    print_settings(&out);
    print_signals(&out);
    print_hops(&out);
    print_flows(&out);
    fputc('\n', term->file);
    rs_print_paragraph(term, RS_PLAIN, "", RS_BOLD, rs_pfc_verdict(question, answer));
}
