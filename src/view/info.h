/* info.h: the base info and the strategy, with what a form needs to offer another. */
#pragma once
#include "view/document.h"

/* The members "info" and "strategy". */
void rs_put_info(const rs_question *question, rs_json_writer *out);
void rs_info_json(const rs_question *question, FILE *file);
