#include "cli/ports_print.h"

#include "cli/grid.h"
#include "cli/log_print.h"

enum { MOST_ROWS = 16 };

typedef enum {
    HOST,
    DEVICE,
    INTERFACE,
    RANK,
    PAUSES,
    RATE,
    SPAN,
    SENT,
    CNPS_IN,
    CNPS_OUT,
    RESENT,
    COLUMNS
} column;

static const char *const headings[COLUMNS] = {
    "Host",         "Device",         "Interface",  "Rank",  "Pauses\nreceived", "Per\nsecond", "Over",
    "Pauses\nsent", "CNPs\nreceived", "CNPs\nsent", "Resent"};

static const char *cell_of(const rs_terminal *term, const rs_port *port, column c)
{
    static const rs_port_counter counters[COLUMNS] = {[PAUSES] = RS_PAUSES_RECEIVED,
                                                      [SENT] = RS_PAUSES_SENT,
                                                      [CNPS_IN] = RS_CNPS_RECEIVED,
                                                      [CNPS_OUT] = RS_CNPS_SENT,
                                                      [RESENT] = RS_RETRANSMISSIONS};
    switch (c) {
    case HOST:
        return port->host ? port->host : "-";
    case DEVICE:
        return rs_show_index(term, port->device);
    case INTERFACE:
        return port->interface ? port->interface : "-";
    case RANK:
        return rs_show_index(term, port->rank);
    case RATE:
        return rs_show_real(term, port->per_second, rs_rate_decimals(port->per_second));
    case SPAN:
        return rs_time_text(term->arena, port->span_ns);
    default:
        return rs_show_int(term, port->rises[counters[c]]);
    }
}

static bool is_quiet(const rs_port *port)
{
    for (size_t c = 0; c < RS_PORT_COUNTERS; c++)
        if (port->rises[c] > 0)
            return false;
    return true;
}

/* A column is left out when it is unknown for every row. */
static void print_table(const rs_question *question, const rs_terminal *term, const rs_ports *ports)
{
    RS_VEC(const rs_port *) rows = {0};
    RS_EACH (const rs_port, port, ports->all)
        if (rs_port_is_selected(question, port))
            RS_PUSH(rows, port);
    size_t count = question->top == RS_TOP_UNSET && rows.count > MOST_ROWS
                       ? MOST_ROWS
                       : rs_question_limit(question, rows.count);
    while (question->top == RS_TOP_UNSET && rows.count > MOST_ROWS && count > 1 &&
           is_quiet(rows.at[count - 1]))
        count--;
    bool is_shown[COLUMNS] = {[PAUSES] = true};
    rs_grid grid = {.term = term};
    for (column c = 0; count && c < COLUMNS; c++) {
        for (size_t i = 0; i < count; i++)
            is_shown[c] |= strcmp(cell_of(term, rows.at[i], c), "-") != 0;
        if (is_shown[c])
            rs_grid_add_column(&grid, c == HOST || c == INTERFACE ? RS_WORD : RS_NUMBER, headings[c]);
        grid.key_count += is_shown[c] && c <= RANK;
    }
    if (count)
        rs_grid_add_column(&grid, RS_WORD, "Reading");
    for (size_t i = 0; i < count; i++) {
        for (column c = 0; c < COLUMNS; c++)
            if (is_shown[c])
                rs_grid_add(&grid, cell_of(term, rows.at[i], c));
        rs_grid_add(&grid, rs_word_port(question, ports, rows.at[i]));
    }
    if (count)
        rs_grid_finish(&grid);
    rs_print_top_hint(term, count, rows.count);
    RS_FREE(rows);
}

static void print_details(const rs_question *question, const rs_terminal *term, const rs_ports *ports)
{
    print_table(question, term, ports);
    for (rs_port_sign sign = 0; sign < RS_PORT_SIGNS; sign++) {
        const char *advice = rs_ports_advice(question, ports, sign);
        if (advice)
            rs_print_paragraph(term, RS_YELLOW, "! ", RS_PLAIN, advice);
    }
}

void rs_print_ports(const rs_question *question, const rs_terminal *term, const rs_ports *ports)
{
    if (!ports->all.count)
        return;
    rs_print_heading(term, RS_LABEL(term, "Port counters"));
    rs_print_paragraph(term, RS_PLAIN, "", RS_PLAIN, rs_ports_verdict(question, ports));
    print_details(question, term, ports);
}

bool rs_answer_from_counters(const rs_options *options, const rs_question *question, const rs_terminal *term,
                             rs_error *err)
{
    if (!question->fabric || !question->fabric->counters.count)
        return rs_fail(err, RS_ERR_USAGE, "give a profile's PATH, or saved port counters with --counters");
    if (question->selection.one_step || question->selection.ranks.count)
        return rs_fail(err, RS_ERR_USAGE,
                       "counters alone have no steps or ranks to choose; give a profile too");
    rs_ports ports;
    rs_gather_ports(&question->fabric->counters, NULL, NULL, NULL, question->log, &ports);
    if (options->json) {
        rs_ports_json(question, &ports, term->file);
    } else {
        rs_print_paragraph(term, RS_PLAIN, "", RS_BOLD, rs_ports_verdict(question, &ports));
        rs_print_heading(term, RS_LABEL(term, "Port counters"));
        print_details(question, term, &ports);
        rs_print_notes(term, question->log);
    }
    rs_ports_free(&ports);
    return true;
}
