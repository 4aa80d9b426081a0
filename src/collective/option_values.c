#include "collective/option_values.h"

#include "base/decimal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

bool rs_parse_size(const char *text, uint64_t least, uint64_t *bytes, rs_error *err)
{
    /* So that rounding and summing sizes cannot overflow. */
    const uint64_t most = UINT64_C(1) << 60;
    static const char units[] = "kmg";
    rs_str digits = {text, strspn(text, "0123456789")};
    const char *suffix = text + digits.len, *unit = *suffix ? strchr(units, rs_lower(*suffix)) : NULL;
    if (!digits.len || (*suffix && (!unit || suffix[1])))
        return rs_fail(err, RS_ERR_USAGE, "takes a whole number of bytes, or of K, M or G, such as 8K");
    unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;
    if (!rs_unsigned_parse(digits, bytes) || *bytes > most >> shift)
        return rs_fail(err, RS_ERR_USAGE, "takes at most 2^60 bytes");
    *bytes <<= shift;
    return *bytes >= least || rs_fail(err, RS_ERR_USAGE, "takes a size above 0");
}

bool rs_parse_whole(rs_str text, int least, int most, int *value, rs_error *err)
{
    uint64_t parsed;
    if (!rs_unsigned_parse(text, &parsed) || parsed < (uint64_t)least || parsed > (uint64_t)most)
        return rs_fail(err, RS_ERR_USAGE, "takes a whole number from %d to %d", least, most);
    *value = (int)parsed;
    return true;
}

bool rs_parse_switch(const char *text, bool *value, rs_error *err)
{
    *value = strcmp(text, "1") == 0;
    return *value || strcmp(text, "0") == 0 || rs_fail(err, RS_ERR_USAGE, "takes 0 or 1");
}

bool rs_parse_real(const char *text, const char *suffixes, double *value, char *suffix)
{
    char *end;
    *value = strtod(text, &end);
    *suffix = *end;
    return end > text && (size_t)(end - text) <= strspn(text, "0123456789.eE+-") && isfinite(*value) &&
           *value >= 0 && (!*end || (strchr(suffixes, *end) && !end[1]));
}

bool rs_parse_seconds(const char *text, double *seconds, rs_error *err)
{
    char unit;
    if (!rs_parse_real(text, "smh", seconds, &unit))
        return rs_fail(err, RS_ERR_USAGE, "takes seconds, or a time such as 10m or 2h");
    *seconds *= unit == 'h' ? 3600 : unit == 'm' ? 60 : 1;
    return true;
}

bool rs_parse_name(const char *text, const char *const *names, int count, int *index, rs_error *err)
{
    char list[256];
    size_t used = 0;
    for (*index = 0; *index < count; ++*index) {
        if (strcmp(text, names[*index]) == 0)
            return true;
        if (used < sizeof list)
            used += (size_t)snprintf(list + used, sizeof list - used, "%s%s",
                                     !*index              ? ""
                                     : *index + 1 < count ? ", "
                                                          : " or ",
                                     names[*index]);
    }
    return rs_fail(err, RS_ERR_USAGE, "takes %s", count ? list : "nothing");
}
