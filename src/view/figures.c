#include "view/figures.h"

const char *rs_figure_column_key(int column)
{
    static const char *const derived[] = {"communication_us", "computing_ratio", "comm_ratio"};
    return column < RS_FIGURE_COUNT ? rs_figure_field((rs_figure)column) : derived[column - RS_FIGURE_COUNT];
}

int64_t rs_figure_column_value(const rs_breakdown *row, int column)
{
    if (column < RS_FIGURE_COUNT)
        return row->ns[column];
    if (column == RS_COMMUNICATION)
        return rs_add(row->ns[RS_OVERLAPPED], row->ns[RS_NOT_OVERLAPPED]);
    return rs_whole(1e6 *
                    rs_breakdown_ratio(row, column == RS_COMM_RATIO ? RS_NOT_OVERLAPPED : RS_COMPUTING));
}

void rs_put_figure_column(rs_json_writer *out, const char *key, int column, const int64_t *values,
                          size_t count)
{
    rs_put_array(out, key);
    for (size_t i = 0; i < count; i++)
        rs_put_decimal(out, NULL, values[i], column >= RS_COMPUTING_RATIO ? 6 : 3);
    rs_put_array_end(out);
}

static void put_indices(rs_json_writer *out, const char *key, const rs_cluster *cluster, size_t offset)
{
    rs_put_array(out, key);
    RS_EACH (const rs_rank, rank, cluster->ranks)
        rs_put_index(out, NULL, *(const int32_t *)((const char *)rank + offset));
    rs_put_array_end(out);
}

void rs_figures_json(const rs_question *question, const rs_summary *summary, FILE *file)
{
    const rs_cluster *cluster = question->cluster;
    size_t count = cluster->ranks.count;
    const rs_breakdown **means = rs_arena_alloc(question->arena, count, sizeof *means);
    int64_t *values = rs_arena_alloc(question->arena, count, sizeof *values);
    RS_EACH (const rs_rank_summary, rank, summary->ranks)
        means[rs_cluster_rank(cluster, rank->mean.rank) - cluster->ranks.at] = &rank->mean;

    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    put_indices(out, "ranks", cluster, offsetof(rs_rank, id));
    put_indices(out, "devices", cluster, offsetof(rs_rank, device));
    put_indices(out, "pipeline_stages", cluster, offsetof(rs_rank, stage));
    rs_put_array(out, "hosts");
    RS_EACH (const rs_rank, rank, cluster->ranks)
        rs_put_string(out, NULL, rank->host_name);
    rs_put_array_end(out);
    rs_put_array(out, "incomplete_ranks");
    RS_EACH (const rs_rank_summary, rank, summary->ranks)
        if (rank->mean.incomplete)
            rs_put_int(out, NULL, rank->mean.rank);
    rs_put_array_end(out);
    rs_put_object(out, "figures");
    for (int column = 0; column < RS_FIGURE_COLUMN_COUNT; column++) {
        for (size_t i = 0; i < count; i++)
            values[i] = means[i] ? rs_figure_column_value(means[i], column) : RS_UNKNOWN;
        rs_put_figure_column(out, rs_figure_column_key(column), column, values, count);
    }
    rs_put_object_end(out);
    rs_document_end(out, question->log);
}
