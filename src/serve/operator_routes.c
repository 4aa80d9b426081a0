#include "serve/operator_routes.h"

#include "serve/operators.h"

enum { DEFAULT_PAGE = 200, LONGEST_PAGE = 10000, MOST_COLUMNS = 32 };

static bool read_operator_query(const rs_parameters *parameters, rs_operator_query *query, rs_error *err)
{
    const char *kinds[] = {rs_operator_kind_name(false), rs_operator_kind_name(true)}, *columns[MOST_COLUMNS];
    size_t column_count = 0, column = SIZE_MAX, communication = false;
    int64_t reverse = false;
    for (; rs_operator_columns[column_count].name; column_count++)
        columns[column_count] = rs_operator_columns[column_count].name;
    if (!rs_choice_parameter(parameters, "kind", kinds, RS_COUNT(kinds), &communication, err) ||
        !rs_choice_parameter(parameters, "order_by", columns, column_count, &column, err) ||
        !rs_number_parameter(parameters, "reverse", 1, &reverse, err))
        return false;
    *query = rs_default_operator_query(communication);
    query->filter.text = rs_parameter(parameters, "filter");
    if (column != SIZE_MAX) {
        query->order_by = &rs_operator_columns[column];
        query->descending = reverse;
    }
    return true;
}

static rs_kept_table *operator_table(rs_exchange *x, rs_error *err)
{
    const rs_cluster *cluster = x->question.cluster;
    int64_t id = cluster->ranks.count == 1 ? cluster->ranks.at[0].id : RS_NO_RANK;
    rs_operator_query query;
    if (!rs_number_parameter(x->parameters, "rank", RS_MOST_RANKS - 1, &id, err) ||
        !read_operator_query(x->parameters, &query, err))
        return NULL;
    const rs_rank *rank = rs_cluster_rank(cluster, (int32_t)id);
    if (rank)
        return rs_profile_operators(x->profile, rank, &x->question.selection, &query, err);
    rs_error_set(err, RS_ERR_USAGE, "rank: choose one that was captured; the profile has ranks %s",
                 rs_ranks_text(cluster, x->question.arena));
    return NULL;
}

bool rs_route_operator_page(rs_exchange *x, rs_error *err)
{
    int64_t offset = 0, limit = DEFAULT_PAGE;
    if (!rs_number_parameter(x->parameters, "offset", INT32_MAX, &offset, err) ||
        !rs_number_parameter(x->parameters, "limit", LONGEST_PAGE, &limit, err))
        return false;
    rs_kept_table *kept = operator_table(x, err);
    if (!kept)
        return false;
    rs_log_include(x->question.log, &kept->log);
    rs_operator_page_json(&x->question, &kept->table, (size_t)offset, (size_t)limit, x->body);
    rs_cache_release(kept);
    return true;
}

bool rs_route_operator_download(rs_exchange *x, rs_error *err)
{
    rs_kept_table *kept = operator_table(x, err);
    if (!kept)
        return false;
    snprintf(x->download_name, sizeof x->download_name, "rank%d-%s.csv", kept->table.totals.rank->id,
             rs_operator_kind_name(kept->table.communication));
    rs_operator_table_csv(&kept->table, x->body);
    rs_cache_release(kept);
    return true;
}
