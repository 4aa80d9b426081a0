#include "read/one_rank.h"

static bool lies_in_profile(const rs_request *request, const char *path)
{
    if (request->bounds)
        return rs_real_paths_hold(request->bounds, path);
    rs_arena scratch = {0};
    rs_real_paths given;
    rs_error unused;
    bool inside = rs_real_paths_of(request->paths.at, request->paths.count, &scratch, &given, &unused) &&
                  rs_real_paths_hold(&given, path);
    rs_arena_free(&scratch);
    return inside;
}

/* The rank's own path spares a walk over thousands of others. It is not enough for a rank that was joined
 * from several windows, or numbered by its place among the rest. */
static bool load_from_own_path(rs_request request, const rs_rank *known, rs_cluster *cluster, rs_log *log)
{
    const char *path = known->path;
    rs_error unused;
    if (!lies_in_profile(&request, path))
        return false;
    request.paths = (rs_strings){&path, 1, 1};
    const rs_rank *rank =
        rs_load(&request, cluster, log, &unused) ? rs_cluster_rank(cluster, known->id) : NULL;
    if (rank && strcmp(rank->path, path) == 0 && rank->data_bytes == known->data_bytes)
        return true;
    rs_cluster_free(cluster);
    rs_log_free(log);
    return false;
}

static bool concerns(const rs_log_entry *entry, const rs_rank *rank)
{
    size_t length = strlen(rank->path);
    return entry->path && strncmp(entry->path, rank->path, length) == 0 &&
           (!entry->path[length] || entry->path[length] == '/');
}

bool rs_load_one_rank(const rs_request *first, const rs_rank *known, rs_parts parts, rs_cluster *cluster,
                      rs_log *log, rs_error *err)
{
    rs_request request = *first;
    request.parts = parts;
    request.only_rank = known->id;
    request.progress = NULL;
    rs_log all = {0};
    *cluster = (rs_cluster){0};
    if (parts & RS_PART_OPERATORS && !rs_rank_has_events(known, "the list of operators", err))
        return false;
    bool ok = (!known->pack && load_from_own_path(request, known, cluster, &all)) ||
              rs_load(&request, cluster, &all, err);
    if (ok && !rs_cluster_rank(cluster, known->id))
        ok = rs_fail(err, RS_ERR_INPUT, "%s: rank %d is no longer there", known->path, known->id);
    RS_EACH (const rs_log_entry, warning, all.warnings)
        if (concerns(warning, known))
            rs_warn(log, warning->path, "%s", warning->message);
    RS_EACH (const rs_log_entry, note, all.notes)
        if (concerns(note, known))
            rs_note(log, note->kind, note->path, "%s", note->message);
    rs_log_free(&all);
    return ok;
}
