/* Our own list of cables, as versioned JSON, with aliases and the switches' PFC settings. */
#include "read/topology/cables.h"
#include "read/topology/json_file.h"

#include <inttypes.h>

enum { VERSION = 1 };

static bool recognises(const rs_topology_source *source)
{
    return rs_is_json_with(source, "\"links\"") || rs_is_json_with(source, "\"aliases\"") ||
           rs_is_json_with(source, "\"pfc\"");
}

/* A misspelt key would otherwise pass for a value left out. */
static void refuse_key(rs_json_file *file, rs_str key, const char *choices)
{
    const char *name = rs_keep_name(file->source, key);
    if (rs_str_is(key, "comment")) {
        rs_json_skip(&file->json);
        return;
    }
    rs_json_file_locate(file);
    rs_json_file_fail(file, "\"%.60s\" is not one of %s, comment", name ? name : "", choices);
}

static void read_link(rs_json_file *file)
{
    rs_link_row row = {0};
    if (!rs_expect_object(file, "a link"))
        return;
    int64_t first_line = file->source->line;
    for (rs_str key; rs_json_key(&file->json, &key);) {
        size_t field = 0;
        while (field < RS_LINK_FIELDS && !rs_str_like(key, rs_link_columns[field].names[0]))
            field++;
        if (field == RS_LINK_FIELDS)
            refuse_key(file, key, "kind, node, device, rank, switch, port, gbps, count, alias");
        else if (field < RS_LINK_TEXTS)
            row.texts[field] = rs_expect_text(file, rs_link_columns[field].names[0]);
        else
            rs_set_link_number(&row, field,
                               rs_expect_number(file, rs_link_columns[field].names[0], RS_LINK_SCALE));
    }
    int64_t last_line = file->source->line;
    file->source->line = first_line;
    rs_json_file_require(file, !rs_json_file_is_sound(file) || rs_add_link_row(file->source, &row));
    file->source->line = last_line;
}

static void read_alias(rs_json_file *file, const char *host)
{
    const char *alias = rs_expect_text(file, "an alias");
    if (host && alias)
        RS_PUSH(file->source->into->aliases, (rs_host_alias){host, alias});
    else
        rs_json_file_fail(file, "a host or its alias is empty");
}

static void read_aliases(rs_json_file *file)
{
    if (!rs_expect_object(file, "aliases"))
        return;
    for (rs_str key; rs_json_key(&file->json, &key);) {
        const char *host = rs_keep_name(file->source, key);
        if (rs_json_peek(&file->json) != '[')
            read_alias(file, host);
        else if (rs_json_array(&file->json))
            while (rs_json_item(&file->json))
                read_alias(file, host);
    }
}

static double read_setting(rs_json_file *file, const char *what, int64_t least)
{
    int64_t value = rs_expect_number(file, what, 0);
    if (rs_known(value) && value < least)
        rs_json_file_fail(file, "%s must be %" PRId64 " or more", what, least);
    return rs_known(value) ? (double)value : NAN;
}

static void read_pfc(rs_json_file *file)
{
    rs_topology *topology = file->source->into;
    rs_pfc_settings pfc = RS_PFC_UNSET;
    if (!rs_expect_object(file, "pfc"))
        return;
    for (rs_str key; rs_json_key(&file->json, &key);) {
        if (rs_str_is(key, "xoff_bytes"))
            pfc.xoff_bytes = read_setting(file, "xoff_bytes", 1);
        else if (rs_str_is(key, "xon_bytes"))
            pfc.xon_bytes = read_setting(file, "xon_bytes", 0);
        else if (rs_str_is(key, "delay_ns"))
            pfc.delay_ns = read_setting(file, "delay_ns", 0);
        else
            refuse_key(file, key, "xoff_bytes, xon_bytes, delay_ns");
    }
    if (!isnan(pfc.xon_bytes) && !(pfc.xon_bytes < pfc.xoff_bytes))
        rs_json_file_fail(file, "xon_bytes needs an xoff_bytes that is above it");
    if (topology->has_pfc)
        rs_warn(file->source->log, file->source->path,
                "its pfc settings are not used, as an earlier file has some");
    else
        topology->pfc = pfc;
    topology->has_pfc = true;
}

/* In a pass of its own: it may come last, and a later version's other keys are no mistakes. */
static bool check_version(rs_topology_source *source)
{
    rs_json_file file;
    int64_t version = RS_UNKNOWN;
    rs_json_file_open(&file, source);
    if (rs_expect_object(&file, "a topology")) {
        for (rs_str key; rs_json_key(&file.json, &key);) {
            if (rs_str_is(key, "version"))
                version = rs_expect_number(&file, "version", 0);
            else
                rs_json_skip(&file.json);
        }
    }
    if (!rs_known(version))
        rs_json_file_fail(&file, "it has no version; add \"version\": %d", VERSION);
    else if (version != VERSION)
        rs_json_file_fail(&file, "the version is %" PRId64 ", and this ringside reads version %d", version,
                          VERSION);
    /* The pass that skips nothing tells better where JSON is damaged. */
    bool is_damaged = !file.failed && !rs_json_file_is_sound(&file);
    return rs_json_file_close(&file) || is_damaged;
}

static bool read_cables_json(rs_topology_source *source)
{
    if (!check_version(source))
        return false;
    rs_json_file file;
    source->line = 1;
    rs_json_file_open(&file, source);
    bool is_open = rs_expect_object(&file, "a topology");
    for (rs_str key; is_open && rs_json_key(&file.json, &key);) {
        if (rs_str_is(key, "aliases"))
            read_aliases(&file);
        else if (rs_str_is(key, "pfc"))
            read_pfc(&file);
        else if (rs_str_is(key, "version"))
            rs_json_skip(&file.json);
        else if (!rs_str_is(key, "links"))
            refuse_key(&file, key, "version, links, aliases, pfc");
        else if (rs_expect_array(&file, "links"))
            while (rs_json_item(&file.json))
                read_link(&file);
    }
    return rs_json_file_close(&file);
}

const rs_topology_format rs_cables_json_format = {recognises, read_cables_json};
