/* communication_group.json of a cluster's output. */
#include "read/ascend/summary_rows.h"
#include "read/parallel_metadata.h"

static void read_group(rs_reading *reading, rs_json *json)
{
    rs_membership group = {.id = RS_NO_GROUP};
    rs_ranks ranks = {0};
    for (rs_str key, text; rs_json_key(json, &key);) {
        /* The file's "group_name" is the hash, and its "group_id" the name. */
        bool is_hash = rs_str_is(key, "group_name");
        const char **field = rs_str_is(key, "group_id")  ? &group.name
                             : rs_str_is(key, "pg_name") ? &group.label
                                                         : NULL;
        if (rs_str_is(key, "rank_set"))
            rs_read_ranks(json, &ranks);
        else if (!rs_json_text(json, &text))
            continue;
        else if (is_hash)
            group.id = rs_ascend_group_id(text, RS_NO_GROUP);
        else if (field)
            *field = rs_reading_keep(reading, text);
    }
    rs_ascend_add_group(reading, group, &ranks);
    RS_FREE(ranks);
}

/* Old files have bare rank lists only. Their groups are found again from the operations. */
static void visit(rs_json *json, rs_str key, void *context)
{
    if (!rs_str_is(key, "comm_group_parallel_info"))
        rs_json_skip(json);
    else if (rs_json_array(json))
        while (rs_json_item(json))
            if (rs_json_object(json))
                read_group(context, json);
}

static bool read_groups(rs_reading *reading, rs_error *err)
{
    return rs_reading_json_object(reading, visit, reading, err);
}

static bool is_group_list(rs_str head)
{
    return rs_head_start(head) == '{' && rs_str_contains(head, "\"comm_group_parallel_info\"");
}

const rs_reader rs_cluster_groups_reader = {
    .scope = RS_SCOPE_CLUSTER,
    .provides = RS_PART_IDENTITY,
    .file_names = {"communication_group.json"},
    .matches = is_group_list,
    .read = read_groups,
};
