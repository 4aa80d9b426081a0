#include "serve/experts.h"

#include "export/experts_answers.h"
#include "read/experts/load.h"

void rs_served_experts_open(rs_served_experts *experts)
{
    pthread_mutex_init(&experts->searching, NULL);
    pthread_mutex_init(&experts->swapping, NULL);
    pthread_mutex_init(&experts->uploading, NULL);
}

static void free_source(rs_expert_source *source)
{
    rs_expert_maps_free(&source->maps);
    rs_log_free(&source->log);
}

static bool read_dumps(const rs_strings *paths, rs_load_version version, bool is_upload,
                       rs_expert_source *source, rs_error *err)
{
    rs_real_paths bounds;
    rs_arena *arena = &source->log.arena;
    if (!rs_real_paths_of(paths->at, paths->count, arena, &bounds, err))
        return false;
    /* Expanded, an upload would pass its limit, and stay until the server stops. */
    bounds.shuts_archives = is_upload;
    return !paths->count ||
           rs_load_expert_maps(paths, &bounds, version, arena, &source->maps, &source->log, err);
}

bool rs_served_experts_read(rs_served_experts *experts, rs_error *err)
{
    experts->has_dumps = experts->unbalanced.count || experts->balanced.count;
    return (read_dumps(&experts->unbalanced, RS_UNBALANCED, false, &experts->sources[RS_UNBALANCED], err) ||
            rs_wrap(err, "--expert-load")) &&
           (read_dumps(&experts->balanced, RS_BALANCED, false, &experts->sources[RS_BALANCED], err) ||
            rs_wrap(err, "--balanced"));
}

bool rs_served_experts_read_alone(rs_served_experts *experts, const rs_strings *paths, rs_log *log,
                                  rs_error *err)
{
    rs_expert_source *source = &experts->sources[RS_UNBALANCED];
    rs_error why;
    if (experts->unbalanced.count)
        return false;
    bool ok = read_dumps(paths, RS_UNBALANCED, false, source, &why);
    if (!ok && why.kind == RS_ERR_ABSENT) {
        rs_log_free(&source->log);
        return false;
    }
    rs_log_free(log);
    if (!ok)
        *err = why;
    experts->has_dumps = ok;
    return ok;
}

void rs_served_experts_tell(rs_served_experts *experts, rs_log *log)
{
    pthread_mutex_lock(&experts->swapping);
    for (rs_load_version version = RS_UNBALANCED; version <= RS_BALANCED; version++)
        RS_EACH (const rs_log_entry, entry, experts->sources[version].log.warnings)
            rs_warn(log, entry->path, "%s", entry->message);
    pthread_mutex_unlock(&experts->swapping);
}

const rs_expert_source *rs_served_hot_spots(rs_served_experts *experts, const rs_request *request)
{
    rs_expert_source *source = &experts->sources[RS_FROM_PROFILE];
    pthread_mutex_lock(&experts->searching);
    if (request && !experts->has_searched)
        rs_load_hot_spots(request, &source->maps, &source->log);
    experts->has_searched = true;
    pthread_mutex_unlock(&experts->searching);
    return source;
}

static void reword_entry(const rs_upload *upload, rs_log_entry *entry, rs_arena *arena)
{
    entry->path = rs_upload_reword(upload, entry->path, arena);
    entry->message = rs_upload_reword(upload, entry->message, arena);
}

static void reword_source(const rs_upload *upload, rs_expert_source *source)
{
    rs_arena *arena = &source->log.arena;
    RS_EACH (rs_log_entry, entry, source->log.warnings)
        reword_entry(upload, entry, arena);
    RS_EACH (rs_log_entry, entry, source->log.notes)
        reword_entry(upload, entry, arena);
    RS_EACH (rs_expert_map, map, source->maps)
        RS_EACH (const char *, path, map->paths)
            *path = rs_upload_reword(upload, *path, arena);
}

bool rs_served_experts_import(rs_served_experts *experts, rs_upload *upload, rs_load_version version,
                              rs_error *err)
{
    rs_expert_source source = {0};
    rs_strings chosen = {0};
    bool ok = rs_upload_unpack(upload, &chosen, err) && read_dumps(&chosen, version, true, &source, err);
    if (ok) {
        reword_source(upload, &source);
        pthread_mutex_lock(&experts->swapping);
        rs_expert_source former = experts->sources[version];
        experts->sources[version] = source;
        pthread_mutex_unlock(&experts->swapping);
        source = former;
    } else {
        rs_error_set(err, err->kind, "%s", rs_upload_reword(upload, err->message, &source.log.arena));
    }
    free_source(&source);
    RS_FREE(chosen);
    rs_upload_free(upload);
    return ok;
}

void rs_served_experts_close(rs_served_experts *experts)
{
    for (size_t i = 0; i < RS_COUNT(experts->sources); i++)
        free_source(&experts->sources[i]);
    rs_upload_free(&experts->upload);
    pthread_mutex_destroy(&experts->swapping);
    pthread_mutex_destroy(&experts->searching);
    pthread_mutex_destroy(&experts->uploading);
}
