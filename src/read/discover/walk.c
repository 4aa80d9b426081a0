#include "read/discover/walk.h"

#include "base/file_part.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "read/discover/archives.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

typedef struct {
    const char *path;
    rs_file_id id;
    bool is_link;
    bool is_ranks_output; /* a rank's own data, which is read even when another rank links to it too */
    bool holds_raw_data;
} subfolder;

typedef RS_VEC(subfolder) subfolders;

typedef struct {
    const rs_real_paths *bounds;
    subfolder self;
    rs_folder folder;
    subfolders below;
    rs_arena arena;
    rs_log log;
} listing;

typedef struct {
    const rs_real_paths *bounds;
    rs_tree *tree;
    rs_names visited, above_roots, outputs;
    subfolders next, links;
    rs_archive_roots files; /* that were given, or a part of which was */
} walker;

static rs_file_id id_of(const struct stat *status)
{
    return (rs_file_id){status->st_dev, status->st_ino};
}

/* Both kinds of entry start with their path. */
static int by_path(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *join(rs_arena *arena, const char *folder, const char *name)
{
    size_t folder_len = strcmp(folder, "/") == 0 ? 0 : strlen(folder), name_len = strlen(name);
    char *path = rs_arena_alloc(arena, folder_len + name_len + 2, 1),
         *slash = mempcpy(path, folder, folder_len);
    *slash = '/';
    memcpy(slash + 1, name, name_len + 1);
    return path;
}

static bool is_out_of_bounds(const rs_real_paths *bounds, const char *path)
{
    return bounds && !rs_real_paths_hold(bounds, path);
}

static void add_entry(listing *list, int folder_fd, const char *name)
{
    struct stat status;
    const char *path = join(&list->arena, list->self.path, name);
    bool found = fstatat(folder_fd, name, &status, AT_SYMLINK_NOFOLLOW) == 0,
         is_link = found && S_ISLNK(status.st_mode);
    if (is_link)
        found = fstatat(folder_fd, name, &status, 0) == 0;
    if (!found && errno != ELOOP)
        rs_warn(&list->log, path, "%s: %s; it is left out. Restore it if it is part of the profile",
                is_link ? "cannot follow this link" : "cannot look at it", strerror(errno));
    else if (found && is_link && is_out_of_bounds(list->bounds, path))
        rs_warn(&list->log, path,
                "this link leads out of the given paths, so it is left out. To include it, give its target "
                "as a path too");
    else if (found && S_ISDIR(status.st_mode))
        RS_PUSH(list->below, (subfolder){path, id_of(&status), is_link, false, list->self.holds_raw_data});
    else if (found && S_ISREG(status.st_mode))
        RS_PUSH(list->folder.files, (rs_file){.path = path, .size = status.st_size, .id = id_of(&status)});
}

static bool has_file(const rs_folder *folder, const char *prefix)
{
    RS_EACH (const rs_file, file, folder->files)
        if (rs_str_starts(rs_path_name(rs_str_of(file->path)), prefix))
            return true;
    return false;
}

static void list_folder(void *context, size_t index)
{
    listing *list = (listing *)context + index;
    list->folder = (rs_folder){.path = list->self.path};
    DIR *folder = opendir(list->self.path);
    if (!folder) {
        list->folder.unreadable = true;
        rs_warn(&list->log, list->self.path,
                "cannot list it: %s; what it holds is left out. Check its permissions", strerror(errno));
        return;
    }
    for (struct dirent *entry; (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            strcmp(entry->d_name, ".git") != 0)
            add_entry(list, dirfd(folder), entry->d_name);
    closedir(folder);
    RS_SORT(list->folder.files, by_path, NULL);
    RS_SORT(list->below, by_path, NULL);

    bool of_msprof = has_file(&list->folder, "info.json"),
         of_rank = !list->self.is_ranks_output && has_file(&list->folder, "profiler_info");
    RS_EACH (subfolder, below, list->below) {
        rs_str name = rs_path_name(rs_str_of(below->path));
        below->is_ranks_output = of_rank && rs_str_is(name, "ASCEND_PROFILER_OUTPUT");
        below->holds_raw_data |= of_msprof && (rs_str_is(name, "data") || rs_str_is(name, "sqlite"));
    }
}

rs_folder *rs_tree_add_folder(rs_tree *tree, rs_str path)
{
    uint32_t index = rs_names_add(&tree->paths, path);
    if (index == tree->folders.count)
        RS_PUSH(tree->folders, (rs_folder){.path = tree->paths.texts.at[index].at});
    return &tree->folders.at[index];
}

static void enqueue(walker *w, subfolder folder)
{
    if (rs_names_add_new(&w->visited, RS_KEY(folder.id)) || folder.is_ranks_output)
        RS_PUSH(w->next, folder);
}

static void list_next_level(walker *w, int threads, rs_log *log)
{
    size_t count = w->next.count;
    listing *lists = rs_alloc(count, sizeof *lists);
    for (size_t i = 0; i < count; i++)
        lists[i] = (listing){.bounds = w->bounds, .self = w->next.at[i]};
    w->next.count = 0;
    rs_parallel_for(threads, count, list_folder, lists);
    for (listing *list = lists; list < lists + count; list++) {
        rs_folder *folder = rs_tree_add_folder(w->tree, rs_str_of(list->folder.path));
        RS_MOVE(folder->files, list->folder.files);
        folder->holds_raw_data = list->self.holds_raw_data;
        folder->is_ranks_output = list->self.is_ranks_output;
        folder->id = list->self.id;
        folder->unreadable = list->folder.unreadable;
        if (folder->is_ranks_output)
            rs_names_add(&w->outputs, RS_KEY(folder->id));
        RS_EACH (subfolder, below, list->below) {
            if (!below->is_link || below->is_ranks_output)
                enqueue(w, *below);
            else if (rs_names_find(&w->above_roots, RS_KEY(below->id)) == RS_NO_NAME)
                RS_PUSH(w->links, *below);
        }
        RS_FREE(list->below);
        rs_arena_adopt(&w->tree->arena, &list->arena);
        rs_log_adopt(log, &list->log);
    }
    free(lists);
}

/* Notes the folders above `path`, and says whether one of them was given too. A link to any of them is a
 * loop, and following it would pull in the profile's neighbours. */
static bool lies_within(walker *w, const char *path, const rs_names *given)
{
    char *real = realpath(path, NULL);
    bool within = false;
    for (char *slash; real && real[1] && (slash = strrchr(real, '/'));) {
        struct stat status;
        slash[slash == real] = '\0';
        if (stat(real, &status) != 0)
            continue;
        rs_file_id id = id_of(&status);
        rs_names_add(&w->above_roots, RS_KEY(id));
        within |= rs_names_find(given, RS_KEY(id)) != RS_NO_NAME;
    }
    free(real);
    return within;
}

static bool look_at_root(const char *path, struct stat *status, rs_error *err)
{
    if (!rs_stat_outer(path, status))
        return rs_fail(err, RS_ERR_INPUT, "%s: %s; give a profile's folder or trace file", path,
                       strerror(errno));
    if (!S_ISDIR(status->st_mode) && !S_ISREG(status->st_mode))
        return rs_fail(err, RS_ERR_INPUT,
                       "%s: not a file or folder; save what the pipe or device gives to a file first", path);
    return true;
}

/* Whose output a folder is stands in the files beside it. */
static void add_identity_files(walker *w, rs_str output, rs_log *log)
{
    listing list = {.self.path = rs_arena_copy(&w->tree->arena, rs_path_parent(output))};
    list_folder(&list, 0);
    rs_folder *folder = rs_tree_add_folder(w->tree, rs_str_of(list.self.path));
    RS_EACH (const rs_file, file, list.folder.files) {
        if (!rs_str_starts(rs_path_name(rs_str_of(file->path)), "profiler_") ||
            !rs_str_contains(rs_str_of(file->path), ".json"))
            continue;
        if (is_out_of_bounds(w->bounds, file->path))
            rs_warn(log, file->path,
                    "it lies outside the given paths, so it is left out. To include it, give the folder %s",
                    list.self.path);
        else
            RS_PUSH(folder->files, *file);
    }
    RS_FREE(list.folder.files);
    RS_FREE(list.below);
    rs_arena_adopt(&w->tree->arena, &list.arena);
    rs_log_free(&list.log);
}

/* Several parts of one archive may be given. */
static void add_given_file(walker *w, const char *path, rs_names *added)
{
    struct stat status;
    rs_str outer = {path, rs_stat_outer(path, &status)};
    bool is_new = rs_names_add_new(added, outer);
    const char *kept = rs_intern(added, outer);
    RS_PUSH(w->files, (rs_archive_root){kept, path});
    if (!outer.len || !is_new)
        return;
    rs_folder *folder = rs_tree_add_folder(w->tree, rs_path_parent(outer));
    RS_PUSH(folder->files,
            (rs_file){.path = kept, .size = status.st_size, .id = id_of(&status), .named_by_user = true});
}

static bool add_roots(walker *w, const rs_request *request, rs_log *log, rs_error *err)
{
    rs_names given = {.arena = &w->tree->arena}, added = given;
    struct stat *status = rs_alloc(request->paths.count, sizeof *status);
    bool ok = true;
    for (size_t i = 0; ok && i < request->paths.count; i++) {
        ok = look_at_root(request->paths.at[i], &status[i], err);
        rs_file_id id = id_of(&status[i]);
        rs_names_add(&given, RS_KEY(id));
    }
    for (size_t i = 0; ok && i < request->paths.count; i++) {
        rs_str path = rs_str_of(request->paths.at[i]);
        while (path.len > 1 && rs_str_ends(path, "/"))
            path.len--;
        const char *kept = rs_arena_copy(&w->tree->arena, path);
        if (lies_within(w, kept, &given))
            continue;
        if (S_ISDIR(status[i].st_mode)) {
            if (rs_str_is(rs_path_name(path), "ASCEND_PROFILER_OUTPUT"))
                add_identity_files(w, path, log);
            enqueue(w, (subfolder){.path = kept, .id = id_of(&status[i])});
        } else {
            add_given_file(w, kept, &added);
        }
    }
    free(status);
    rs_names_free(&given);
    rs_names_free(&added);
    return ok;
}

bool rs_walk_for(const rs_request *request, rs_interest_fn *interest, rs_tree *tree, rs_log *log,
                 rs_error *err)
{
    *tree = (rs_tree){.paths.arena = &tree->arena};
    walker w = {.bounds = request->bounds,
                .tree = tree,
                .visited.arena = &tree->arena,
                .above_roots.arena = &tree->arena,
                .outputs.arena = &tree->arena};
    bool ok = add_roots(&w, request, log, err);
    while (ok && w.next.count) {
        list_next_level(&w, request->threads, log);
        if (w.next.count)
            continue;
        /* Links come last, so that a folder is known by its real place when it has one here. */
        RS_EACH (subfolder, link, w.links)
            enqueue(&w, *link);
        w.links.count = 0;
    }
    /* An output folder that is stored elsewhere counts where its rank links to it. */
    RS_EACH (rs_folder, folder, tree->folders)
        if (!folder->is_ranks_output && rs_names_find(&w.outputs, RS_KEY(folder->id)) != RS_NO_NAME)
            RS_FREE(folder->files);
    ok = ok && rs_open_archives(request, &w.files, interest, tree, log, err);
    RS_FREE(w.files);
    rs_names_free(&w.outputs);
    RS_FREE(w.next);
    RS_FREE(w.links);
    rs_names_free(&w.visited);
    rs_names_free(&w.above_roots);
    return ok;
}

bool rs_is_raw_data(const char *path)
{
    rs_str rest = rs_str_of(path), above = {0};
    for (rs_str part; rs_str_split(&rest, '/', &part) && rest.len; above = part)
        if ((rs_str_is(part, "data") || rs_str_is(part, "sqlite")) &&
            rs_str_contains((rs_str){path, (size_t)(part.at - path)}, "PROF_") &&
            (rs_str_is(above, "host") || rs_str_starts(above, "device_")))
            return true;
    return false;
}

/* JSON of that size is a trace. */
static rs_interest interest_in_text(const char *path, int64_t size, rs_stream *head)
{
    enum { HEAD_SIZE = 32, LARGEST_JSON = 256 << 20 };
    if (!head)
        return rs_is_raw_data(path) ||
                       (size > LARGEST_JSON && rs_str_contains(rs_path_name(rs_str_of(path)), ".json"))
                   ? RS_UNWANTED
                   : RS_SHOW_HEAD;
    char bytes[HEAD_SIZE];
    size_t count = rs_stream_read_all(head, bytes, sizeof bytes);
    return count && !memchr(bytes, 0, count) ? RS_WANTED : RS_UNWANTED;
}

bool rs_walk(const rs_request *request, rs_tree *tree, rs_log *log, rs_error *err)
{
    bool ok = rs_walk_for(request, interest_in_text, tree, log, err);
    RS_EACH (rs_folder, folder, tree->folders) {
        size_t kept = 0;
        RS_EACH (const rs_file, file, folder->files)
            if (!file->is_left_packed)
                folder->files.at[kept++] = *file;
        folder->files.count = kept;
    }
    return ok;
}

rs_folder *rs_tree_parent(const rs_tree *tree, const rs_folder *folder)
{
    uint32_t index = rs_names_find(&tree->paths, rs_path_parent(rs_str_of(folder->path)));
    /* "." is its own parent, and ".." is not below it. */
    if (index == RS_NO_NAME || &tree->folders.at[index] == folder || rs_folder_is(folder, ".."))
        return NULL;
    return &tree->folders.at[index];
}

void rs_tree_free(rs_tree *tree)
{
    RS_EACH (rs_folder, folder, tree->folders)
        RS_FREE(folder->files);
    RS_FREE(tree->folders);
    rs_names_free(&tree->paths);
    rs_arena_free(&tree->arena);
}
