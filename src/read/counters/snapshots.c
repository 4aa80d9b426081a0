#include "base/decimal.h"
#include "read/benchmark/lines.h"
#include "read/counters/date_line.h"
#include "read/counters/readings.h"
#include "read/counters/spelling.h"

#include <inttypes.h>

/* What one host has printed so far. pdsh and its kin mix the lines of several. */
typedef struct {
    rs_port_reading next; /* the date and the labels that stand above the counters */
    rs_tally tally;
    bool is_open;             /* a snapshot has begun */
    int32_t unlabelled_count; /* snapshots since the last date whose port nothing names */
    size_t first_unlabelled;  /* among the readings */
} speaker;

typedef struct {
    const rs_counter_file *file;
    rs_port_readings *readings;
    rs_names prefixes; /* numbers the speakers */
    RS_VEC(speaker) speakers;
    bool guessed_devices;
} transcript;

typedef struct {
    rs_counter_name name;
    rs_str value;
} counter_line;

/* "name: 12", where the name may be a path, as `grep -H` prints it for sysfs. */
static bool read_counter_line(rs_str line, counter_line *counter)
{
    const char *colon = line.len ? memrchr(line.at, ':', line.len) : NULL;
    if (!colon)
        return false;
    rs_str name = rs_str_trim((rs_str){line.at, (size_t)(colon - line.at)});
    counter->value = rs_str_trim(rs_str_after(line, (size_t)(colon - line.at) + 1));
    return !rs_str_contains(name, " ") && rs_find_counter_name(rs_path_name(name), &counter->name);
}

static bool is_heading(rs_str line)
{
    return rs_str_starts_nocase(line, "packet statistics:") || rs_str_starts_nocase(line, "NIC statistics:");
}

/* Takes a prefix such as "n01: " off the line. Empty when there is none, or the word is a label of ours. */
static rs_str take_prefix(rs_str *line)
{
    static const char *const labels[] = {"host", "hostname", "interface"};
    rs_str rest = *line, word = rs_take_word(&rest);
    counter_line counter;
    rs_date_line date;
    bool is_label = !rs_str_ends(word, ":") || read_counter_line(*line, &counter) ||
                    rs_read_date_line(*line, &date) || rs_device_of_label(*line) != RS_NO_RANK;
    for (size_t i = 0; i < RS_COUNT(labels); i++)
        is_label |= rs_str_like(word, labels[i]);
    if (is_label)
        return RS_STR("");
    *line = rs_str_trim(rest);
    return (rs_str){word.at, word.len - 1};
}

bool rs_is_snapshot_line(rs_str line)
{
    counter_line counter;
    line = rs_str_trim(line);
    take_prefix(&line);
    return is_heading(line) ||
           (read_counter_line(line, &counter) && counter.value.len && rs_is_digit(counter.value.at[0]));
}

/* A loop over the devices prints one block for each, and nothing that names it. */
static void number_by_position(transcript *t, speaker *s, rs_port_reading *reading)
{
    if (!s->unlabelled_count++) {
        s->first_unlabelled = t->readings->all.count;
        return;
    }
    t->readings->all.at[s->first_unlabelled].device = 0;
    reading->device = s->unlabelled_count - 1;
    t->guessed_devices = true;
}

static void close_snapshot(transcript *t, speaker *s)
{
    if (!s->is_open)
        return;
    rs_port_reading reading = s->next;
    reading.sample = rs_tally_sample(&s->tally, s->next.sample.time_ns);
    if (reading.device == RS_NO_RANK && !reading.interface)
        number_by_position(t, s, &reading);
    RS_PUSH(t->readings->all, reading);
    s->tally = (rs_tally){0};
    s->is_open = false;
}

static speaker *speaker_of(transcript *t, rs_str prefix)
{
    uint32_t index = rs_names_add(&t->prefixes, prefix);
    if (index == t->speakers.count) {
        rs_port_reading next = {rs_port_sample_at(RS_UNKNOWN), t->file, .interface = t->file->name.interface,
                                .host = prefix.len ? rs_intern(&t->readings->names, prefix) : NULL,
                                .device = t->file->name.device};
        RS_PUSH(t->speakers, (speaker){.next = next});
    }
    return &t->speakers.at[index];
}

/* The word after `option` in a command line that runs `program`; empty when there is none. */
static rs_str argument_of(rs_str line, const char *program, const char *option)
{
    return rs_skip_past(&line, program) && rs_skip_past(&line, option) ? rs_take_word(&line) : RS_STR("");
}

static rs_str value_of(rs_str line, const char *label)
{
    return rs_str_starts_nocase(line, label) ? rs_str_trim(rs_str_after(line, strlen(label))) : RS_STR("");
}

static rs_str either(rs_str first, rs_str second)
{
    return first.len ? first : second;
}

static void take_label(transcript *t, speaker *s, rs_str line)
{
    rs_date_line date;
    bool is_date = rs_read_date_line(line, &date);
    rs_str host = either(value_of(line, "hostname:"), value_of(line, "host:"));
    rs_str interface = either(argument_of(line, "ethtool ", "-S "), value_of(line, "interface:"));
    rs_str index = argument_of(line, "hccn_tool ", "-i ");
    int32_t device = index.len ? rs_device_of_number(index) : rs_device_of_label(line);
    /* The command of a loop, with "$i" in it, names no port. */
    interface.len = rs_str_contains(interface, "$") ? 0 : interface.len;
    if (!is_date && !host.len && !interface.len && device == RS_NO_RANK)
        return;
    close_snapshot(t, s);
    if (is_date || host.len)
        s->unlabelled_count = 0;
    if (is_date) {
        s->next.sample.time_ns = date.time_ns;
        s->next.is_dated = date.has_zone;
    }
    s->next.host = host.len ? rs_intern(&t->readings->names, host) : s->next.host;
    s->next.interface = interface.len ? rs_intern(&t->readings->names, interface) : s->next.interface;
    s->next.device = device != RS_NO_RANK ? device : s->next.device;
}

static bool take_line(transcript *t, rs_str line, int64_t number, rs_error *err)
{
    speaker *s = speaker_of(t, take_prefix(&line));
    counter_line counter;
    if (is_heading(line)) {
        close_snapshot(t, s);
        s->is_open = true;
    } else if (read_counter_line(line, &counter)) {
        int64_t value;
        uint64_t digits;
        if (!rs_unsigned_parse(counter.value, &digits))
            return rs_fail(err, RS_ERR_INPUT,
                           "line %" PRId64
                           ": \"%.*s\" is not a count. Save the command's output again, unchanged",
                           number, RS_SHOW(counter.value));
        if (s->tally.has[counter.name.counter][counter.name.slot])
            close_snapshot(t, s);
        /* A driver shows a counter that it cannot read as all ones. */
        rs_tally_set(&s->tally, counter.name,
                     rs_decimal_parse(counter.value, counter.name.scale, &value) ? value : RS_UNKNOWN);
        s->is_open = true;
    } else {
        take_label(t, s, line);
    }
    return true;
}

bool rs_read_snapshots(const rs_counter_file *file, rs_stream *stream, rs_port_readings *readings,
                       rs_error *err)
{
    rs_arena arena = {0};
    transcript t = {file, readings, .prefixes.arena = &arena};
    rs_log_lines lines;
    rs_log_lines_open(&lines, stream);
    bool ok = true;
    for (rs_str unprefixed; ok && rs_log_lines_next(&lines, &unprefixed);)
        if (lines.clean.count)
            ok = take_line(&t, rs_str_trim((rs_str){lines.clean.at, lines.clean.count}), lines.number, err);
    const char *fault = rs_log_lines_fault(&lines);
    if (ok && fault)
        ok = rs_fail(err, RS_ERR_INPUT, "line %" PRId64 ": %s. Copy the file again", lines.number + 1, fault);
    RS_EACH (speaker, s, t.speakers)
        close_snapshot(&t, s);
    if (ok && t.guessed_devices)
        rs_warn(
            readings->log, file->path,
            "nothing says which ports its snapshots are of, so they are taken for devices 0, 1 and so on. "
            "Put a line such as \"device 0\" above each");
    rs_log_lines_close(&lines);
    RS_FREE(t.speakers);
    rs_names_free(&t.prefixes);
    rs_arena_free(&arena);
    return ok;
}
