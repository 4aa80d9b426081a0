/* The small JSON files that say whose capture this is: profiler_info_N.json, profiler_metadata.json and
 * msprof's info.json.N. */
#include "read/parallel_metadata.h"

static void read_end_info(rs_json *json, rs_rank *rank)
{
    int64_t monotonic_ns = RS_UNKNOWN;
    if (!rs_json_object(json))
        return;
    for (rs_str key; rs_json_key(json, &key);) {
        if (rs_str_is(key, "collectionTimeEnd"))
            rank->captured_ns = rs_json_decimal(json, 0);
        else if (rs_str_is(key, "MonotonicTimeEnd"))
            monotonic_ns = rs_json_decimal(json, 0);
        else
            rs_json_skip(json);
    }
    if (rank->captured_ns > 0 && monotonic_ns > 0)
        rank->boot_ns = rank->captured_ns - monotonic_ns;
}

/* Of the keys and values alone, so that the layout does not matter. */
static uint64_t hash_value(rs_json *json)
{
    uint64_t hash = 1;
    rs_str text;
    if (rs_json_peek(json) != '{')
        return rs_json_text(json, &text) ? rs_group_id(text) : hash;
    for (bool entered = rs_json_object(json); entered && rs_json_key(json, &text);) {
        uint64_t key = rs_group_id(text) | 1;
        hash += key * hash_value(json);
    }
    return hash;
}

/* The profiler names a rank's folder "<host>_<pid>_<time>_ascend_pt". */
static int64_t process_in_folder_name(rs_str path)
{
    enum { TIME_DIGITS = 14 };
    rs_str rest = rs_path_name(rs_path_parent(path)), words[3] = {{0}};
    for (rs_str word; rs_str_split(&rest, '_', &word) && !rs_str_is(word, "ascend"); words[2] = word)
        memmove(words, words + 1, 2 * sizeof *words);
    int64_t process = RS_UNKNOWN;
    if (words[0].len && words[2].len >= TIME_DIGITS)
        rs_decimal_parse(words[1], 0, &process);
    return process;
}

static void visit_info(rs_json *json, rs_str key, void *context)
{
    rs_rank *rank = context;
    rank->simulated |= rs_str_is(key, RS_SIMULATED_KEY);
    if (rs_str_is(key, "rank_id"))
        rank->id = rs_read_rank(json);
    else if (rs_str_is(key, "config"))
        rank->settings = hash_value(json);
    else if (rs_str_is(key, "end_info"))
        read_end_info(json, rank);
    else
        rs_json_skip(json);
}

static bool read_info(rs_reading *reading, rs_error *err)
{
    rs_rank *rank = rs_reading_rank(reading);
    int32_t named = rs_rank_in_file_name(rs_str_of(reading->path));
    bool ok = rs_reading_json_object(reading, visit_info, rank, err);
    rank->process_id = process_in_folder_name(rs_str_of(reading->path));
    if (named == RS_NO_RANK)
        return ok;
    if (!ok)
        rs_warn(reading->log, reading->path, "%s; only the rank in its name is used. Copy the file again",
                err->message);
    else if (rank->id != RS_NO_RANK && rank->id != named)
        rs_note(reading->log, "rank_conflict", reading->path,
                "its rank_id is %d; the rank in its name is used", rank->id);
    rank->id = named;
    return true;
}

static bool is_info(rs_str head)
{
    return rs_head_start(head) == '{' && rs_str_contains(head, "\"common_config\"") &&
           rs_str_contains(head, "\"experimental_config\"");
}

const rs_reader rs_profiler_info_reader = {
    .provides = RS_PART_IDENTITY,
    .file_names = {"profiler_info.json", "profiler_info_*.json"},
    .matches = is_info,
    .read = read_info,
};

static void visit_metadata(rs_json *json, rs_str key, void *context)
{
    if (!rs_read_parallel_metadata(context, json, key, rs_reading_rank(context)))
        rs_json_skip(json);
}

static bool read_metadata(rs_reading *reading, rs_error *err)
{
    return rs_reading_json_object(reading, visit_metadata, reading, err);
}

static bool is_metadata(rs_str head)
{
    return rs_head_start(head) == '{' && !rs_str_contains(head, "\"schemaVersion\"") &&
           !rs_str_contains(head, "\"traceEvents\"") &&
           (rs_str_contains(head, "\"distributed_args\"") ||
            rs_str_contains(head, "\"parallel_group_info\"") || rs_str_contains(head, "\"ENV_VARIABLES\""));
}

const rs_reader rs_metadata_reader = {
    .provides = RS_PART_IDENTITY,
    .file_names = {"profiler_metadata.json"},
    .matches = is_metadata,
    .read = read_metadata,
};

/* The device is the number that ends the file's name. */
static rs_rank *msprof_device(rs_reading *reading)
{
    rs_str device = rs_str_after(rs_path_name(rs_str_of(reading->path)), strlen("info.json."));
    return &rs_reading_facts(reading, rs_rank_of_text(device))->rank;
}

static void visit_msprof_info(rs_json *json, rs_str key, void *context)
{
    rs_rank *rank = msprof_device(context);
    const char **field = rs_str_is(key, "hostUid")    ? &rank->host_id
                         : rs_str_is(key, "hostname") ? &rank->host_name
                                                      : NULL;
    rs_str text;
    if (rs_str_is(key, "rank_id"))
        rank->id = rs_read_rank(json);
    else if (!field)
        rs_json_skip(json);
    else if (rs_json_text(json, &text))
        *field = rs_reading_keep(context, text);
}

static bool read_msprof_info(rs_reading *reading, rs_error *err)
{
    for (size_t i = 0; i < reading->path_count; i++) {
        reading->path = reading->paths[i];
        if (!rs_reading_json_object(reading, visit_msprof_info, reading, err))
            return false;
    }
    return true;
}

const rs_reader rs_msprof_info_reader = {
    .provides = RS_PART_IDENTITY,
    .multiplicity = RS_EVERY_FILE,
    .file_names = {"info.json.[0-9]", "info.json.[0-9][0-9]"},
    .read = read_msprof_info,
};
