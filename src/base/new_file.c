#include "base/new_file.h"

#include "base/str.h"
#include "base/unfinished.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_write(const rs_new_file *file, int cause, rs_error *err)
{
    return rs_fail(err, RS_ERR_INPUT, "cannot write %s: %s", file->path, strerror(cause));
}

static bool find_target(rs_new_file *file, const char *path, rs_error *err)
{
    *file = (rs_new_file){.path = path};
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return rs_fail(err, RS_ERR_INPUT, "cannot write %s: it is not a plain file; name a new one", path);
    if (!realpath(path, file->real_path))
        snprintf(file->real_path, PATH_MAX, "%s", path);
    return true;
}

static const char *descriptor_path(char path[static 32], int fd)
{
    snprintf(path, 32, "/proc/self/fd/%d", fd);
    return path;
}

static bool link_draft(const rs_new_file *file, const char *draft)
{
    char own[32];
    rs_defer_interrupts();
    bool is_linked =
        linkat(AT_FDCWD, descriptor_path(own, fileno(file->stream)), AT_FDCWD, draft, AT_SYMLINK_FOLLOW) == 0;
    if (is_linked)
        rs_unfinished_add(draft);
    rs_allow_interrupts();
    return is_linked;
}

/* Gives the open draft a name, or opens one under it. */
static bool name_draft(rs_new_file *file, rs_error *err)
{
    char draft[PATH_MAX];
    for (unsigned attempt = 0;; attempt++) {
        if (snprintf(draft, PATH_MAX, "%s.%d-%u.draft", file->real_path, (int)getpid(), attempt) >= PATH_MAX)
            return cannot_write(file, ENAMETOOLONG, err);
        if (file->stream ? link_draft(file, draft) : (file->stream = rs_unfinished_open(draft, "wx")) != NULL)
            break;
        if (errno != EEXIST)
            return cannot_write(file, errno, err);
    }
    memcpy(file->draft_path, draft, strlen(draft) + 1);
    return true;
}

bool rs_new_file_open(rs_new_file *file, const char *path, rs_error *err)
{
    return find_target(file, path, err) && name_draft(file, err);
}

bool rs_new_file_open_unnamed(rs_new_file *file, const char *path, rs_error *err)
{
    if (!find_target(file, path, err))
        return false;
    char folder[PATH_MAX], own[32];
    rs_str parent = rs_path_parent(rs_str_of(file->real_path));
    snprintf(folder, sizeof folder, "%.*s/", (int)parent.len, parent.at);
    int fd = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (fd >= 0 && (access(descriptor_path(own, fd), F_OK) != 0 || !(file->stream = fdopen(fd, "w"))))
        close(fd);
    return file->stream || name_draft(file, err);
}

bool rs_new_file_flush(const rs_new_file *file, rs_error *err)
{
    return (fflush(file->stream) == 0 && !ferror(file->stream)) || cannot_write(file, errno, err);
}

bool rs_new_file_commit(rs_new_file *file, rs_error *err)
{
    bool ok =
        rs_new_file_flush(file, err) && (fsync(fileno(file->stream)) == 0 || cannot_write(file, errno, err));
    ok = ok && (*file->draft_path || name_draft(file, err));
    if (fclose(file->stream) != 0 && ok)
        ok = cannot_write(file, errno, err);
    ok = ok && (rename(file->draft_path, file->real_path) == 0 || cannot_write(file, errno, err));
    if (!ok)
        unlink(file->draft_path);
    rs_unfinished_forget(file->draft_path);
    return ok;
}

void rs_new_file_discard(rs_new_file *file)
{
    fclose(file->stream);
    unlink(file->draft_path);
    rs_unfinished_forget(file->draft_path);
}

bool rs_make_folders_above(const char *path, mode_t mode, rs_error *err)
{
    char folder[PATH_MAX];
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        if (!rs_unfinished_mkdir(folder, mode) && errno != EEXIST)
            return rs_fail(err, RS_ERR_INPUT, "cannot make the folder %s: %s", folder, strerror(errno));
    }
    return true;
}
