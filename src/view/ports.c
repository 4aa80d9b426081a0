#include "view/ports.h"

static const struct {
    const char *reading, *advice;
} signs[RS_PORT_SIGNS] = {
    [RS_PORT_PAUSED] =
        {"paused by the switch",
         "A port that receives pauses sends towards a congested port, or shares a link with one "
         "that does. The congested port itself is usually not paused."},
    [RS_PORT_PAUSES_SWITCH] =
        {"pauses the switch",
         "A port that sends pauses takes data in more slowly than it arrives. Check that "
         "card's PCIe link and memory load."},
    [RS_PORT_RETRANSMITS] =
        {"retransmits", "Retransmissions mean lost packets. Check that PFC is on for the same priority at "
                        "every hop, and check the headroom and the cables."},
    [RS_PORT_SLOWED_BY_ECN] =
        {"slowed by ECN", "A port that receives CNPs is told to slow down, which is meant to come before "
                          "any pause."},
    [RS_PORT_IS_HOT_RECEIVER] =
        {"receives through a congested port",
         "A port that sends CNPs gets packets that a switch marked. Look at who sends "
         "to it at the same time."},
    [RS_PORT_UNEXPLAINED] =
        {"has pauses that no episode explains",
         "Pauses that no episode explains may come from another job, from flows that collide "
         "on one uplink, or from a faulty port. Check the switch's own counters."},
};

bool rs_port_is_selected(const rs_question *question, const rs_port *port)
{
    return !question->cluster || rs_selects_rank(&question->selection, port->rank);
}

static bool port_shows(const rs_ports *ports, const rs_port *port, rs_port_sign sign)
{
    static const rs_port_counter counters[RS_PORT_SIGNS] = {[RS_PORT_PAUSED] = RS_PAUSES_RECEIVED,
                                                            [RS_PORT_PAUSES_SWITCH] = RS_PAUSES_SENT,
                                                            [RS_PORT_RETRANSMITS] = RS_RETRANSMISSIONS,
                                                            [RS_PORT_SLOWED_BY_ECN] = RS_CNPS_RECEIVED,
                                                            [RS_PORT_IS_HOT_RECEIVER] = RS_CNPS_SENT};
    if (sign == RS_PORT_UNEXPLAINED)
        return rs_unexplained_pauses(ports, port) > 0;
    return !port->is_since_boot && port->rises[counters[sign]] > 0;
}

static const char *extended(const rs_question *question, const char *text, const char *more)
{
    return text ? rs_arena_format(question->arena, "%s%s%s", text,
                                  question->language == RS_CHINESE ? "；" : "; ", more)
                : more;
}

const char *rs_word_port(const rs_question *question, const rs_ports *ports, const rs_port *port)
{
    if (port->is_since_boot)
        return RS_WORDS(question, "one reading: totals since boot");
    int64_t pauses = port->rises[RS_PAUSES_RECEIVED];
    const char *text = !rs_known(pauses) ? RS_WORDS(question, "pauses were not counted")
                       : !pauses         ? RS_WORDS(question, "not paused")
                                         : NULL;
    for (rs_port_sign sign = 0; sign < RS_PORT_SIGNS; sign++) {
        if (!port_shows(ports, port, sign))
            continue;
        text = extended(question, text,
                        sign == RS_PORT_PAUSED && port->paused_share >= 0
                            ? RS_PHRASE(question, "paused for %.2f%% of the time", 100 * port->paused_share)
                            : RS_WORDS(question, signs[sign].reading));
    }
    return port->resets
               ? extended(question, text, RS_WORDS(question, "reset in between, so at least this many"))
               : text;
}

static size_t count_showing(const rs_question *question, const rs_ports *ports, rs_port_sign sign)
{
    size_t count = 0;
    RS_EACH (const rs_port, port, ports->all)
        count += rs_port_is_selected(question, port) && port_shows(ports, port, sign);
    return count;
}

const char *rs_ports_advice(const rs_question *question, const rs_ports *ports, rs_port_sign sign)
{
    if (!count_showing(question, ports, sign))
        return NULL;
    if (sign != RS_PORT_PAUSED)
        return RS_WORDS(question, signs[sign].advice);
    bool lacks_cnps = true;
    RS_EACH (const rs_port, port, ports->all)
        if (port_shows(ports, port, sign))
            lacks_cnps &= port->rises[RS_CNPS_RECEIVED] == 0;
    return rs_arena_format(
        question->arena, "%s%s%s", RS_WORDS(question, signs[sign].advice),
        lacks_cnps
            ? RS_WORDS(question, " No paused port received a CNP, so check that ECN is on, and marks packets "
                                 "before PFC sets in.")
            : "",
        question->cluster
            ? ""
            : RS_WORDS(question,
                       " To find the traffic, give a profile too: ringside incast PROFILE --counters PATH"));
}

static const char *port_title(const rs_question *question, const rs_port *port)
{
    return port->rank != RS_NO_RANK     ? RS_PHRASE(question, "the port of rank %d", port->rank)
           : port->device != RS_NO_RANK ? RS_PHRASE(question, "device %d of %s", port->device, port->host)
           : port->interface            ? RS_PHRASE(question, "%s of %s", port->interface, port->host)
                                        : RS_PHRASE(question, "the port of %s", port->host);
}

const char *rs_ports_verdict(const rs_question *question, const rs_ports *ports)
{
    size_t watched = 0, since_boot = 0, paused = count_showing(question, ports, RS_PORT_PAUSED);
    const rs_port *worst = NULL;
    RS_EACH (const rs_port, port, ports->all) {
        if (!rs_port_is_selected(question, port))
            continue;
        since_boot += port->is_since_boot;
        watched += !port->is_since_boot && rs_known(port->rises[RS_PAUSES_RECEIVED]);
        worst = !worst && port_shows(ports, port, RS_PORT_PAUSED) ? port : worst;
    }
    if (worst && worst->per_second > 0)
        return RS_PHRASE(
            question, "Ports paused: %zu of %zu. The worst is %s, with %.*f pause frames a second.", paused,
            watched, port_title(question, worst), rs_rate_decimals(worst->per_second), worst->per_second);
    if (worst)
        return RS_PHRASE(question, "Ports paused: %zu of %zu. The worst is %s, with %.0f pause frames.",
                         paused, watched, port_title(question, worst),
                         (double)worst->rises[RS_PAUSES_RECEIVED]);
    if (watched)
        return RS_PHRASE(question, "No port was paused between its readings (%zu checked).", watched);
    return since_boot
               ? RS_WORDS(question, "Each port was read once, which gives only totals since boot. Read them "
                                    "before and after the job.")
               : RS_WORDS(question, "These counters do not tell whether any port was paused.");
}

static void put_port(rs_json_writer *out, const rs_question *question, const rs_ports *ports,
                     const rs_port *port)
{
    static const char *const keys[] = {[RS_PAUSES_RECEIVED] = "pauses_received",
                                       [RS_PAUSES_SENT] = "pauses_sent",
                                       [RS_CNPS_RECEIVED] = "cnps_received",
                                       [RS_CNPS_SENT] = "cnps_sent",
                                       [RS_RETRANSMISSIONS] = "retransmissions"};
    int64_t unexplained = rs_unexplained_pauses(ports, port);
    rs_put_object(out, NULL);
    rs_put_string(out, "host", port->host);
    rs_put_index(out, "device", port->device);
    rs_put_string(out, "interface", port->interface);
    rs_put_index(out, "rank", port->rank);
    for (size_t c = 0; c < RS_COUNT(keys); c++)
        rs_put_int(out, keys[c], port->rises[c]);
    rs_put_us(out, "paused_us", port->rises[RS_PAUSED_NS]);
    rs_put_real(out, "paused_share", port->paused_share);
    rs_put_real(out, "per_second", port->per_second);
    rs_put_time(out, "span_us", port->span_ns);
    rs_put_int(out, "samples", (int64_t)port->samples);
    rs_put_int(out, "resets", (int64_t)port->resets);
    rs_put_bool(out, "since_boot", port->is_since_boot);
    rs_put_string(out, "reading", rs_word_port(question, ports, port));
    rs_put_answer(out, "unexplained", !rs_known(unexplained) ? RS_UNCERTAIN : unexplained ? RS_YES : RS_NO);
    rs_put_int(out, "unexplained_pauses", unexplained);
    rs_put_object_end(out);
}

void rs_put_ports(rs_json_writer *out, const char *key, const rs_question *question, const rs_ports *ports)
{
    if (!ports->all.count) {
        rs_put_null(out, key);
        return;
    }
    rs_put_object(out, key);
    rs_put_string(out, "verdict", rs_ports_verdict(question, ports));
    rs_put_array(out, "advice");
    for (rs_port_sign sign = 0; sign < RS_PORT_SIGNS; sign++) {
        const char *advice = rs_ports_advice(question, ports, sign);
        if (advice)
            rs_put_string(out, NULL, advice);
    }
    rs_put_array_end(out);
    rs_put_array(out, "ports");
    RS_EACH (const rs_port, port, ports->all)
        if (rs_port_is_selected(question, port))
            put_port(out, question, ports, port);
    rs_put_array_end(out);
    rs_put_object_end(out);
}

void rs_ports_json(const rs_question *question, const rs_ports *ports, FILE *file)
{
    static const char *const unknown[] = {"flows", "pfc", "harmless_count", "topology"};
    static const char *const empty[] = {"episodes", "series", "hops"};
    rs_json_writer out;
    rs_document_begin(&out, file);
    rs_put_string(&out, "verdict", rs_ports_verdict(question, ports));
    for (size_t i = 0; i < RS_COUNT(unknown); i++)
        rs_put_null(&out, unknown[i]);
    for (size_t i = 0; i < RS_COUNT(empty); i++) {
        rs_put_array(&out, empty[i]);
        rs_put_array_end(&out);
    }
    rs_put_ports(&out, "counters", question, ports);
    rs_document_end(&out, question->log);
}
