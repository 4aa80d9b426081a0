#include "base/json_scan.h"
#include "base/names.h"
#include "base/statistics.h"
#include "store/benchmark_formats.h"

#include <inttypes.h>

/* Flags, of the run or of any row, that change what its times mean. */
static const char *const mode_names[] = {"uneven", "zero_copy", "symmetric_memory", "device_time_only"};

/* A collective's file and a scan's start alike, so both are filled and `format` says which is meant. */
typedef struct {
    rs_json json;
    rs_arena *arena;
    const char *format;
    int64_t version;
    rs_bench_run run;
    rs_bench_scan scan;
    rs_names hosts;
    bool uses_mode[RS_COUNT(mode_names)];
} reader;

static const char *take_text(reader *r)
{
    rs_str text;
    return rs_json_text(&r->json, &text) ? rs_arena_copy(r->arena, text) : NULL;
}

static const char *take_name(reader *r)
{
    rs_str text;
    return rs_json_string(&r->json, &text) ? rs_arena_copy(r->arena, text) : NULL;
}

static double take_figure(reader *r)
{
    int64_t millionths = rs_json_decimal(&r->json, 6);
    return millionths >= 0 ? (double)millionths / 1e6 : NAN;
}

static int32_t take_rank(reader *r)
{
    return rs_as_rank(rs_json_decimal(&r->json, 0));
}

static int32_t take_count(reader *r)
{
    return (int32_t)rs_max(0, rs_min(rs_json_decimal(&r->json, 0), RS_MOST_RANKS));
}

static bool take_flag(reader *r)
{
    bool is_true = rs_json_peek(&r->json) == 't';
    rs_json_skip(&r->json);
    return is_true;
}

static void take_mode_or_skip(reader *r, rs_str key)
{
    for (size_t i = 0; i < RS_COUNT(mode_names); i++) {
        if (rs_str_is(key, mode_names[i])) {
            r->uses_mode[i] |= take_flag(r);
            return;
        }
    }
    rs_json_skip(&r->json);
}

static const char *modes_text(const reader *r)
{
    const char *text = "";
    for (size_t i = 0; i < RS_COUNT(mode_names); i++)
        if (r->uses_mode[i])
            text = rs_arena_format(r->arena, "%s%s%s", text, *text ? " " : "", mode_names[i]);
    return *text ? text : "none";
}

static rs_ending take_ending(reader *r)
{
    const char *name = take_name(r);
    for (rs_ending ending = RS_ENDING_PASSED; name && ending < RS_ENDING_COUNT; ending++)
        if (strcmp(name, rs_ending_names[ending]) == 0)
            return ending;
    return RS_ENDING_UNKNOWN;
}

static void take_objects(reader *r, void (*take_members)(reader *))
{
    for (bool is_array = rs_json_array(&r->json); is_array && rs_json_item(&r->json);)
        if (rs_json_object(&r->json))
            take_members(r);
}

static void take_wrong(reader *r, int64_t size_bytes)
{
    int32_t rank = RS_NO_RANK;
    const char *index = NULL, *expected = NULL, *actual = NULL;
    bool is_object = rs_json_object(&r->json);
    for (rs_str key; is_object && rs_json_key(&r->json, &key);) {
        if (rs_str_is(key, "rank"))
            rank = take_rank(r);
        else if (rs_str_is(key, "index"))
            index = take_text(r);
        else if (rs_str_is(key, "expected"))
            expected = take_text(r);
        else if (rs_str_is(key, "actual"))
            actual = take_text(r);
        else
            rs_json_skip(&r->json);
    }
    if (rank != RS_NO_RANK)
        RS_PUSH(r->run.wrong_ranks, rank);
    if (!r->run.failure && rank != RS_NO_RANK && index && expected && actual && size_bytes >= 0)
        r->run.failure =
            rs_arena_format(r->arena, "at %" PRId64 " bytes, element %s of rank %d is %s and not %s",
                            size_bytes, index, rank, actual, expected);
}

static void take_row(reader *r)
{
    rs_bench_row row = {.size_bytes = RS_UNKNOWN, .time_ns = NAN, .alg_gb_per_s = NAN, .bus_gb_per_s = NAN};
    int64_t moved_bytes = RS_UNKNOWN;
    const char *check = NULL;
    for (rs_str key; rs_json_key(&r->json, &key);) {
        if (rs_str_is(key, "at"))
            row.at = take_name(r);
        else if (rs_str_is(key, "size_bytes"))
            row.size_bytes = rs_json_decimal(&r->json, 0);
        else if (rs_str_is(key, "moved_bytes"))
            moved_bytes = rs_json_decimal(&r->json, 0);
        else if (rs_str_is(key, "time_us"))
            row.time_ns = take_figure(r) * 1e3;
        else if (rs_str_is(key, "alg_gb_per_s"))
            row.alg_gb_per_s = take_figure(r);
        else if (rs_str_is(key, "bus_gb_per_s"))
            row.bus_gb_per_s = take_figure(r);
        else if (rs_str_is(key, "check"))
            check = take_name(r);
        else if (rs_str_is(key, "wrong"))
            take_wrong(r, row.size_bytes);
        else
            take_mode_or_skip(r, key);
    }
    if (row.size_bytes < 0)
        rs_json_damage(&r->json, "a row has no size_bytes");
    if (r->json.state == RS_JSON_OK)
        RS_PUSH(r->run.rows, rs_saved_row(row, moved_bytes, rs_str_of(check ? check : "")));
}

static void take_place(reader *r)
{
    uint32_t node = RS_NO_NAME;
    int32_t rank = RS_NO_RANK;
    for (rs_str key, host; rs_json_key(&r->json, &key);) {
        if (rs_str_is(key, "rank"))
            rank = take_rank(r);
        else if (!rs_str_is(key, "host"))
            rs_json_skip(&r->json);
        else if (rs_json_string(&r->json, &host))
            node = rs_names_add(&r->hosts, host);
    }
    if (rank != (int32_t)r->scan.node_of_rank.count || node == RS_NO_NAME)
        rs_json_damage(&r->json, "the ranks are not listed in order, each with its host");
    else
        RS_PUSH(r->scan.node_of_rank, (int32_t)node);
}

static void take_pair(reader *r)
{
    rs_scanned_pair pair = {RS_NO_RANK, RS_NO_RANK, NAN, NAN, false, false};
    for (rs_str key; rs_json_key(&r->json, &key);) {
        if (rs_str_is(key, "src"))
            pair.src = take_rank(r);
        else if (rs_str_is(key, "dst"))
            pair.dst = take_rank(r);
        else if (rs_str_is(key, "gb_per_s"))
            pair.gb_per_s = take_figure(r);
        else if (rs_str_is(key, "reference_gb_per_s"))
            pair.reference_gb_per_s = take_figure(r);
        else if (rs_str_is(key, "slow"))
            pair.slow = take_flag(r);
        else if (rs_str_is(key, "wrong_data"))
            pair.wrong_data = take_flag(r);
        else
            rs_json_skip(&r->json);
    }
    RS_PUSH(r->scan.pairs, pair);
}

static rs_rank_list take_ranks(reader *r)
{
    rs_ranks ranks = {0};
    for (bool is_array = rs_json_array(&r->json); is_array && rs_json_item(&r->json);)
        RS_PUSH(ranks, take_rank(r));
    rs_rank_list list = rs_rank_list_of(r->arena, &ranks);
    RS_FREE(ranks);
    return list;
}

static void take_finding(reader *r)
{
    rs_scanned_fault fault = {.gb_per_s = NAN, .reference_gb_per_s = NAN};
    for (rs_str key; rs_json_key(&r->json, &key);) {
        if (rs_str_is(key, "kind"))
            fault.kind = take_name(r);
        else if (rs_str_is(key, "message"))
            fault.message = take_name(r);
        else if (rs_str_is(key, "ranks"))
            fault.ranks = take_ranks(r);
        else if (rs_str_is(key, "gb_per_s"))
            fault.gb_per_s = take_figure(r);
        else if (rs_str_is(key, "reference_gb_per_s"))
            fault.reference_gb_per_s = take_figure(r);
        else
            rs_json_skip(&r->json);
    }
    if (!fault.kind)
        rs_json_damage(&r->json, "a finding has no kind");
    RS_PUSH(r->scan.findings, fault);
}

static void take_notes(reader *r)
{
    for (bool is_array = rs_json_array(&r->json); is_array && rs_json_item(&r->json);) {
        const char *note = take_name(r);
        if (note)
            RS_PUSH(r->scan.notes, note);
    }
}

static const char **name_member(reader *r, rs_str key)
{
    const struct {
        const char *key, **value;
    } members[] = {{"format", &r->format},         {"backend", &r->run.backend},
                   {"hardware", &r->run.hardware}, {"collective", &r->run.collective},
                   {"datatype", &r->run.datatype}, {"op", &r->run.op},
                   {"time_of", &r->run.time_of}};
    for (size_t i = 0; i < RS_COUNT(members); i++)
        if (rs_str_is(key, members[i].key))
            return members[i].value;
    return NULL;
}

static void take_member(reader *r, rs_str key)
{
    const char **name = name_member(r, key);
    if (name)
        *name = take_name(r);
    else if (rs_str_is(key, "version"))
        r->version = rs_json_decimal(&r->json, 0);
    else if (rs_str_is(key, "rank_count"))
        r->run.rank_count = take_count(r);
    else if (rs_str_is(key, "node_count"))
        r->run.node_count = take_count(r);
    else if (rs_str_is(key, "root"))
        r->run.root = take_rank(r);
    else if (rs_str_is(key, "outcome"))
        r->run.ending = take_ending(r);
    else if (rs_str_is(key, "size_bytes"))
        r->scan.size_bytes = rs_json_decimal(&r->json, 0);
    else if (rs_str_is(key, "ranks"))
        take_objects(r, take_place);
    else if (rs_str_is(key, "rows"))
        take_objects(r, take_row);
    else if (rs_str_is(key, "pairs"))
        take_objects(r, take_pair);
    else if (rs_str_is(key, "findings"))
        take_objects(r, take_finding);
    else if (rs_str_is(key, "notes"))
        take_notes(r);
    else
        take_mode_or_skip(r, key);
}

static bool names_only_its_ranks(const rs_bench_scan *scan)
{
    size_t count = scan->node_of_rank.count;
    RS_EACH (const rs_scanned_pair, pair, scan->pairs)
        if ((size_t)pair->src >= count || (size_t)pair->dst >= count)
            return false;
    RS_EACH (const rs_scanned_fault, fault, scan->findings)
        for (int32_t i = 0; i < fault->ranks.count; i++)
            if ((size_t)rs_rank_list_at(&fault->ranks, i) >= count)
                return false;
    return count > 0;
}

static bool add_scan(reader *r, const rs_bench_source *source, rs_error *err)
{
    rs_bench_scan *scan = &r->scan;
    if (!names_only_its_ranks(scan))
        return rs_fail(
            err, RS_ERR_INPUT,
            "a pair or a finding names a rank that \"ranks\" does not list. Use the file as the scan "
            "saved it");
    scan->path = source->path;
    scan->backend = r->run.backend;
    scan->hardware = r->run.hardware;
    scan->ending = r->run.ending;
    RS_EACH (const rs_str, host, r->hosts.texts)
        RS_PUSH(scan->hosts, host->at);
    RS_PUSH(source->into->scans, *scan);
    *scan = (rs_bench_scan){0};
    return true;
}

/* Half a scan would look like a clean one, since its findings come last. Half a run still has its rows. */
static bool hand_over(reader *r, const rs_bench_source *source, rs_error *err)
{
    rs_error damage;
    bool is_whole = rs_json_finish(&r->json, &damage),
         is_scan = r->format && strcmp(r->format, "ringside-link-scan") == 0;
    if ((is_whole || r->version) && !rs_check_results_version(r->version, err))
        return false;
    if (is_scan && is_whole)
        return add_scan(r, source, err);
    r->run.modes = modes_text(r);
    if (!is_scan && (is_whole || r->run.rows.count))
        rs_bench_run_add(source, &r->run);
    return is_whole || rs_fail(err, RS_ERR_INPUT, "%s. Copy the file again", damage.message);
}

bool rs_read_results_json(const rs_bench_source *source, rs_stream *stream, rs_error *err)
{
    reader r = {.arena = &source->into->arena,
                .run = rs_bench_run_begin(source, "ringside-json", 0),
                .scan.size_bytes = RS_UNKNOWN,
                .hosts.arena = &source->into->arena};
    rs_json_open(&r.json, stream);
    bool is_object = rs_json_object(&r.json);
    for (rs_str key; is_object && rs_json_key(&r.json, &key);)
        take_member(&r, key);
    bool ok = hand_over(&r, source, err);
    rs_json_close(&r.json);
    rs_names_free(&r.hosts);
    rs_bench_run_free(&r.run);
    rs_bench_scan_free(&r.scan);
    return ok;
}
