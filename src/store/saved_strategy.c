#include "store/saved_strategy.h"

#include "base/json_scan.h"
#include "base/json_write.h"
#include "base/new_file.h"
#include "base/stable_hash.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1 };

/* NULL when the environment names no state folder. */
static char *file_of(const rs_real_paths *profile, rs_arena *arena)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (!state || state[0] != '/')
        state = home && home[0] ? rs_arena_format(arena, "%s/.local/state", home) : NULL;
    uint64_t hash = RS_EMPTY_HASH;
    for (size_t i = 0; i < profile->count; i++)
        hash = rs_stable_hash(hash, (rs_str){profile->at[i], strlen(profile->at[i]) + 1});
    return state ? rs_arena_format(arena, "%s/ringside/strategies/%016" PRIx64 ".json", state, hash) : NULL;
}

typedef struct {
    int64_t version;
    const char *sizes, *order;
} contents;

static const char *take_string(rs_json *json, rs_arena *arena)
{
    rs_str text;
    return rs_json_string(json, &text) ? rs_arena_copy(arena, text) : NULL;
}

static bool read_contents(const char *file, rs_arena *arena, contents *found, rs_error *err)
{
    rs_stream *stream = rs_stream_open(file, NULL, err);
    if (!stream)
        return false;
    rs_json json;
    rs_json_open(&json, stream);
    bool is_object = rs_json_object(&json);
    for (rs_str key; is_object && rs_json_key(&json, &key);) {
        if (rs_str_is(key, "version"))
            found->version = rs_json_decimal(&json, 0);
        else if (rs_str_is(key, "strategy"))
            found->sizes = take_string(&json, arena);
        else if (rs_str_is(key, "order"))
            found->order = take_string(&json, arena);
        else
            rs_json_skip(&json);
    }
    bool ok = rs_json_finish(&json, err);
    rs_json_close(&json);
    return ok;
}

static bool understand(const contents *found, rs_strategy *strategy, rs_error *err)
{
    if (found->version != FORMAT_VERSION)
        return rs_fail(err, RS_ERR_INPUT, "it states no known version");
    return rs_strategy_parse(found->sizes, found->order, strategy, err) &&
           (rs_strategy_has_sizes(strategy) || rs_fail(err, RS_ERR_INPUT, "it holds no sizes"));
}

rs_saved_strategy rs_saved_strategy_load(const rs_real_paths *profile, rs_log *log)
{
    rs_saved_strategy saved = {.file = file_of(profile, &log->arena)};
    if (!saved.file || access(saved.file, F_OK) != 0)
        return (rs_saved_strategy){0};
    contents found = {0};
    rs_error err;
    if (read_contents(saved.file, &log->arena, &found, &err) && understand(&found, &saved.strategy, &err))
        return saved;
    if (found.version > FORMAT_VERSION)
        rs_warn(log, saved.file,
                "this saved strategy has version %" PRId64
                " and this ringside reads version %d, so it is not "
                "used. Use a newer ringside, or remove the file",
                found.version, FORMAT_VERSION);
    else
        rs_warn(log, saved.file,
                "this saved strategy is damaged (%s), so it is not used. Save it again, or remove the file",
                err.message);
    return (rs_saved_strategy){0};
}

const char *rs_saved_strategy_store(const rs_real_paths *profile, const char *sizes, const char *order,
                                    rs_arena *arena, rs_error *err)
{
    char *path = file_of(profile, arena);
    rs_new_file file;
    if (!path)
        rs_error_set(err, RS_ERR_INPUT, "neither XDG_STATE_HOME nor HOME is set");
    if (!path || !rs_make_folders_above(path, S_IRWXU, err) || !rs_new_file_open(&file, path, err))
        return NULL;
    rs_json_writer out = {.file = file.stream};
    rs_put_object(&out, NULL);
    rs_put_int(&out, "version", FORMAT_VERSION);
    rs_put_array(&out, "paths");
    for (size_t i = 0; i < profile->count; i++)
        rs_put_string(&out, NULL, profile->at[i]);
    rs_put_array_end(&out);
    rs_put_string(&out, "strategy", sizes);
    rs_put_string(&out, "order", order);
    rs_put_object_end(&out);
    return rs_new_file_commit(&file, err) ? path : NULL;
}

bool rs_saved_strategy_forget(const rs_real_paths *profile, rs_error *err)
{
    rs_arena scratch = {0};
    const char *file = file_of(profile, &scratch);
    bool ok = !file || unlink(file) == 0 || errno == ENOENT || errno == ENOTDIR ||
              rs_fail(err, RS_ERR_INPUT, "cannot remove %s: %s", file, strerror(errno));
    rs_arena_free(&scratch);
    return ok;
}
