#include "view/bandwidth_text.h"
#include "view/link_scan_json.h"

enum { MOST_REPEATS = 2000 };

static void put_count(rs_json_writer *out, const char *key, int64_t count)
{
    rs_put_int(out, key, count ? count : RS_UNKNOWN);
}

static void put_facts(rs_json_writer *out, const rs_bench_run *run)
{
    static const char *const origins[] = {
        [RS_FACT_STATED] = "file", [RS_FACT_GIVEN] = "user", [RS_FACT_INFERRED] = "inferred"};
    static const char *const placements[] = {[RS_OUT_OF_PLACE] = "out_of_place", [RS_IN_PLACE] = "in_place"};
    rs_put_string(out, "path", run->path);
    put_count(out, "line", run->line);
    rs_put_string(out, "format", run->format);
    rs_put_bool(out, "is_baseline", run->is_baseline);
    rs_put_string(out, "collective", run->collective);
    rs_put_string(out, "collective_source", run->collective ? origins[run->collective_origin] : NULL);
    put_count(out, "rank_count", run->rank_count);
    rs_put_string(out, "rank_count_source", run->rank_count ? origins[run->rank_count_origin] : NULL);
    put_count(out, "node_count", run->node_count);
    rs_put_string(out, "datatype", run->datatype);
    rs_put_string(out, "op", run->op);
    rs_put_index(out, "root", run->root);
    rs_put_string(out, "placement", placements[run->placement]);
    rs_put_string(out, "backend", run->backend);
    rs_put_string(out, "hardware", run->hardware);
    rs_put_string(out, "outcome", rs_ending_names[run->ending]);
    rs_put_string(out, "failure", run->failure);
}

static int64_t size_of(const rs_curve_point *point)
{
    return point ? point->size_bytes : RS_UNKNOWN;
}

static void put_landmarks(rs_json_writer *out, const rs_curve *curve)
{
    rs_put_time(out, "latency_us", curve->latency ? curve->latency->time_ns : NAN);
    rs_put_int(out, "latency_size_bytes", size_of(curve->latency));
    rs_put_real(out, "peak_alg_gb_per_s", curve->peak ? curve->peak->alg_gb_per_s : NAN);
    rs_put_real(out, "peak_bus_gb_per_s", curve->peak ? curve->peak->bus_gb_per_s : NAN);
    rs_put_int(out, "peak_size_bytes", size_of(curve->peak));
    rs_put_int(out, "half_peak_size_bytes", size_of(curve->half_peak));
}

static void put_figures(rs_json_writer *out, int64_t size_bytes, double time_ns, double alg, double bus)
{
    rs_put_int(out, "size_bytes", size_bytes);
    rs_put_time(out, "time_us", time_ns);
    rs_put_real(out, "alg_gb_per_s", alg);
    rs_put_real(out, "bus_gb_per_s", bus);
}

static void put_row(rs_json_writer *out, const rs_bench_row *row)
{
    put_figures(out, row->size_bytes, row->time_ns, row->alg_gb_per_s, row->bus_gb_per_s);
    rs_put_string(out, "at", row->at);
}

static void put_points(rs_json_writer *out, const rs_curve *curve)
{
    rs_put_array(out, "points");
    RS_EACH (const rs_curve_point, point, curve->points) {
        rs_put_object(out, NULL);
        put_figures(out, point->size_bytes, point->time_ns, point->alg_gb_per_s, point->bus_gb_per_s);
        rs_put_int(out, "row_count", (int64_t)point->row_count);
        rs_put_int(out, "failed_rows", (int64_t)point->wrong_count);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

/* The slowest row of each stretch stands for it, so that no dip is thinned away. */
static void put_repeats(rs_json_writer *out, const rs_curve *curve)
{
    const rs_bench_row *rows = curve->run->rows.at;
    size_t count = curve->is_soak ? curve->run->rows.count : 0,
           stretch = (count + MOST_REPEATS - 1) / MOST_REPEATS;
    rs_put_array(out, "repeats");
    for (size_t first = 0; first < count; first += stretch) {
        size_t slowest = first, failed = 0;
        for (size_t i = first; i < first + stretch && i < count; i++) {
            slowest = rows[i].time_ns > rows[slowest].time_ns ? i : slowest;
            failed += rows[i].check == RS_ROW_WRONG;
        }
        rs_put_object(out, NULL);
        rs_put_int(out, "row", (int64_t)slowest + 1);
        put_row(out, &rows[slowest]);
        rs_put_int(out, "failed_rows", (int64_t)failed);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

static void put_rows(rs_json_writer *out, const rs_bench_run *run)
{
    static const char *const checks[] = {[RS_ROW_CORRECT] = "success", [RS_ROW_WRONG] = "failed"};
    rs_put_array(out, "rows");
    RS_EACH (const rs_bench_row, row, run->rows) {
        rs_put_object(out, NULL);
        put_row(out, row);
        rs_put_string(out, "check", checks[row->check]);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

static void put_dips(rs_json_writer *out, const rs_question *question, const rs_curve *curve)
{
    bool soak = curve->is_soak;
    rs_put_array(out, "dips");
    RS_EACH (const rs_dip, dip, curve->dips) {
        const rs_curve_point *points = curve->points.at;
        rs_put_object(out, NULL);
        rs_put_int(out, "size_bytes", points[soak ? 0 : dip->deepest].size_bytes);
        rs_put_int(out, "first_size_bytes", points[soak ? 0 : dip->first].size_bytes);
        rs_put_int(out, "last_size_bytes", points[soak ? 0 : dip->last].size_bytes);
        put_count(out, "first_row", soak ? (int64_t)dip->first + 1 : 0);
        put_count(out, "last_row", soak ? (int64_t)dip->last + 1 : 0);
        rs_put_time(out, "time_us",
                    soak ? curve->run->rows.at[dip->deepest].time_ns : points[dip->deepest].time_ns);
        rs_put_time(out, "expected_us", dip->expected_ns);
        rs_put_real(out, "loss", dip->loss);
        rs_put_string(out, "message", rs_dip_text(question, curve, dip));
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

static void put_checks(rs_json_writer *out, const rs_question *question, const rs_curve *curve)
{
    rs_rank_list ranks = rs_rank_list_of(question->arena, &curve->run->wrong_ranks);
    rs_put_string(out, "result", rs_run_result_text(question, curve));
    rs_put_int(out, "row_count", (int64_t)curve->run->rows.count);
    rs_put_int(out, "checked_rows", (int64_t)curve->checked_rows);
    rs_put_int(out, "failed_rows", (int64_t)curve->wrong_rows);
    rs_put_ranks(out, "failed_ranks", &ranks);
    rs_put_string(out, "failed_message", rs_failed_checks_text(question, curve));
}

static void put_sizes(rs_json_writer *out, const rs_curve_comparison *comparison)
{
    rs_put_array(out, "sizes");
    RS_EACH (const rs_size_change, size, comparison->sizes) {
        const rs_curve_point *point = size->point;
        rs_put_object(out, NULL);
        put_figures(out, point->size_bytes, point->time_ns, point->alg_gb_per_s, point->bus_gb_per_s);
        rs_put_time(out, "baseline_time_us", size->baseline->time_ns);
        rs_put_real(out, "baseline_alg_gb_per_s", size->baseline->alg_gb_per_s);
        rs_put_real(out, "change", size->change);
        rs_put_bool(out, "slower", size->change < -RS_NOTABLE_CHANGE);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

static void put_comparison(rs_json_writer *out, const rs_question *question, const rs_bandwidth *bandwidth,
                           const rs_curve_comparison *comparison)
{
    rs_put_object(out, NULL);
    rs_put_int(out, "run", (int64_t)rs_run_number(bandwidth, comparison->curve));
    rs_put_int(out, "baseline", (int64_t)rs_run_number(bandwidth, comparison->baseline));
    rs_put_array(out, "differs_in");
    for (rs_run_trait trait = 0; trait < RS_TRAIT_COUNT; trait++)
        if (rs_runs_differ_in(comparison->curve->run, comparison->baseline->run, trait))
            rs_put_string(out, NULL, rs_run_trait_names[trait]);
    rs_put_array_end(out);
    rs_put_real(out, "mean_change", comparison->mean_change);
    rs_put_real(out, "peak_change", comparison->peak_change);
    rs_put_real(out, "latency_change", comparison->latency_change);
    rs_put_int(out, "worst_size_bytes", size_of(comparison->worst ? comparison->worst->point : NULL));
    rs_put_int(out, "slower_sizes", (int64_t)comparison->slower_count);
    rs_put_int(out, "faster_sizes", (int64_t)comparison->faster_count);
    rs_put_string(out, "message", rs_comparison_text(question, comparison));
    put_sizes(out, comparison);
    rs_put_object_end(out);
}

void rs_bandwidth_json(const rs_question *question, const rs_bandwidth *bandwidth, bool in_full, FILE *file)
{
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_array(out, "runs");
    RS_EACH (const rs_curve, curve, bandwidth->curves) {
        rs_put_object(out, NULL);
        rs_put_int(out, "id", (int64_t)rs_run_number(bandwidth, curve));
        rs_put_string(out, "title", rs_run_title(question, curve->run));
        put_facts(out, curve->run);
        put_landmarks(out, curve);
        put_checks(out, question, curve);
        rs_put_bool(out, "is_soak", curve->is_soak);
        put_dips(out, question, curve);
        put_points(out, curve);
        put_repeats(out, curve);
        if (in_full)
            put_rows(out, curve->run);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
    rs_put_array(out, "comparisons");
    RS_EACH (const rs_curve_comparison, comparison, bandwidth->comparisons)
        put_comparison(out, question, bandwidth, comparison);
    rs_put_array_end(out);
    rs_put_array(out, "scans");
    RS_EACH (const rs_bench_scan, scan, bandwidth->benchmarks->scans)
        rs_put_link_scan(out, question, scan, in_full);
    rs_put_array_end(out);
    rs_document_end(out, question->log);
}
