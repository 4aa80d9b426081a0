#include "view/info.h"
#include "view/summary.h"

static const struct {
    const char *metric, *field;
} names[RS_FIGURE_COUNT] = {
    [RS_PREPARING] = {"preparing", "preparing_us"},
    [RS_COMPUTING] = {"computing", "computing_us"},
    [RS_PURE_COMPUTING] = {"pure_computing", "pure_computing_us"},
    [RS_OVERLAPPED] = {"comm_overlapped", "comm_overlapped_us"},
    [RS_NOT_OVERLAPPED] = {"comm_not_overlapped", "comm_not_overlapped_us"},
    [RS_FREE_TIME] = {"free", "free_us"},
    [RS_STAGE] = {"stage", "stage_us"},
    [RS_BUBBLE] = {"bubble", "bubble_us"},
    [RS_TOTAL] = {"total", "total_us"},
};

const char *rs_figure_field(rs_figure figure)
{
    return names[figure].field;
}

/* Ends the row's object. */
static void put_figures(const rs_breakdown *row, rs_json_writer *out)
{
    for (int figure = 0; figure < RS_FIGURE_COUNT; figure++)
        rs_put_us(out, names[figure].field, row->ns[figure]);
    rs_put_real(out, "computing_ratio", rs_breakdown_ratio(row, RS_COMPUTING));
    rs_put_real(out, "comm_ratio", rs_breakdown_ratio(row, RS_NOT_OVERLAPPED));
    rs_put_object_end(out);
}

static void put_breakdown(const rs_cluster *cluster, const rs_summary *summary, rs_json_writer *out)
{
    rs_put_array(out, "breakdown");
    RS_EACH (const rs_rank_summary, rank, summary->ranks) {
        for (size_t i = rank->first_row; i < rank->first_row + rank->row_count; i++) {
            rs_put_object(out, NULL);
            rs_put_int(out, "rank", summary->rows.at[i].rank);
            rs_put_int(out, "step", summary->rows.at[i].step);
            put_figures(&summary->rows.at[i], out);
        }
    }
    rs_put_array_end(out);

    rs_put_array(out, "ranks");
    RS_EACH (const rs_rank_summary, entry, summary->ranks) {
        const rs_rank *rank = rs_cluster_rank(cluster, entry->mean.rank);
        rs_put_object(out, NULL);
        rs_put_int(out, "rank", rank->id);
        rs_put_index(out, "device", rank->device);
        rs_put_string(out, "host", rank->host_name);
        rs_put_index(out, "pipeline_stage", rank->stage);
        rs_put_int(out, "step_count", entry->mean.step_count);
        rs_put_bool(out, "incomplete", entry->mean.incomplete);
        put_figures(&entry->mean, out);
    }
    rs_put_array_end(out);
}

static void put_stages(const rs_summary *summary, rs_json_writer *out)
{
    rs_put_array(out, "stages");
    RS_EACH (const rs_stage_summary, stage, summary->stages) {
        rs_put_object(out, NULL);
        rs_put_int(out, "pipeline_stage", stage->mean.stage);
        rs_put_ranks(out, "ranks", &stage->ranks);
        put_figures(&stage->mean, out);
    }
    rs_put_array_end(out);
}

static void put_distribution(const rs_summary *summary, rs_json_writer *out)
{
    rs_put_array(out, "distribution");
    for (int figure = 0; figure < RS_FIGURE_COUNT; figure++) {
        const rs_distribution *range = &summary->distribution[figure];
        rs_put_object(out, NULL);
        rs_put_string(out, "metric", names[figure].metric);
        rs_put_us(out, "min_us", range->least_ns);
        rs_put_us(out, "median_us", range->median_ns);
        rs_put_us(out, "p95_us", range->high_ns);
        rs_put_us(out, "max_us", range->most_ns);
        rs_put_index(out, "min_rank", range->least_rank);
        rs_put_index(out, "max_rank", range->most_rank);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

static void put_advice(const rs_question *question, const rs_summary *summary, rs_json_writer *out)
{
    rs_put_array(out, "advice");
    RS_EACH (const rs_advice, advice, summary->advice.items) {
        rs_put_object(out, NULL);
        rs_put_string(out, "metric", names[advice->figure].metric);
        rs_put_ranks(out, "ranks", &advice->ranks);
        rs_put_index(out, "pipeline_stage", advice->stage);
        rs_put_real(out, "spread", advice->spread);
        rs_put_index(out, "min_rank", advice->range.least_rank);
        rs_put_index(out, "max_rank", advice->range.most_rank);
        rs_put_string(out, "message", rs_advice_message(question, advice));
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

void rs_advice_json(const rs_question *question, const rs_summary *summary, FILE *file)
{
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    put_advice(question, summary, out);
    rs_put_string(out, "message",
                  summary->advice.items.count ? NULL : rs_no_advice_message(question, &summary->advice));
    put_stages(summary, out);
    rs_document_end(out, question->log);
}

void rs_verdict_json(const rs_question *question, const rs_verdict *verdict, FILE *file)
{
    rs_json_writer out;
    rs_document_begin(&out, file);
    rs_put_verdict(question, verdict, &out);
    rs_document_end(&out, question->log);
}

void rs_summary_json(const rs_question *question, const rs_summary *summary, const rs_verdict *verdict,
                     FILE *file)
{
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    if (verdict)
        rs_put_verdict(question, verdict, out);
    rs_put_info(question, out);
    put_breakdown(question->cluster, summary, out);
    put_stages(summary, out);
    put_distribution(summary, out);
    put_advice(question, summary, out);
    rs_document_end(out, question->log);
}
