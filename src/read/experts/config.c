#include "read/experts/config.h"

#include "base/json_scan.h"
#include "model/experts.h"

static bool read_size(rs_json *json, const char *key, int least, int most, int32_t *size, rs_error *err)
{
    bool is_null = rs_json_peek(json) == 'n';
    int64_t value = rs_json_decimal(json, 0);
    if (is_null || json->state != RS_JSON_OK)
        return true;
    if (value < least || value > most)
        return rs_fail(err, RS_ERR_INPUT, "%s must be a number from %d to %d", key, least, most);
    *size = (int32_t)rs_max(value, 0);
    return true;
}

bool rs_read_dump_config(const char *path, rs_arena *arena, rs_dump_config *config, rs_error *err)
{
    *config = (rs_dump_config){.path = path};
    rs_stream *stream = rs_stream_open(path, NULL, err);
    if (!stream)
        return rs_wrap(err, "%s", path);
    rs_json json;
    rs_json_open(&json, stream);
    if (!rs_json_object(&json))
        rs_json_damage(&json, "expected an object");
    bool ok = true;
    for (rs_str key, text; ok && rs_json_key(&json, &key);) {
        if (rs_str_is(key, "num_moe_layers"))
            ok = read_size(&json, "num_moe_layers", 1, RS_MOST_LAYERS, &config->layers, err);
        else if (rs_str_is(key, "num_of_experts"))
            ok = read_size(&json, "num_of_experts", 1, RS_MOST_EXPERTS, &config->experts, err);
        else if (rs_str_is(key, "num_dangling_shared_experts"))
            ok = read_size(&json, "num_dangling_shared_experts", -1, RS_MOST_EXPERTS, &config->shared_devices,
                           err);
        else if (!rs_str_is(key, "eplb_expert_map_file"))
            rs_json_skip(&json);
        else if (rs_json_string(&json, &text) && text.len)
            config->table = rs_arena_copy(arena, text);
    }
    ok = ok && rs_json_finish(&json, err);
    rs_json_close(&json);
    return ok || rs_wrap(err, "%s", path);
}
