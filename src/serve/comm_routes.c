#include "serve/comm_routes.h"

#include "read/later_transits.h"
#include "view/communication.h"

static bool read_index(const rs_exchange *x, const char *name, size_t count, int64_t *index, rs_error *err)
{
    if (!count && rs_parameter(x->parameters, name))
        return rs_fail(err, RS_ERR_USAGE, "%s: the profile has none", name);
    return rs_number_parameter(x->parameters, name, (int64_t)count - 1, index, err);
}

bool rs_group_parameter(const rs_exchange *x, int64_t *group, rs_error *err)
{
    const char *text = rs_parameter(x->parameters, "group");
    if (text && strcmp(text, "none") == 0) {
        *group = RS_UNGROUPED;
        return true;
    }
    return read_index(x, "group", x->question.cluster->groups.count, group, err);
}

static bool read_time(const rs_exchange *x, const char *name, double *time_ns, rs_error *err)
{
    const char *text = rs_parameter(x->parameters, name);
    int64_t ns = RS_UNKNOWN;
    if (text && !rs_decimal_parse(rs_str_of(text), 3, &ns))
        return rs_fail(err, RS_ERR_USAGE, "%s: \"%.60s\" is not a time in microseconds", name, text);
    *time_ns = rs_real(ns);
    return true;
}

static bool read_query(const rs_exchange *x, rs_comm_query *query, rs_error *err)
{
    static const char *const orders[] = {
        [RS_WAITING_BY_RANK] = "start", [RS_WAITING_BY_BANDWIDTH] = "bandwidth",
        [RS_WAITING_BY_SIZE] = "size",  [RS_WAITING_BY_TIME] = "time",
        [RS_WAITING_BY_WAIT] = "wait",  [RS_WAITING_BY_TRANSFER] = "transfer"};
    const rs_matching *matching = rs_scene_matching(x->scene);
    *query = rs_default_comm_query(matching);
    size_t order = query->order;
    int64_t operation = RS_NONE, offset = 0;
    if (!rs_group_parameter(x, &query->group, err) ||
        !read_index(x, "op", matching->instances.count, &operation, err) ||
        !rs_choice_parameter(x->parameters, "order_by", orders, RS_COUNT(orders), &order, err) ||
        !rs_number_parameter(x->parameters, "offset", INT32_MAX, &offset, err) ||
        !read_time(x, "from_us", &query->from_ns, err) || !read_time(x, "to_us", &query->to_ns, err))
        return false;
    if (query->from_ns >= query->to_ns)
        return rs_fail(err, RS_ERR_USAGE, "to_us must be later than from_us");
    query->benchmarks = x->first->benchmarks.runs.count ? &x->first->benchmarks : NULL;
    query->kind = rs_parameter(x->parameters, "kind");
    query->operation = (uint32_t)operation;
    query->order = (rs_waiting_order)order;
    query->offset = (size_t)offset;
    return true;
}

static bool answer(rs_exchange *x, rs_comm_answer_fn *write, rs_error *err)
{
    rs_comm_query query;
    if (!read_query(x, &query, err))
        return false;
    write(&x->question, &query, x->body);
    return true;
}

typedef struct {
    rs_cluster cluster;
    rs_log log;
} kept_transits;

static bool make_transits(void *value, const void *context, size_t *bytes, rs_error *err)
{
    (void)err;
    const rs_profile *profile = context;
    kept_transits *kept = value;
    rs_load_transits(&profile->request, &profile->cluster, &kept->cluster, &kept->log);
    RS_EACH (const rs_rank, rank, kept->cluster.ranks) {
        *bytes += sizeof *rank + rank->transits.capacity * sizeof(rs_transit);
        RS_EACH (const rs_transit, transit, rank->transits)
            *bytes += transit->packets_count * sizeof(rs_packets);
    }
    return true;
}

static void destroy_transits(void *value)
{
    kept_transits *kept = value;
    rs_cluster_free(&kept->cluster);
    rs_log_free(&kept->log);
}

/* Transits are read when they are first asked for, and share the operators' cache. The checks carry the
 * warnings of that reading. */
static bool answer_with_transits(rs_exchange *x, rs_comm_answer_fn *write, rs_error *err)
{
    static const rs_cached_type transits = {sizeof(kept_transits), make_transits, destroy_transits};
    rs_comm_query query;
    kept_transits *kept = read_query(x, &query, err)
                              ? rs_cache_get(x->profile->operators, &transits, "transits", x->profile, err)
                              : NULL;
    if (!kept)
        return false;
    query.traffic.transits = &kept->cluster;
    if (write == rs_comm_checks_json)
        rs_log_include(x->question.log, &kept->log);
    write(&x->question, &query, x->body);
    rs_cache_release(kept);
    return true;
}

bool rs_route_comm_groups(rs_exchange *x, rs_error *err)
{
    return answer(x, rs_comm_groups_json, err);
}

bool rs_route_comm_durations(rs_exchange *x, rs_error *err)
{
    return (rs_parameter(x->parameters, "op") ? answer_with_transits : answer)(x, rs_comm_durations_json,
                                                                               err);
}

bool rs_route_comm_operations(rs_exchange *x, rs_error *err)
{
    return answer_with_transits(x, rs_comm_operations_json, err);
}

bool rs_route_comm_lanes(rs_exchange *x, rs_error *err)
{
    return answer(x, rs_comm_lanes_json, err);
}

bool rs_route_comm_links(rs_exchange *x, rs_error *err)
{
    return answer(x, rs_comm_links_json, err);
}

bool rs_route_comm_vendor(rs_exchange *x, rs_error *err)
{
    return answer_with_transits(x, rs_comm_vendor_json, err);
}

bool rs_route_comm_sizes(rs_exchange *x, rs_error *err)
{
    return answer_with_transits(x, rs_comm_sizes_json, err);
}

bool rs_route_comm_checks(rs_exchange *x, rs_error *err)
{
    return answer_with_transits(x, rs_comm_checks_json, err);
}
