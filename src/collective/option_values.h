/* option_values.h: the kinds of value that options take. A failure says what is wanted instead. */
#pragma once
#include "base/error.h"
#include "base/str.h"

#include <stdint.h>

/* Digits and an optional K, M or G. A leading 0 does not make it octal. */
bool rs_parse_size(const char *text, uint64_t least, uint64_t *bytes, rs_error *err);
bool rs_parse_whole(rs_str text, int least, int most, int *value, rs_error *err);
bool rs_parse_switch(const char *text, bool *value, rs_error *err);
/* A plain decimal number, and then one of `suffixes` or none. `suffix` gets it, or NUL. */
bool rs_parse_real(const char *text, const char *suffixes, double *value, char *suffix);
/* Seconds, or with m or h minutes or hours. */
bool rs_parse_seconds(const char *text, double *seconds, rs_error *err);
bool rs_parse_name(const char *text, const char *const *names, int count, int *index, rs_error *err);
