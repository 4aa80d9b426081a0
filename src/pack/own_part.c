#include "pack/own_part.h"

#include "base/parallel.h"
#include "base/stable_hash.h"
#include "pack/shares.h"
#include "read/capture.h"
#include "read/pack/found.h"
#include "read/pack/records.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
    rs_pack_record record;
    rs_error *fault; /* NULL unless its pack is damaged */
} digest;

typedef struct {
    const rs_request *request;
    rs_share share;
    digest *digests;
} batch;

/* Each node may hold only some of the paths. */
static bool discover_on_node(const rs_request *request, bool *has_path, rs_discovery *found, rs_log *log,
                             rs_error *err)
{
    rs_request own = *request;
    own.paths = (rs_strings){0};
    for (size_t i = 0; i < request->paths.count; i++) {
        has_path[i] = access(request->paths.at[i], F_OK) == 0 || errno != ENOENT;
        if (has_path[i])
            RS_PUSH(own.paths, request->paths.at[i]);
    }
    bool ok = rs_discover(own.paths.count ? &own : request, found, log, err);
    RS_FREE(own.paths);
    return ok;
}

static void digest_job(void *context, size_t index)
{
    batch *b = context;
    const rs_capture *capture = b->share.at[index];
    digest *made = &b->digests[index];
    rs_error err;
    if (!rs_pack_capture(capture, b->request, &made->record, &err))
        made->fault = memcpy(rs_alloc(1, sizeof err), &err, sizeof err);
    /* They are all kept until the end. */
    made->record.capacity = made->record.count;
    made->record.at = rs_resize(made->record.at, made->record.count, 1);
    if (capture->packed)
        rs_progress_add(b->request->progress, rs_capture_cost(capture), 0);
}

static uint64_t origin_of(const rs_capture *capture)
{
    return capture->packed ? rs_stable_hash(RS_EMPTY_HASH, rs_str_of(capture->packed->pack)) : RS_FROM_FILES;
}

static bool digest_share(const rs_team *team, batch *b, rs_contents *contents, rs_log *log, rs_error *err)
{
    RS_EACH (const rs_capture *, capture, b->share)
        rs_progress_add(b->request->progress, 0, rs_capture_cost(*capture));
    b->digests = rs_alloc(b->share.count, sizeof *b->digests);
    rs_parallel_for(b->request->threads, b->share.count, digest_job, b);
    bool ok = true;
    for (size_t i = 0; i < b->share.count; i++) {
        const rs_capture *capture = b->share.at[i];
        digest *made = &b->digests[i];
        if (!made->fault) {
            RS_PUSH(*contents, (rs_content){made->record, origin_of(capture)});
            continue;
        }
        if (team->mpi || !capture->packed->named_by_user) {
            rs_warn_of_pack(log, capture->packed->pack, capture->path, made->fault->message);
        } else if (ok) {
            *err = *made->fault;
            ok = false;
        }
        free(made->fault);
        RS_FREE(made->record);
    }
    free(b->digests);
    return ok;
}

bool rs_pack_own_part(rs_team *team, const rs_request *request, rs_own_part *part, rs_error *err)
{
    *part = (rs_own_part){.has_path = rs_alloc(request->paths.count, sizeof *part->has_path)};
    rs_discovery found;
    rs_log stored = {0}, shown = {0};
    bool ok = team->mpi ? discover_on_node(request, part->has_path, &found, &stored, err)
                        : rs_discover(request, &found, &stored, err);
    if (!ok && team->mpi) {
        rs_warn(&shown, NULL, "%s: %s", team->self.host, err->message);
        ok = true;
    }
    batch b = {.request = request};
    ok = ok && rs_agree_on_shares(team, &found, &b.share, err) &&
         digest_share(team, &b, &part->contents, &stored, err);
    RS_EACH (const rs_folder, folder, found.tree.folders)
        RS_EACH (const rs_file, file, folder->files)
            if (file->trait == RS_FILE_PACK && file->named_by_user)
                rs_warn_of_patterns_on_pack(request, file->path, &shown);
    rs_contents_add_log(&part->contents, &stored, RS_FROM_FILES);
    rs_contents_add_log(&part->contents, &shown, RS_FROM_THIS_RUN);
    rs_log_free(&stored);
    rs_log_free(&shown);
    RS_FREE(b.share);
    rs_discovery_free(&found);
    return ok;
}

void rs_own_part_free(rs_own_part *part)
{
    rs_contents_free(&part->contents);
    free(part->has_path);
}
