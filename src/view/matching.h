/* matching.h: what the views that match operations say of the matching itself. */
#pragma once
#include "analyze/matching/report.h"
#include "view/document.h"

/* The members "matching" and "clocks". */
void rs_put_matching(rs_json_writer *out, const rs_match_report *report);
void rs_note_matching(const rs_question *question, const rs_match_report *report);
/* One line on the hosts' clocks; NULL for a single host. */
const char *rs_clocks_line(const rs_question *question, const rs_match_report *report);
