#include "serve/operators.h"

#include "read/one_rank.h"

#include <inttypes.h>

typedef struct rs_kept_rank {
    rs_cluster cluster;
    rs_log log;
} kept_rank;

typedef struct {
    rs_profile *profile;
    const rs_rank *rank;
    const rs_selection *selection;
    const rs_operator_query *query;
} table_request;

static bool make_rank(void *value, const void *context, size_t *bytes, rs_error *err)
{
    const table_request *wanted = context;
    kept_rank *kept = value;
    bool ok = rs_load_one_rank(&wanted->profile->request, wanted->rank, RS_OPS_PARTS, &kept->cluster,
                               &kept->log, err);
    RS_EACH (const rs_rank, rank, kept->cluster.ranks)
        *bytes += sizeof *rank + rank->operators.capacity * sizeof(rs_operator) +
                  rank->comm_ops.capacity * sizeof(rs_comm_op);
    return ok;
}

static void destroy_rank(void *value)
{
    kept_rank *kept = value;
    rs_cluster_free(&kept->cluster);
    rs_log_free(&kept->log);
}

static bool make_table(void *value, const void *context, size_t *bytes, rs_error *err)
{
    static const rs_cached_type ranks = {sizeof(kept_rank), make_rank, destroy_rank};
    const table_request *wanted = context;
    rs_kept_table *kept = value;
    rs_arena *arena = &kept->log.arena;
    kept->rank = rs_cache_get(wanted->profile->operators, &ranks,
                              rs_arena_format(arena, "%d", wanted->rank->id), wanted, err);
    if (!kept->rank)
        return false;
    rs_log_include(&kept->log, &kept->rank->log);
    rs_question question = {
        .cluster = &kept->rank->cluster, .selection = *wanted->selection, .arena = arena, .log = &kept->log};
    bool ok = rs_view_operator_table(&question, wanted->rank->id, wanted->query, &kept->table, err);
    *bytes = kept->table.rows.capacity * sizeof *kept->table.rows.at;
    return ok;
}

static void destroy_table(void *value)
{
    rs_kept_table *kept = value;
    rs_operator_table_free(&kept->table);
    rs_log_free(&kept->log);
    rs_cache_release(kept->rank);
}

rs_kept_table *rs_profile_operators(rs_profile *profile, const rs_rank *rank, const rs_selection *selection,
                                    const rs_operator_query *query, rs_error *err)
{
    static const rs_cached_type tables = {sizeof(rs_kept_table), make_table, destroy_table};
    rs_arena scratch = {0};
    const char *key = rs_arena_format(&scratch, "%d %" PRId64 " %d %s %d %s", rank->id,
                                      selection->one_step ? selection->step : RS_NO_STEP,
                                      query->communication, query->order_by->name, query->descending,
                                      query->filter.text ? query->filter.text : "");
    rs_kept_table *kept = rs_cache_get(profile->operators, &tables, key,
                                       &(table_request){profile, rank, selection, query}, err);
    rs_arena_free(&scratch);
    return kept;
}
