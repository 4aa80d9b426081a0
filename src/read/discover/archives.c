#include "read/discover/archives.h"

#include "base/archive_scan.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "base/stable_hash.h"
#include "read/discover/copies.h"

typedef struct {
    rs_file *file; /* in its folder, until the tree changes */
    const rs_archive *archive;
} found_archive;

typedef struct {
    const rs_request *request;
    const rs_archive_roots *roots;
    rs_interest_fn *interest;
    rs_tree *tree;
    rs_log *log;
    RS_VEC(found_archive) found;
    RS_VEC(rs_unpacked) unpacked;
} grafting;

static bool lies_in(const char *path, rs_str folder)
{
    return strncmp(path, folder.at, folder.len) == 0 && (!path[folder.len] || path[folder.len] == '/');
}

/* "run.tar.gz" beside "run" is the usual sight after unpacking, and is not worth expanding again. */
static bool has_folder_beside(const grafting *g, const rs_file *file)
{
    rs_str stem = rs_str_of(file->path);
    stem.len -= rs_archive_ending(stem);
    if (rs_names_find(&g->tree->paths, stem) == RS_NO_NAME)
        return false;
    RS_EACH (const rs_folder, folder, g->tree->folders) {
        if (!lies_in(folder->path, stem))
            continue;
        RS_EACH (const rs_file, unpacked, folder->files) {
            if (!rs_is_wanted(unpacked->path, unpacked->size, g->interest))
                continue;
            rs_note(g->log, "archive_copy", file->path,
                    "it is taken for a copy of the folder of the same name, and is left out. To read it, "
                    "give it by name");
            return true;
        }
    }
    return false;
}

static bool is_worth_opening(const grafting *g, const rs_folder *folder, const rs_file *file)
{
    rs_str name = rs_path_name(rs_str_of(file->path));
    return rs_limits_of_archives.depth && !folder->holds_raw_data && rs_archive_ending(name) &&
           name.at[0] != '.' && !has_folder_beside(g, file);
}

static void find_archives(grafting *g)
{
    rs_names seen = {.arena = &g->tree->arena};
    RS_EACH (rs_folder, folder, g->tree->folders)
        RS_EACH (rs_file, file, folder->files)
            if (file->named_by_user ||
                (is_worth_opening(g, folder, file) && rs_names_add_new(&seen, RS_KEY(file->id))))
                RS_PUSH(g->found, (found_archive){.file = file});
    rs_names_free(&seen);
}

static void open_job(void *context, size_t index)
{
    grafting *g = context;
    found_archive *found = &g->found.at[index];
    found->archive = rs_archive_open(found->file->path, g->interest, g->request->progress);
}

/* Whether a path of the archive was asked for; `is_named` says whether by that very name. */
static bool is_chosen(const rs_archive_roots *roots, const char *path, bool *is_named)
{
    bool chosen = !roots->count;
    *is_named = false;
    RS_EACH (const rs_archive_root, root, *roots) {
        chosen |= lies_in(path, rs_str_of(root->path));
        *is_named |= strcmp(path, root->path) == 0;
    }
    return chosen;
}

/* The output folder of a rank says nothing of whose it is. */
static bool identifies_root(const rs_archive_roots *roots, const char *path)
{
    RS_EACH (const rs_archive_root, root, *roots) {
        rs_str output = rs_str_of(root->path), rank = rs_path_parent(output);
        if (rs_str_is(rs_path_name(output), "ASCEND_PROFILER_OUTPUT") && lies_in(path, rank) &&
            rs_str_starts(rs_str_of(path + rank.len), "/profiler_") && !strchr(path + rank.len + 1, '/'))
            return true;
    }
    return false;
}

static bool check_roots(const rs_archive_roots *roots, const rs_archive *archive, rs_error *err)
{
    RS_EACH (const rs_archive_root, root, *roots) {
        bool exists = strcmp(root->path, root->archive) == 0;
        RS_EACH (const rs_archive_member, member, archive->members)
            exists = exists || lies_in(member->path, rs_str_of(root->path));
        if (!exists)
            return rs_fail(err, RS_ERR_INPUT, "%s: %s %s", root->path, root->archive,
                           archive->is_archive ? "holds no such file or folder"
                                               : "is neither a folder nor an archive");
    }
    return true;
}

static void take_members(grafting *g, const found_archive *found, const rs_archive_roots *roots)
{
    rs_unpacked unpacked = {.path = found->file->path};
    uint64_t device = rs_stable_hash(RS_EMPTY_HASH, RS_KEY(found->file->id));
    bool has_wanted = false, is_named;
    RS_EACH (const rs_archive_member, member, found->archive->members) {
        if (!is_chosen(roots, member->path, &is_named) && !identifies_root(roots, member->path))
            continue;
        has_wanted |= member->is_wanted;
        RS_PUSH(unpacked.files, (rs_file){.path = member->path,
                                          .size = member->size,
                                          .id = {device, member->number},
                                          .named_by_user = is_named,
                                          .is_left_packed = !member->is_wanted});
    }
    RS_EACH (const rs_log_entry, warning, found->archive->log.warnings)
        if (is_chosen(roots, warning->path, &is_named) || strcmp(warning->path, unpacked.path) == 0)
            rs_warn(g->log, warning->path, "%s", warning->message);
    /* What a named archive holds instead helps the user; an unrelated one in a rank's folder has a size. */
    if (has_wanted || found->file->named_by_user) {
        found->file->path = NULL;
        RS_PUSH(g->unpacked, unpacked);
    } else {
        RS_FREE(unpacked.files);
    }
}

static bool take_archive(grafting *g, const found_archive *found, rs_error *err)
{
    const rs_archive *archive = found->archive;
    rs_file *file = found->file;
    if (archive->refusal) {
        if (file->named_by_user && g->request->paths.count == 1)
            return rs_fail(err, RS_ERR_INPUT, "%s: %s", file->path, archive->refusal);
        rs_warn(g->log, file->path, "%s. It is left out", archive->refusal);
        file->path = file->named_by_user ? NULL : file->path;
        return true;
    }
    rs_archive_roots roots = {0};
    RS_EACH (const rs_archive_root, root, *g->roots)
        if (root->archive == file->path)
            RS_PUSH(roots, *root);
    bool ok = check_roots(&roots, archive, err);
    if (ok && archive->is_archive) {
        take_members(g, found, &roots);
    } else if (ok && rs_archive_ending(rs_str_of(file->path)) &&
               !rs_is_wanted(file->path, file->size, g->interest)) {
        rs_warn(g->log, file->path, RS_NOT_AN_ARCHIVE);
        file->named_by_user = false; /* one warning is enough */
    }
    RS_FREE(roots);
    return ok;
}

static void drop_taken_files(rs_tree *tree)
{
    RS_EACH (rs_folder, folder, tree->folders) {
        size_t kept = 0;
        RS_EACH (const rs_file, file, folder->files)
            if (file->path)
                folder->files.at[kept++] = *file;
        folder->files.count = kept;
    }
}

/* Those above come first, as in a walk. */
static rs_folder *add_folders(rs_tree *tree, rs_str path, size_t top_length)
{
    if (path.len > top_length && rs_names_find(&tree->paths, path) == RS_NO_NAME)
        add_folders(tree, rs_path_parent(path), top_length);
    return rs_tree_add_folder(tree, path);
}

static int by_path(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return strverscmp(((const rs_file *)a)->path, ((const rs_file *)b)->path);
}

static void graft(rs_tree *tree, rs_unpacked *unpacked)
{
    RS_SORT(unpacked->files, by_path, NULL);
    RS_EACH (const rs_file, file, unpacked->files) {
        rs_folder *folder = add_folders(tree, rs_path_parent(rs_str_of(file->path)), strlen(unpacked->path));
        folder->holds_raw_data = rs_is_raw_data(file->path);
        RS_PUSH(folder->files, *file);
    }
}

bool rs_open_archives(const rs_request *request, const rs_archive_roots *roots, rs_interest_fn *interest,
                      rs_tree *tree, rs_log *log, rs_error *err)
{
    grafting g = {request, roots, interest, tree, log, .found = {0}};
    if (!request->bounds || !request->bounds->shuts_archives)
        find_archives(&g);
    rs_parallel_for(request->threads, g.found.count, open_job, &g);
    bool ok = true;
    RS_EACH (const found_archive, found, g.found)
        ok = ok && take_archive(&g, found, err);
    drop_taken_files(tree);
    if (ok && g.unpacked.count)
        rs_mark_copies(tree, g.unpacked.at, g.unpacked.count, request->threads);
    RS_EACH (rs_unpacked, unpacked, g.unpacked) {
        if (unpacked->original)
            rs_note(log, "archive_copy", unpacked->path,
                    "it is left out: all that it would add is here already, such as %s", unpacked->original);
        else if (ok)
            graft(tree, unpacked);
        RS_FREE(unpacked->files);
    }
    RS_FREE(g.found);
    RS_FREE(g.unpacked);
    return ok;
}
