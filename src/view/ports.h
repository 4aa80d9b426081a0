/* ports.h: which ports were paused and how often, in words and as JSON. */
#pragma once
#include "analyze/fabric/ports.h"
#include "view/document.h"

typedef enum {
    RS_PORT_PAUSED,
    RS_PORT_PAUSES_SWITCH,
    RS_PORT_RETRANSMITS,
    RS_PORT_SLOWED_BY_ECN,
    RS_PORT_IS_HOT_RECEIVER,
    RS_PORT_UNEXPLAINED,
    RS_PORT_SIGNS
} rs_port_sign;

/* Whether the question selects it. A port without a rank goes only with all ranks. */
bool rs_port_is_selected(const rs_question *question, const rs_port *port);
const char *rs_word_port(const rs_question *question, const rs_ports *ports, const rs_port *port);
/* NULL when no selected port shows the sign. */
const char *rs_ports_advice(const rs_question *question, const rs_ports *ports, rs_port_sign sign);
/* One sentence about the selected ports. */
const char *rs_ports_verdict(const rs_question *question, const rs_ports *ports);
/* Null when there are no ports. */
void rs_put_ports(rs_json_writer *out, const char *key, const rs_question *question, const rs_ports *ports);
/* The document of `incast` when there are counters and no profile. */
void rs_ports_json(const rs_question *question, const rs_ports *ports, FILE *file);

/* For showing a rate, so that a rare pause does not round to none. */
static inline int rs_rate_decimals(double per_second)
{
    return per_second >= 100 || !(per_second > 0) ? 0 : per_second >= 1 ? 1 : 4;
}
