#include "base/csv_table.h"
#include "read/counters/readings.h"
#include "read/counters/spelling.h"

#include <inttypes.h>

enum { TIME, DEVICE, HOST, FIRST_COUNTER };

#define BOTH_WAYS(part)                           \
    {.names = {"mac_rx_pfc_" part "pkt_num"}},    \
    {                                             \
        .names = { "mac_tx_pfc_" part "pkt_num" } \
    }

static const rs_column columns[] = {
    [TIME] = {{"timestamp"}, .required = true, .decimal = true, .own_mark = true},
    [DEVICE] = {.names = {"npu_index", "device", "device_id"}},
    [HOST] = {.names = {"host_ip", "host", "hostname"}},
    {.names = {"roce_rx_cnp_pkt_num"}},
    {.names = {"roce_tx_cnp_pkt_num"}},
    {.names = {"roce_new_pkt_rty_num"}},
    BOTH_WAYS(""),
    BOTH_WAYS("pri0_"),
    BOTH_WAYS("pri1_"),
    BOTH_WAYS("pri2_"),
    BOTH_WAYS("pri3_"),
    BOTH_WAYS("pri4_"),
    BOTH_WAYS("pri5_"),
    BOTH_WAYS("pri6_"),
    BOTH_WAYS("pri7_"),
};
_Static_assert(RS_COUNT(columns) <= RS_MOST_COLUMNS, "a table has room for them");

bool rs_is_counter_header(rs_str line)
{
    size_t start = 0;
    for (size_t end = 0; end <= line.len; end++) {
        if (end < line.len && !strchr(",;\t|", line.at[end]))
            continue;
        rs_str field = {line.at + start, end - start};
        for (size_t c = FIRST_COUNTER; field.len < line.len && c < RS_COUNT(columns); c++)
            if (rs_str_like(field, columns[c].names[0]) && !rs_str_contains(field, ":"))
                return true;
        start = end + 1;
    }
    return false;
}

/* The size of an epoch time shows its unit, from seconds to nanoseconds. */
static int64_t read_time(rs_table *table)
{
    int64_t whole = rs_table_number(table, TIME, 0);
    int scale = 9;
    for (; whole >= INT64_C(100000000000) && scale; whole /= 1000)
        scale -= 3;
    if (whole < 100000000)
        rs_table_reject(table, TIME, "is not a time since 1970, as `date +%s` prints it");
    return rs_table_number(table, TIME, scale);
}

static int32_t read_device(rs_table *table, const rs_counter_file *file)
{
    if (!rs_table_has(table, DEVICE))
        return file->name.device;
    int32_t device = rs_as_rank(rs_table_number(table, DEVICE, 0));
    if (device == RS_NO_RANK)
        rs_table_reject(table, DEVICE, "is not the number of a device");
    return device;
}

/* Published files have the column's own name where the address was. */
static const char *read_host(rs_table *table, rs_port_readings *readings)
{
    rs_str host = rs_table_text(table, HOST);
    return !host.len || rs_str_like(host, columns[HOST].names[0]) ? NULL : rs_intern(&readings->names, host);
}

/* A spreadsheet shows a count of twelve digits as 1.01456E+11, and saves it so. */
static bool is_rounded(rs_str number)
{
    return rs_str_contains_nocase(number, RS_STR("e+"));
}

static rs_tally read_counters(rs_table *table, const rs_counter_name *names, int64_t *rounded_line)
{
    rs_tally tally = {0};
    for (size_t c = FIRST_COUNTER; c < RS_COUNT(columns); c++) {
        bool is_lost = is_rounded(rs_table_text(table, c));
        int64_t value = is_lost ? RS_UNKNOWN : rs_table_number(table, c, 0);
        if (is_lost && !*rounded_line)
            *rounded_line = table->csv.line;
        if (rs_known(value) && value < 0)
            rs_table_reject(table, c, "is not a count");
        /* A gap stays one: the other priorities are no substitute for it. */
        if (rs_table_has(table, c))
            rs_tally_set(&tally, names[c], value);
    }
    return tally;
}

bool rs_read_counter_table(const rs_counter_file *file, rs_stream *stream, rs_port_readings *readings,
                           rs_error *err)
{
    rs_counter_name names[RS_COUNT(columns)] = {0};
    for (size_t c = FIRST_COUNTER; c < RS_COUNT(columns); c++)
        rs_find_counter_name(rs_str_of(columns[c].names[0]), &names[c]);
    rs_table table;
    int64_t rounded_line = 0;
    size_t earlier = readings->all.count;
    rs_table_open(&table, stream, columns, RS_COUNT(columns), err);
    while (rs_table_next(&table)) {
        /* A collector that is started again appends its header too. */
        if (rs_str_like(rs_table_text(&table, TIME), columns[TIME].names[0]))
            continue;
        int64_t time_ns = read_time(&table);
        rs_tally tally = read_counters(&table, names, &rounded_line);
        rs_port_reading reading = {rs_tally_sample(&tally, time_ns), file,
                                   .host = read_host(&table, readings), .device = read_device(&table, file),
                                   .is_dated = true};
        if (!table.failed)
            RS_PUSH(readings->all, reading);
    }
    bool has_rows = readings->all.count > earlier,
         is_cut_off = table.failed && has_rows && rs_table_is_cut_off(&table);
    bool ok = !table.failed || is_cut_off;
    if (is_cut_off)
        rs_warn(readings->log, file->path, "%s; that row is left out. Copy the file again", err->message);
    if (ok && !has_rows)
        rs_warn(readings->log, file->path, "it has a header and no rows. Let the collector run for longer");
    if (rounded_line)
        rs_warn(readings->log, file->path,
                "line %" PRId64
                ": a spreadsheet rounded a counter, so such values are left out. Use the file "
                "as the collector wrote it",
                rounded_line);
    rs_table_close(&table);
    return ok || rs_fail(err, RS_ERR_INPUT, "%s. Correct it, or use the file as the collector wrote it",
                         rs_arena_copy(readings->names.arena, rs_str_of(err->message)));
}
