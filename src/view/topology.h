/* topology.h: the layout of cards and switches, in words and as JSON. */
#pragma once
#include "analyze/fabric/layout.h"
#include "view/document.h"

/* One line, which says what is assumed. */
const char *rs_topology_text(const rs_question *question, const rs_layout *layout);
/* Writes the member "topology". */
void rs_put_topology(const rs_question *question, const rs_layout *layout, rs_json_writer *out);
