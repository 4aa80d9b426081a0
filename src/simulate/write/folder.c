#include "simulate/write/folder.h"

#include "base/memory.h"
#include "base/new_file.h"
#include "base/str.h"
#include "base/unfinished.h"
#include "simulate/fabric.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio_ext.h>
#include <sys/stat.h>

static bool fail_on(const char *path, const char *action, rs_error *err)
{
    return rs_fail(err, RS_ERR_INPUT, "cannot %s %s: %s", action, path, strerror(errno));
}

bool rs_sim_path_join(char path[PATH_MAX], const char *folder, const char *name, rs_error *err)
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX ||
           rs_fail(err, RS_ERR_INPUT, "the output folder's path is too long");
}

static bool is_ours(const char *name, int depth)
{
    static const char *const patterns[][8] = {
        {RS_SIM_TRUTH_FILE, RS_SIM_TOPOLOGY_FILE, "rank+([0-9])_ascend_pt", "rank+([0-9]).pt.trace.json"},
        {"profiler_info_+([0-9]).json", "profiler_metadata.json", "ASCEND_PROFILER_OUTPUT"},
        {"step_trace_time.csv", "kernel_details.csv", "trace_view.json", "communication?(_matrix).json",
         "analysis.db", "ascend_pytorch_profiler_+([0-9]).db"},
    };
    for (size_t i = 0; depth < (int)RS_COUNT(patterns) && patterns[depth][i]; i++)
        if (fnmatch(patterns[depth][i], name, FNM_EXTMATCH) == 0)
            return true;
    return false;
}

static bool holds_truth(const char *folder, rs_error *err)
{
    char path[PATH_MAX], head[128];
    FILE *file = rs_sim_path_join(path, folder, RS_SIM_TRUTH_FILE, err) ? fopen(path, "r") : NULL;
    if (!file)
        return false;
    rs_str text = {head, fread(head, 1, sizeof head, file)};
    fclose(file);
    return rs_str_contains(text, "\"simulated\": true");
}

/* Links are never followed, and none is ours. */
static bool walk(const char *folder, int depth, bool is_simulation, bool removes, rs_error *err)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return errno == ENOENT || fail_on(folder, "open the folder", err);
    bool ok = true;
    for (struct dirent *entry; ok && (entry = readdir(listing));) {
        char path[PATH_MAX];
        struct stat status;
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        ok = rs_sim_path_join(path, folder, entry->d_name, err) &&
             (lstat(path, &status) == 0 || fail_on(path, "read", err));
        if (ok && (!is_simulation || !is_ours(entry->d_name, depth) || S_ISLNK(status.st_mode)))
            ok = rs_fail(
                err, RS_ERR_INPUT,
                "%s is not from an earlier simulation, so nothing was written; choose a new or empty folder",
                path);
        if (ok && S_ISDIR(status.st_mode))
            ok = walk(path, depth + 1, true, removes, err);
        if (ok && removes && strcmp(entry->d_name, RS_SIM_TRUTH_FILE) != 0)
            ok = remove(path) == 0 || fail_on(path, "remove", err);
    }
    closedir(listing);
    return ok;
}

bool rs_sim_folder_check(const char *folder, rs_error *err)
{
    return walk(folder, 0, holds_truth(folder, err), false, err);
}

bool rs_sim_folder_clear(const char *folder, rs_error *err)
{
    char path[PATH_MAX];
    return rs_sim_path_join(path, folder, "", err) && rs_make_folders_above(path, 0777, err) &&
           walk(folder, 0, holds_truth(folder, err), true, err);
}

bool rs_sim_folder_make(char path[PATH_MAX], const char *parent, const char *name, rs_error *err)
{
    return rs_sim_path_join(path, parent, name, err) &&
           (rs_unfinished_mkdir(path, 0777) || fail_on(path, "make the folder", err));
}

bool rs_sim_file_open(rs_sim_file *file, const char *folder, const char *name, rs_error *err)
{
    enum { BUFFER_BYTES = 1 << 16 };
    if (!rs_sim_path_join(file->path, folder, name, err))
        return false;
    file->stream = rs_unfinished_open(file->path, "w");
    if (!file->stream)
        return fail_on(file->path, "write", err);
    file->buffer = rs_resize(NULL, BUFFER_BYTES, 1);
    setvbuf(file->stream, file->buffer, _IOFBF, BUFFER_BYTES);
    __fsetlocking(file->stream, FSETLOCKING_BYCALLER);
    return true;
}

bool rs_sim_file_close(rs_sim_file *file, rs_error *err)
{
    bool written = !ferror(file->stream);
    written = (fclose(file->stream) == 0 && written) || fail_on(file->path, "write", err);
    free(file->buffer);
    return written;
}
