/* evidence.h: what shows a finding, as a sentence and as JSON. */
#pragma once
#include "view/verdict.h"

const char *rs_evidence_text(const rs_question *question, const rs_evidence *evidence);
void rs_put_evidence(const rs_question *question, const rs_evidence *evidence, rs_json_writer *out);
