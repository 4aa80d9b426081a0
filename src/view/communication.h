/* communication.h: the answers of the page's Communication view. docs/communication.md describes them.
 * Times count as the matching's do. */
#pragma once
#include "view/waiting.h"

/* Values of `group` beside an index into the cluster's groups. */
enum { RS_EVERY_GROUP = -1, RS_UNGROUPED = -2 };

/* Which operations of the question's step are meant, and which part of a long answer. */
typedef struct {
    rs_traffic traffic;              /* groups, lanes, links and the durations of many need no transits */
    const rs_benchmarks *benchmarks; /* may be NULL */
    int64_t group;
    const char *kind;   /* NULL for all */
    uint32_t operation; /* an instance, which sets the step, group and kind aside; or RS_NONE */
    rs_waiting_order order;
    size_t offset;
    double from_ns, to_ns; /* NaN for the whole time */
} rs_comm_query;

/* For all operations, the longest waits first. */
rs_comm_query rs_default_comm_query(const rs_matching *matching);
/* The flags that rs_sum_links and its kin take, in the question's arena. */
const bool *rs_comm_groups(const rs_question *question, const rs_comm_query *query);
rs_indexes rs_comm_instances(const rs_question *question, const rs_comm_query *query);

typedef void rs_comm_answer_fn(const rs_question *question, const rs_comm_query *query, FILE *file);

rs_comm_answer_fn rs_comm_groups_json, rs_comm_durations_json, rs_comm_operations_json, rs_comm_lanes_json,
    rs_comm_links_json, rs_comm_vendor_json, rs_comm_sizes_json, rs_comm_checks_json;
