#include "read/discover/discover.h"

#include "base/sort.h"
#include "read/discover/choose.h"
#include "read/discover/identify.h"
#include "read/pack/found.h"
#include "read/parallel_metadata.h"

/* What a folder's files and children make it. */
typedef struct {
    bool of_framework; /* it has a framework's identity files or output folder */
    bool of_msprof, of_msprof_device;
    bool has_data, has_children;
    size_t children_with_data;
    rs_capture capture; /* of the rank whose top folder it is */
} role;

typedef struct {
    rs_discovery *found;
    role *roles;
    rs_log *log;
} layout;

bool rs_capture_has(const rs_capture *capture, const rs_reader *reader)
{
    RS_EACH (const rs_file *, file, capture->files)
        if ((*file)->reader == reader)
            return true;
    return false;
}

static role *role_of(const layout *l, const rs_folder *folder)
{
    return &l->roles[folder - l->found->tree.folders.at];
}

static bool is_identity(const rs_file *file)
{
    return file->reader && file->reader->scope == RS_SCOPE_FOLDER &&
           file->reader->provides == RS_PART_IDENTITY;
}

static bool is_vendor_output(const rs_folder *folder)
{
    return rs_folder_is(folder, "ASCEND_PROFILER_OUTPUT") ||
           rs_folder_is(folder, "mindstudio_profiler_output") || rs_folder_is(folder, "analyze");
}

static void assign_roles(const layout *l, const rs_folder *folder)
{
    role *own = role_of(l, folder);
    own->of_msprof |= rs_str_starts(rs_path_name(rs_str_of(folder->path)), "PROF_");
    RS_EACH (const rs_file, file, folder->files) {
        own->of_msprof_device |= file->reader == &rs_msprof_info_reader;
        own->of_msprof |= file->reader == &rs_msprof_db_reader;
        own->of_framework |= is_identity(file) && file->reader != &rs_msprof_info_reader;
        own->has_data |= file->reader && file->reader->scope == RS_SCOPE_FOLDER && !is_identity(file);
    }
    const rs_folder *parent = rs_tree_parent(&l->found->tree, folder);
    if (!parent)
        return;
    role *above = role_of(l, parent);
    above->has_children = true;
    above->of_msprof |= own->of_msprof_device;
    above->of_framework |=
        rs_folder_is(folder, "ASCEND_PROFILER_OUTPUT") || rs_folder_is(folder, "FRAMEWORK");
    above->children_with_data += own->has_data && !own->of_msprof && !own->of_framework;
}

/* The top folder of the rank that a folder's files belong to. */
static const rs_folder *top_of(const layout *l, const rs_folder *folder)
{
    const role *own = role_of(l, folder);
    const rs_folder *parent = rs_tree_parent(&l->found->tree, folder);
    if (!parent || (own->of_framework && !is_vendor_output(folder)))
        return folder;
    const role *above = role_of(l, parent);
    if (own->of_msprof)
        return above->of_framework ? parent : folder;
    if (above->of_msprof)
        return above->of_framework ? parent : top_of(l, parent);
    bool is_only_output = above->of_framework && above->children_with_data == 1 && !above->has_data;
    return is_vendor_output(folder) || is_only_output ? parent : folder;
}

static void gather_files(const layout *l, const rs_folder *folder, rs_names *seen_traces)
{
    rs_capture cluster = {.path = folder->path, .scope = RS_SCOPE_CLUSTER};
    RS_EACH (const rs_file, file, folder->files) {
        if (!file->reader)
            continue;
        if (file->reader->scope == RS_SCOPE_FOLDER) {
            rs_capture *capture = &role_of(l, top_of(l, folder))->capture;
            RS_PUSH(capture->files, file);
        } else if (file->reader->scope == RS_SCOPE_CLUSTER) {
            RS_PUSH(cluster.files, file);
            cluster.data_bytes += file->size;
        } else if (rs_names_add_new(seen_traces, RS_KEY(file->id))) {
            rs_capture trace = {.path = file->path, .scope = RS_SCOPE_FILE, .data_bytes = file->size};
            RS_PUSH(trace.files, file);
            RS_PUSH(l->found->captures, trace);
        }
    }
    if (cluster.files.count)
        rs_add_captures(l->found, &cluster, l->log);
}

/* A rank's size is that of all its files, needed or not. */
static void count_bytes(const layout *l, const rs_folder *folder)
{
    const rs_folder *top = folder;
    while (top && !role_of(l, top)->capture.files.count)
        top = rs_tree_parent(&l->found->tree, top);
    RS_EACH (const rs_file, file, folder->files)
        if (top && file->trait != RS_FILE_PACK && (!file->reader || file->reader->scope == RS_SCOPE_FOLDER))
            role_of(l, top)->capture.data_bytes += file->size;
}

/* A second output folder of a rank, such as a backup, is another capture of that same rank. */
static void inherit_identity(const layout *l, const rs_folder *folder)
{
    role *own = role_of(l, folder);
    const rs_folder *parent = rs_tree_parent(&l->found->tree, folder);
    if (!parent || !own->capture.files.count || own->of_framework ||
        rs_rank_in_name(rs_path_name(rs_str_of(folder->path))) != RS_NO_RANK)
        return;
    RS_EACH (const rs_file, file, parent->files)
        if (is_identity(file))
            RS_PUSH(own->capture.files, file);
}

/* The command is meant to be pasted, so nothing in the path may mean anything to the shell. */
static const char *shell_word(rs_arena *arena, const char *path)
{
    char *word = rs_arena_alloc(arena, strlen(path) * 4 + 3, 1), *out = word;
    *out++ = '\'';
    for (; *path; path++)
        out = *path == '\'' ? mempcpy(out, "'\\''", 4) : mempcpy(out, path, 1);
    *out = '\'';
    return word;
}

static const char *parse_command(rs_arena *arena, const rs_folder *folder, const role *own)
{
    const char *path = shell_word(arena, folder->path);
    if (!own->of_framework)
        return rs_arena_format(arena, "msprof --export=on --output=%s", path);
    bool is_mindspore = rs_str_contains(rs_path_name(rs_str_of(folder->path)), "ascend_ms");
    return rs_arena_format(
        arena, "python -c 'import sys; from %s.profiler.profiler import analyse; analyse(sys.argv[1])' %s",
        is_mindspore ? "mindspore" : "torch_npu", path);
}

static void add_rank_folder(const layout *l, const rs_folder *folder)
{
    role *own = role_of(l, folder);
    const rs_folder *parent = rs_tree_parent(&l->found->tree, folder);
    bool has_data = false;
    RS_EACH (const rs_file *, file, own->capture.files)
        has_data |= !is_identity(*file);
    own->capture.path = folder->path;
    if (has_data) {
        rs_add_captures(l->found, &own->capture, l->log);
        return;
    }
    bool is_raw = own->capture.files.count || own->of_framework ||
                  (own->of_msprof && !(parent && role_of(l, parent)->of_framework));
    rs_str path = rs_str_of(folder->path);
    if (!folder->unreadable && !own->has_children && !folder->files.count &&
        (rs_str_ends(path, "_ascend_pt") || rs_str_ends(path, "_ascend_ms")))
        rs_warn(l->log, folder->path, "it is empty; copy this rank's profile again");
    if (is_raw && !own->children_with_data)
        rs_warn(l->log, folder->path,
                "it holds no parsed profile data, and is left out. Parse the raw data where CANN is "
                "installed: %s",
                parse_command(&l->found->tree.arena, folder, own));
    RS_FREE(own->capture.files);
}

static bool explain_absence(const rs_request *request, rs_tree *tree, rs_error *err)
{
    enum { MOST_NAMED = 3 };
    const char *names = "", *archive = NULL;
    size_t count = 0;
    RS_EACH (const rs_folder, folder, tree->folders) {
        RS_EACH (const rs_file, file, folder->files) {
            if (count++ < MOST_NAMED)
                names = rs_arena_format(&tree->arena, "%s%s%s", names, *names ? ", " : "",
                                        rs_path_name(rs_str_of(file->path)).at);
            archive = file->trait == RS_FILE_ARCHIVE ? file->path : archive;
        }
    }
    return rs_fail(
        err, RS_ERR_ABSENT,
        "no profile in %s%s. Looked for Ascend profiler output (step_trace_time.csv, kernel_details.csv, "
        "trace_view.json or its "
        "databases), cluster_analysis_output, and PyTorch traces (JSON with traceEvents). Found %s%s",
        request->paths.at[0], request->paths.count > 1 ? " or the other paths" : "",
        count ? rs_arena_format(&tree->arena, "%zu other file%s: %s%s", count, rs_plural(count), names,
                                count > MOST_NAMED ? ", ..." : "")
              : "no files",
        archive ? rs_arena_format(&tree->arena, ". Unpack the archive %s first", archive) : "");
}

static int by_path(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return strverscmp(((const rs_capture *)a)->path, ((const rs_capture *)b)->path);
}

bool rs_discover(const rs_request *request, rs_discovery *found, rs_log *log, rs_error *err)
{
    *found = (rs_discovery){0};
    rs_tree *tree = &found->tree;
    if (!rs_walk_for(request, rs_interest_in_profile, tree, log, err))
        return false;
    rs_identify(tree, request->threads, log);

    layout l = {found, rs_alloc(tree->folders.count, sizeof(role)), log};
    rs_names seen_traces = {.arena = &tree->arena};
    RS_EACH (const rs_folder, folder, tree->folders)
        assign_roles(&l, folder);
    RS_EACH (const rs_folder, folder, tree->folders)
        gather_files(&l, folder, &seen_traces);
    RS_EACH (const rs_folder, folder, tree->folders) {
        count_bytes(&l, folder);
        inherit_identity(&l, folder);
    }
    RS_EACH (const rs_folder, folder, tree->folders)
        add_rank_folder(&l, folder);
    rs_names_free(&seen_traces);
    free(l.roles);
    if (!rs_add_packed_captures(request, found, log, err))
        return false;
    RS_SORT(found->captures, by_path, NULL);
    return found->captures.count || explain_absence(request, tree, err);
}

void rs_discovery_free(rs_discovery *found)
{
    RS_EACH (rs_capture, capture, found->captures)
        RS_FREE(capture->files);
    RS_FREE(found->captures);
    rs_tree_free(&found->tree);
}
