#include "read/counters/date_line.h"

#include "base/decimal.h"
#include "base/memory.h"

#include <time.h>

#define SECOND_NS INT64_C(1000000000)

static rs_str without_label(rs_str line)
{
    static const char *const labels[] = {"datetime:", "date:", "timestamp:", "time:"};
    for (size_t i = 0; i < RS_COUNT(labels); i++)
        if (rs_str_starts_nocase(line, labels[i]))
            return rs_str_trim(rs_str_after(line, strlen(labels[i])));
    return line;
}

static bool set_time(rs_date_line *date, struct tm *fields, int64_t fraction_ns, bool has_zone)
{
    int64_t zone_s = fields->tm_gmtoff;
    *date = (rs_date_line){rs_add(rs_multiply(timegm(fields) - zone_s, SECOND_NS), fraction_ns), has_zone};
    return date->time_ns > 0 && date->time_ns <= RS_DECIMAL_MAX;
}

static bool read_iso(const char *text, rs_date_line *date)
{
    struct tm fields = {0};
    const char *rest = strptime(text, "%Y-%m-%d", &fields);
    rest = rest && *rest ? strptime(rest + 1, "%H:%M:%S", &fields) : NULL;
    if (!rest)
        return false;
    int64_t fraction_ns = 0, digit_ns = SECOND_NS;
    if (*rest == '.' || *rest == ',')
        while (rs_is_digit(*++rest))
            fraction_ns += (*rest - '0') * (digit_ns /= 10);
    const char *end = *rest ? strptime(rest, " %z", &fields) : NULL;
    return set_time(date, &fields, fraction_ns, end && !*end);
}

/* "Wed Sep  4 09:38:41 CST 2024". Of the zones' names only UTC is unambiguous. */
static bool read_plain(const char *text, rs_date_line *date)
{
    struct tm fields = {0};
    const char *zone = strptime(text, "%a %b %d %H:%M:%S ", &fields), *year = strrchr(text, ' ');
    const char *end = zone && year ? strptime(year, " %Y", &fields) : NULL;
    if (!end || *end)
        return false;
    if (rs_str_starts(rs_str_of(zone), "AM ") || rs_str_starts(rs_str_of(zone), "PM "))
        fields.tm_hour = fields.tm_hour % 12 + (*zone == 'P' ? 12 : 0);
    return set_time(date, &fields, 0, strstr(zone, "UTC ") != NULL);
}

bool rs_read_date_line(rs_str line, rs_date_line *date)
{
    char text[64];
    line = without_label(line);
    if (!line.len || line.len >= sizeof text)
        return false;
    *(char *)mempcpy(text, line.at, line.len) = '\0';
    int64_t epoch_ns;
    if (strspn(text, "0123456789") == 10 && rs_decimal_parse(line, 9, &epoch_ns)) {
        *date = (rs_date_line){epoch_ns, true};
        return true;
    }
    return read_iso(text, date) || read_plain(text, date);
}
