/* Ascend's rank table, in versions 1.0 and 1.2. It tells where ranks run, and names no switch. */
#include "read/topology/json_file.h"

#include <inttypes.h>

typedef struct {
    rs_json_file file;
    rs_topology *into;
    rs_names ranks, pod_servers;
    int64_t servers;
} rank_table;

static bool recognises(const rs_topology_source *source)
{
    return rs_is_json_with(source, "\"server_list\"") || rs_is_json_with(source, "\"server_count\"") ||
           rs_is_json_with(source, "\"group_list\"");
}

static int32_t read_index(rank_table *t, const char *what)
{
    const char *text = rs_expect_text(&t->file, what);
    int32_t index = text ? rs_rank_of_text(rs_str_of(text)) : RS_NO_RANK;
    if (index == RS_NO_RANK)
        rs_json_file_fail(&t->file, "%s is \"%.60s\", which is not a whole number from 0 to %d", what,
                          text ? text : "", RS_MOST_RANKS - 1);
    return index;
}

static void read_device(rank_table *t)
{
    if (!rs_expect_object(&t->file, "a device"))
        return;
    rs_rank_seat seat = {.rank = RS_NO_RANK, .device = RS_NO_RANK, .origin = rs_here(t->file.source)};
    for (rs_str key; rs_json_key(&t->file.json, &key);) {
        if (rs_str_is(key, "rank_id")) {
            seat.rank = read_index(t, "rank_id");
            if (!rs_names_add_new(&t->ranks, RS_KEY(seat.rank)))
                rs_json_file_fail(&t->file, "rank %d is listed twice", seat.rank);
        } else if (rs_str_is(key, "device_id")) {
            seat.device = read_index(t, "device_id");
        } else {
            rs_json_skip(&t->file.json);
        }
    }
    if (seat.rank == RS_NO_RANK || seat.device == RS_NO_RANK)
        rs_json_file_fail(&t->file, "the device has no %s",
                          seat.rank == RS_NO_RANK ? "rank_id" : "device_id");
    RS_PUSH(t->into->seats, seat);
}

static void read_server(rank_table *t)
{
    if (!rs_expect_object(&t->file, "a server"))
        return;
    const char *id = NULL, *address = NULL;
    size_t first = t->into->seats.count;
    for (rs_str key; rs_json_key(&t->file.json, &key);) {
        if (rs_str_is(key, "server_id"))
            id = rs_expect_text(&t->file, "server_id");
        else if (rs_str_is(key, "host_ip"))
            address = rs_expect_text(&t->file, "host_ip");
        else if (!rs_str_is(key, "device"))
            rs_json_skip(&t->file.json);
        else if (rs_expect_array(&t->file, "device"))
            while (rs_json_item(&t->file.json))
                read_device(t);
    }
    if (!id)
        rs_json_file_fail(&t->file, "the server has no server_id");
    for (size_t i = first; i < t->into->seats.count; i++)
        t->into->seats.at[i].host = id;
    /* A placeholder would make all servers one. */
    if (id && address && address[0] >= '1' && address[0] <= '9' && !rs_str_starts(rs_str_of(address), "127."))
        RS_PUSH(t->into->aliases, (rs_host_alias){id, address});
    t->servers++;
}

static void read_pod_server(rank_table *t)
{
    const char *id = NULL;
    if (!rs_expect_object(&t->file, "a super-pod's server"))
        return;
    for (rs_str key; rs_json_key(&t->file.json, &key);) {
        if (rs_str_is(key, "server_id"))
            id = rs_expect_text(&t->file, "server_id");
        else
            rs_json_skip(&t->file.json);
    }
    if (!id)
        rs_json_file_fail(&t->file, "the super-pod's server has no server_id");
    else if (!rs_names_add_new(&t->pod_servers, rs_str_of(id)))
        rs_json_file_fail(&t->file, "server \"%s\" is listed twice in super_pod_list", id);
    RS_PUSH(t->into->pod_members, (rs_pod_member){.host = id});
}

static void read_super_pod(rank_table *t)
{
    const char *id = NULL;
    size_t first = t->into->pod_members.count;
    if (!rs_expect_object(&t->file, "a super-pod"))
        return;
    for (rs_str key; rs_json_key(&t->file.json, &key);) {
        if (rs_str_is(key, "super_pod_id"))
            id = rs_expect_text(&t->file, "super_pod_id");
        else if (!rs_str_is(key, "server_list"))
            rs_json_skip(&t->file.json);
        else if (rs_expect_array(&t->file, "server_list"))
            while (rs_json_item(&t->file.json))
                read_pod_server(t);
    }
    if (!id)
        rs_json_file_fail(&t->file, "the super-pod has no super_pod_id");
    for (size_t i = first; id && i < t->into->pod_members.count; i++)
        t->into->pod_members.at[i].super_pod = (int32_t)rs_names_add(&t->file.source->pod_ids, rs_str_of(id));
}

static void read_each(rank_table *t, const char *what, void (*read_one)(rank_table *))
{
    if (rs_expect_array(&t->file, what))
        while (rs_json_item(&t->file.json))
            read_one(t);
}

static void read_member(rank_table *t, rs_str key, int64_t *server_count)
{
    if (rs_str_is(key, "server_list")) {
        read_each(t, "server_list", read_server);
    } else if (rs_str_is(key, "super_pod_list")) {
        read_each(t, "super_pod_list", read_super_pod);
    } else if (rs_str_is(key, "server_count")) {
        *server_count = rs_expect_number(&t->file, "server_count", 0);
    } else if (rs_str_is(key, "status")) {
        const char *status = rs_expect_text(&t->file, "status");
        if (status && !rs_str_like(rs_str_of(status), "completed"))
            rs_json_file_fail(
                &t->file, "the status is \"%.60s\"; save the rank table once it is \"completed\"", status);
    } else if (rs_str_is(key, "version")) {
        const char *version = rs_expect_text(&t->file, "version");
        if (version && strcmp(version, "1") != 0 && !rs_str_starts(rs_str_of(version), "1."))
            rs_json_file_fail(&t->file, "the version is \"%.60s\"; give a rank table of version 1.0 or 1.2",
                              version);
    } else {
        rs_json_skip(&t->file.json);
    }
}

static bool read_rank_table(rs_topology_source *source)
{
    rank_table t = {
        .into = source->into, .ranks.arena = &source->scratch, .pod_servers.arena = &source->scratch};
    int64_t server_count = RS_UNKNOWN;
    rs_json_file_open(&t.file, source);
    if (rs_expect_object(&t.file, "a rank table"))
        for (rs_str key; rs_json_key(&t.file.json, &key);)
            read_member(&t, key, &server_count);
    if (!t.ranks.texts.count)
        rs_json_file_fail(&t.file,
                          "no device is listed under server_list; give a rank table of version 1.0 or 1.2");
    rs_names_free(&t.ranks);
    rs_names_free(&t.pod_servers);
    bool ok = rs_json_file_close(&t.file);
    if (ok && rs_known(server_count) && server_count != t.servers)
        rs_warn(source->log, source->path,
                "server_count is %" PRId64 ", but server_list has %" PRId64 ", which are used", server_count,
                t.servers);
    return ok;
}

const rs_topology_format rs_rank_table_format = {recognises, read_rank_table};

/* Super-pods keep their ids where those are all numbers. */
void rs_settle_super_pods(rs_topology_source *source)
{
    RS_EACH (const rs_str, id, source->pod_ids.texts)
        if (rs_rank_of_text(*id) == RS_NO_RANK)
            return;
    RS_EACH (rs_pod_member, member, source->into->pod_members)
        member->super_pod = rs_rank_of_text(source->pod_ids.texts.at[member->super_pod]);
}
