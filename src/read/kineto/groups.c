#include "read/kineto/groups.h"

#include "read/parallel_metadata.h"

static const char *keep_label(rs_reading *reading, rs_str label)
{
    return rs_str_is(label, "undefined") ? NULL : rs_reading_keep(reading, label);
}

static rs_rank_list evenly_spaced(int64_t first, int64_t stride, int64_t count)
{
    stride = count == 1 ? 1 : stride;
    if (rs_as_rank(first) == RS_NO_RANK || stride <= 0 || count <= 0 ||
        rs_as_rank(rs_add(first, rs_multiply(count - 1, stride))) == RS_NO_RANK)
        return (rs_rank_list){0};
    return (rs_rank_list){(int32_t)count, (int32_t)first, (int32_t)stride, NULL};
}

/* A long list is cut to "[0, 1, ..., 63]" or "[0, 1, ...]". The first form proves that its spacing goes on.
 */
static rs_rank_list members_in_text(rs_reading *reading, rs_str text, int64_t size)
{
    rs_ranks shown = {0}, last = {0};
    bool whole = rs_parse_ranks(text, &shown);
    rs_rank_list list = rs_rank_list_of(reading->names->arena, &shown);
    if (!whole) {
        const char *dot = memrchr(text.at, '.', text.len);
        if (dot)
            rs_parse_ranks(rs_str_after(text, (size_t)(dot - text.at) + 1), &last);
        list =
            list.uneven || list.count < 2 ? (rs_rank_list){0} : evenly_spaced(list.first, list.stride, size);
        if (list.count && (last.count != 1 || last.at[0] != rs_rank_list_at(&list, list.count - 1)))
            list = (rs_rank_list){0};
    }
    RS_FREE(shown);
    RS_FREE(last);
    return list;
}

static void read_group(rs_reading *reading, rs_json *json, rs_rank *rank)
{
    rs_membership group = {0};
    rs_ranks members = {0};
    const char *members_text = NULL;
    int32_t size = 0;
    for (rs_str key, text; rs_json_key(json, &key);) {
        bool is_name = rs_str_is(key, "pg_name") || (rs_str_is(key, "uid") && !group.name);
        bool is_label = rs_str_is(key, "pg_desc"), is_ranks = rs_str_is(key, "ranks");
        if (rs_str_is(key, "pg_size"))
            size = rs_read_rank_count(json);
        else if (is_ranks && rs_json_peek(json) == '[')
            rs_read_ranks(json, &members);
        else if (!rs_json_text(json, &text))
            continue;
        else if (is_name)
            group.name = rs_reading_keep(reading, text);
        else if (is_label)
            group.label = keep_label(reading, text);
        else if (is_ranks)
            members_text = rs_reading_keep(reading, text);
    }
    group.members = members_text ? members_in_text(reading, rs_str_of(members_text), size)
                                 : rs_rank_list_of(reading->names->arena, &members);
    RS_FREE(members);
    if (!group.members.count && size && size == rank->world_size)
        group.members = evenly_spaced(0, 1, size);
    if (!group.name)
        return;
    group.id = rs_group_id(rs_str_of(group.name));
    rs_membership *known = rs_rank_join(rank, group.id);
    group.label = group.label ? group.label : known->label;
    group.members = group.members.count ? group.members : known->members;
    *known = group;
}

void rs_kineto_read_distributed(rs_reading *reading, rs_json *json, rs_backends *backends)
{
    rs_rank *rank = rs_reading_rank(reading);
    if (!rs_json_object(json))
        return;
    for (rs_str key, text; rs_json_key(json, &key);) {
        if (rs_str_is(key, "rank")) {
            rank->id = rs_read_rank(json);
        } else if (rs_str_is(key, "world_size")) {
            rank->world_size = rs_read_rank_count(json);
        } else if (rs_str_is(key, "backend")) {
            if (rs_json_string(json, &text))
                *backends = (rs_backends){rs_str_contains(text, "gloo"), rs_str_contains(text, "ccl")};
        } else if (!rs_str_is(key, "pg_config")) {
            rs_json_skip(json);
        } else if (rs_json_array(json)) {
            while (rs_json_item(json))
                if (rs_json_object(json))
                    read_group(reading, json, rank);
        }
    }
}

uint64_t rs_kineto_note_group(rs_reading *reading, const rs_comm_args *args)
{
    if (!args->group_name.len)
        return RS_NO_GROUP;
    rs_rank *rank = rs_reading_rank(reading);
    rs_membership *group = rs_rank_join(rank, rs_group_id(args->group_name));
    if (!group->name)
        group->name = rs_reading_keep(reading, args->group_name);
    if (!group->label)
        group->label = keep_label(reading, args->group_label);
    if (!group->members.count && args->group_ranks.len)
        group->members = members_in_text(reading, args->group_ranks, args->group_size);
    if (!group->members.count)
        group->members = evenly_spaced(args->first_rank, args->rank_stride, args->group_size);
    if (!group->members.count && args->group_size == rank->world_size)
        group->members = evenly_spaced(0, 1, rank->world_size);
    return group->id;
}

int32_t rs_kineto_peer_at(const rs_rank *rank, int32_t position)
{
    int32_t peer = RS_NO_RANK;
    RS_EACH (const rs_membership, group, rank->groups) {
        if (position < 0 || position >= group->members.count)
            continue;
        int32_t member = rs_rank_list_at(&group->members, position);
        if (member == rank->id)
            continue;
        if (peer != RS_NO_RANK && peer != member)
            return RS_NO_RANK;
        peer = member;
    }
    return peer;
}
