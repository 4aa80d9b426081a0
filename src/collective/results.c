#include "collective/results.h"

#include "base/new_file.h"
#include "base/statistics.h"

#include <errno.h>
#include <stdio_ext.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1 };

const char *rs_outcome_name(rs_exit_code code)
{
    return code == RS_EXIT_PASSED       ? "passed"
           : code == RS_EXIT_WRONG_DATA ? "wrong_data"
           : code == RS_EXIT_TOO_SLOW   ? "too_slow"
                                        : "backend_error";
}

void rs_results_put_head(rs_json_writer *out, const char *format, const rs_run *run)
{
    const rs_world *world = &run->world;
    rs_put_object(out, NULL);
    rs_put_string(out, "format", format);
    rs_put_int(out, "version", FORMAT_VERSION);
    rs_put_string(out, "backend", run->backend.ops->name);
    rs_put_string(out, "library", run->backend.library);
    rs_put_string(out, "hardware", *run->backend.hardware ? run->backend.hardware : NULL);
    rs_put_string(out, "started", run->started.text);
    rs_put_int(out, "iters", run->settings.iters);
    rs_put_int(out, "warmup_iters", run->settings.warmup_iters);
    rs_put_int(out, "rank_count", world->size);
    rs_put_int(out, "node_count", world->node_count);
    rs_put_array(out, "ranks");
    for (int rank = 0; rank < world->size; rank++) {
        rs_put_object(out, NULL);
        rs_put_int(out, "rank", rank);
        rs_put_string(out, "host", world->members[rank].host);
        rs_put_int(out, "device", run->devices[rank] < 0 ? RS_UNKNOWN : run->devices[rank]);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

void rs_results_put_floor(rs_json_writer *out, const rs_settings *settings)
{
    rs_put_real(out, "floor_gb_per_s", settings->floor_gb_per_s > 0 ? settings->floor_gb_per_s : NAN);
}

static const char *op_of(const rs_settings *s)
{
    return s->collective->reduces ? rs_reduction_names[s->op] : NULL;
}

static int64_t root_of(const rs_settings *s)
{
    return rs_has_root(s->collective) ? s->root : RS_UNKNOWN;
}

static int64_t ns_of(double us)
{
    return rs_whole(us * 1000);
}

static void put_json_head(rs_json_writer *out, const rs_run *run)
{
    const rs_settings *s = &run->settings;
    rs_results_put_head(out, "ringside-benchmark", run);
    rs_put_string(out, "collective", s->collective->name);
    rs_put_string(out, "datatype", s->type->name);
    rs_put_string(out, "op", op_of(s));
    rs_put_int(out, "root", root_of(s));
    rs_put_string(out, "time_of", rs_time_choice_names[s->time_choice]);
    rs_put_bool(out, "uneven", s->uneven);
    rs_put_bool(out, "zero_copy", s->zero_copy);
    rs_put_bool(out, "symmetric_memory", s->symmetric_memory);
    rs_results_put_floor(out, s);
    rs_put_array(out, "rows");
}

static void put_spread(rs_json_writer *out, const char *key, const rs_spread *us)
{
    rs_put_object(out, key);
    rs_put_us(out, "min", ns_of(us->min));
    rs_put_us(out, "mean", ns_of(us->mean));
    rs_put_us(out, "p99", ns_of(us->p99));
    rs_put_us(out, "max", ns_of(us->max));
    rs_put_object_end(out);
}

static void put_wrong(rs_json_writer *out, const rs_datatype *type, const rs_row *row)
{
    const rs_verdict *first = &row->ranks[row->first_wrong_rank].verdict;
    char text[RS_ELEMENT_TEXT_SIZE];
    rs_put_object(out, "wrong");
    rs_put_int(out, "rank_count", row->wrong_rank_count);
    rs_put_int(out, "element_count", (int64_t)row->wrong_count);
    rs_put_int(out, "rank", row->first_wrong_rank);
    rs_put_int(out, "index", first->index);
    rs_element_show(type, first->expected, text);
    rs_put_string(out, "expected", text);
    rs_element_show(type, first->actual, text);
    rs_put_string(out, "actual", text);
    rs_put_object_end(out);
}

static void put_json_row(rs_json_writer *out, const rs_datatype *type, const rs_row *row)
{
    rs_put_object(out, NULL);
    rs_put_string(out, "at", row->at.text);
    rs_put_int(out, "size_bytes", (int64_t)row->size_bytes);
    rs_put_int(out, "moved_bytes", (int64_t)row->moved_bytes);
    rs_put_us(out, "time_us", ns_of(row->time_us));
    rs_put_real(out, "alg_gb_per_s", row->alg_gb_per_s);
    rs_put_real(out, "bus_gb_per_s", row->bus_gb_per_s);
    rs_put_bool(out, "device_time_only", row->device_time_only);
    put_spread(out, "rank_us", &row->rank_us);
    rs_put_int(out, "slowest_rank", row->slowest_rank);
    put_spread(out, "iteration_us", &row->iteration_us);
    rs_put_string(out, "check", row->check);
    if (row->wrong_count)
        put_wrong(out, type, row);
    else
        rs_put_null(out, "wrong");
    rs_put_object_end(out);
}

/* On a copy of the writer, so that the next row can take its place. */
static void put_json_tail(rs_json_writer out, const char *outcome)
{
    rs_put_array_end(&out);
    rs_put_string(&out, "outcome", outcome);
    rs_put_object_end(&out);
}

static void put_csv_cell(rs_csv_writer *out, bool is_header, const char *name, const char *text,
                         int64_t value, int scale)
{
    if (is_header || text)
        rs_csv_put_text(out, is_header ? name : text);
    else
        rs_csv_put_decimal(out, value, scale);
}

static void put_csv_line(rs_csv_writer *out, const rs_run *run, const rs_row *row, bool is_header)
{
    const rs_settings *s = &run->settings;
#define TEXT(name, text) put_csv_cell(out, is_header, name, text, RS_UNKNOWN, 0)
#define NUMBER(name, value, scale) put_csv_cell(out, is_header, name, NULL, value, scale)
#define SPREAD(name, us)                                                                       \
    (NUMBER(name "_min_us", ns_of((us).min), 3), NUMBER(name "_mean_us", ns_of((us).mean), 3), \
     NUMBER(name "_p99_us", ns_of((us).p99), 3), NUMBER(name "_max_us", ns_of((us).max), 3))
    NUMBER("ringside_benchmark_version", FORMAT_VERSION, 0);
    TEXT("collective", s->collective->name);
    TEXT("backend", run->backend.ops->name);
    TEXT("datatype", s->type->name);
    TEXT("op", op_of(s));
    NUMBER("root", root_of(s), 0);
    NUMBER("rank_count", run->world.size, 0);
    NUMBER("node_count", run->world.node_count, 0);
    NUMBER("iters", s->iters, 0);
    TEXT("time_of", rs_time_choice_names[s->time_choice]);
    TEXT("at", row->at.text);
    NUMBER("size_bytes", (int64_t)row->size_bytes, 0);
    NUMBER("moved_bytes", (int64_t)row->moved_bytes, 0);
    NUMBER("time_us", ns_of(row->time_us), 3);
    NUMBER("alg_gb_per_s", rs_whole(row->alg_gb_per_s * 1e6), 6);
    NUMBER("bus_gb_per_s", rs_whole(row->bus_gb_per_s * 1e6), 6);
    SPREAD("rank", row->rank_us);
    NUMBER("slowest_rank", row->slowest_rank, 0);
    SPREAD("iteration", row->iteration_us);
    TEXT("check", row->check);
    rs_csv_end_row(out);
}

static bool cannot_write(const char *path, rs_error *err)
{
    return rs_fail(err, RS_ERR_INPUT, "cannot write %s: %s", path, strerror(errno));
}

static bool flush(FILE *file, const char *path, rs_error *err)
{
    return (fflush(file) == 0 && !ferror(file)) || cannot_write(path, err);
}

/* On a full disk, it takes back the part of the row that went in, so that the earlier rows stay a whole file.
 */
static bool flush_row(FILE *file, off_t row_start, const char *path, rs_error *err)
{
    if (flush(file, path, err))
        return true;
    __fpurge(file);
    if (ftruncate(fileno(file), row_start) == 0 && fseeko(file, row_start, SEEK_SET) == 0)
        clearerr(file);
    return false;
}

/* Puts the draft in place, and opens it again at `offset`. */
static bool publish(rs_new_file *draft, off_t offset, FILE **file, rs_error *err)
{
    *file = NULL;
    return rs_new_file_commit(draft, err) &&
           (((*file = fopen(draft->path, "r+")) && fseeko(*file, offset, SEEK_SET) == 0) ||
            cannot_write(draft->path, err));
}

bool rs_results_open(rs_results *results, const rs_run *run, rs_error *err)
{
    const rs_settings *s = &run->settings;
    rs_new_file draft;
    results->run = run;
    if (s->json_path) {
        if (!rs_new_file_open(&draft, s->json_path, err))
            return false;
        results->json.file = draft.stream;
        put_json_head(&results->json, run);
        off_t rows_end = ftello(draft.stream);
        put_json_tail(results->json, "unfinished");
        if (!publish(&draft, rows_end, &results->json.file, err))
            return false;
    }
    if (!s->csv_path)
        return true;
    if (!rs_new_file_open(&draft, s->csv_path, err))
        return false;
    results->csv = rs_csv_begin(draft.stream);
    put_csv_line(&results->csv, run, &(rs_row){0}, true);
    return publish(&draft, ftello(draft.stream), &results->csv.file, err);
}

bool rs_results_add(rs_results *results, const rs_row *row, rs_error *err)
{
    const rs_settings *s = results->run ? &results->run->settings : NULL;
    FILE *json = results->json.file;
    if (s && json) {
        off_t row_start = ftello(json);
        put_json_row(&results->json, s->type, row);
        off_t rows_end = ftello(json);
        put_json_tail(results->json, "unfinished");
        if (!flush_row(json, row_start, s->json_path, err) ||
            (fseeko(json, rows_end, SEEK_SET) != 0 && !cannot_write(s->json_path, err)))
            return false;
    }
    if (!s || !results->csv.file)
        return true;
    off_t row_start = ftello(results->csv.file);
    put_csv_line(&results->csv, results->run, row, false);
    return flush_row(results->csv.file, row_start, s->csv_path, err);
}

bool rs_results_close(rs_results *results, rs_exit_code code, rs_error *err)
{
    bool ok = true;
    FILE *json = results->json.file;
    if (json) {
        const char *path = results->run->settings.json_path;
        put_json_tail(results->json, rs_outcome_name(code));
        ok =
            flush(json, path, err) && (ftruncate(fileno(json), ftello(json)) == 0 || cannot_write(path, err));
        ok = (fclose(json) == 0 || cannot_write(path, err)) && ok;
    }
    if (results->csv.file && fclose(results->csv.file) != 0)
        ok = cannot_write(results->run->settings.csv_path, err);
    return ok;
}
