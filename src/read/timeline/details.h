/* details.h: collects the lines that a click on an event shows. */
#pragma once
#include "base/names.h"

/* Zero-initialised it is empty. Its owner calls RS_FREE. */
typedef RS_VEC(char) rs_details;

/* Adds nothing for a value that says nothing, such as "N/A". A very long one is cut short. */
void rs_details_add(rs_details *details, rs_str label, rs_str value);
/* Adds nothing for a negative or unknown number. */
void rs_details_add_number(rs_details *details, rs_str label, int64_t number);
/* Adds lines that were collected before. */
void rs_details_add_lines(rs_details *details, rs_str lines);
/* The number of the lines among `strings`. It starts afresh. */
uint32_t rs_details_take(rs_details *details, rs_names *strings);
