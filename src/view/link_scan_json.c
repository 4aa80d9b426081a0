#include "view/link_scan_json.h"

#include "analyze/bandwidth/node_links.h"
#include "view/bandwidth_text.h"

typedef enum { SRC, DST, GB_PER_S, SHARE, SLOW, WRONG_DATA, COLUMN_COUNT } column;

/* A thousand ranks make up to a million pairs, whose digits beyond the fourth are noise. */
static void put_rounded(rs_json_writer *out, double value)
{
    int decimals = value >= 10 ? 2 : value >= 1 ? 3 : value >= 0.1 ? 4 : 6;
    rs_put_decimal(out, NULL, rs_whole(value * pow(10, decimals)), decimals);
}

static void put_cell(rs_json_writer *out, column which, const rs_scanned_pair *pair, size_t index)
{
    if (which == SRC || which == DST)
        rs_put_int(out, NULL, which == SRC ? pair->src : pair->dst);
    else if (which == GB_PER_S)
        put_rounded(out, pair->gb_per_s);
    else if (which == SHARE)
        rs_put_decimal(out, NULL, rs_whole(pair->gb_per_s / pair->reference_gb_per_s * 1e3), 3);
    else if (which == SLOW ? pair->slow : pair->wrong_data)
        rs_put_int(out, NULL, (int64_t)index);
}

static void put_matrix(rs_json_writer *out, const char *key, const rs_scanned_pair *pairs, size_t count)
{
    static const char *const names[COLUMN_COUNT] = {"src",          "dst",  "gb_per_s",
                                                    "of_reference", "slow", "wrong_data"};
    rs_put_object(out, key);
    for (column which = 0; which < COLUMN_COUNT; which++) {
        rs_put_array(out, names[which]);
        for (size_t i = 0; i < count; i++)
            put_cell(out, which, &pairs[i], i);
        rs_put_array_end(out);
    }
    rs_put_object_end(out);
}

static void put_matrices(rs_json_writer *out, const rs_bench_scan *scan)
{
    put_matrix(out, "rank_matrix", scan->pairs.at, scan->pairs.count);
    rs_node_links links = rs_node_links_of(scan);
    put_matrix(out, "node_matrix", links.at, links.count);
    RS_FREE(links);
}

static void put_findings(rs_json_writer *out, const rs_question *question, const rs_bench_scan *scan)
{
    rs_put_array(out, "findings");
    RS_EACH (const rs_scanned_fault, fault, scan->findings) {
        rs_put_object(out, NULL);
        rs_put_string(out, "kind", fault->kind);
        rs_put_ranks(out, "ranks", &fault->ranks);
        rs_put_real(out, "gb_per_s", fault->gb_per_s);
        rs_put_real(out, "reference_gb_per_s", fault->reference_gb_per_s);
        rs_put_string(out, "title", rs_scanned_fault_title(question, scan, fault));
        rs_put_string(out, "message", fault->message);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

static void put_strings(rs_json_writer *out, const char *key, const char *const *texts, size_t count)
{
    rs_put_array(out, key);
    for (size_t i = 0; i < count; i++)
        rs_put_string(out, NULL, texts[i]);
    rs_put_array_end(out);
}

void rs_put_link_scan(rs_json_writer *out, const rs_question *question, const rs_bench_scan *scan,
                      bool with_matrices)
{
    rs_put_object(out, NULL);
    rs_put_string(out, "path", scan->path);
    rs_put_string(out, "title", rs_scan_title(question, scan));
    rs_put_string(out, "backend", scan->backend);
    rs_put_string(out, "hardware", scan->hardware);
    rs_put_int(out, "size_bytes", scan->size_bytes);
    rs_put_string(out, "outcome", rs_ending_names[scan->ending]);
    rs_put_string(out, "verdict", rs_scan_verdict_text(question, scan));
    put_findings(out, question, scan);
    put_strings(out, "notes", scan->notes.at, scan->notes.count);
    put_strings(out, "hosts", scan->hosts.at, scan->hosts.count);
    rs_put_array(out, "node_of_rank");
    RS_EACH (const int32_t, node, scan->node_of_rank)
        rs_put_int(out, NULL, *node);
    rs_put_array_end(out);
    if (with_matrices)
        put_matrices(out, scan);
    rs_put_object_end(out);
}

void rs_scan_matrices_json(const rs_bench_scan *scan, FILE *file)
{
    rs_json_writer out;
    rs_document_begin(&out, file);
    put_matrices(&out, scan);
    rs_document_end(&out, &(rs_log){0});
}
