#include "base/new_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_write(const rs_new_file *file, int cause, rs_error *err)
{
    return rs_fail(err, RS_ERR_INPUT, "cannot write %s: %s", file->path, strerror(cause));
}

bool rs_new_file_open(rs_new_file *file, const char *path, rs_error *err)
{
    *file = (rs_new_file){.path = path};
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return rs_fail(err, RS_ERR_INPUT, "cannot write %s: it is not a plain file; name a new one", path);
    if (!realpath(path, file->real_path))
        snprintf(file->real_path, PATH_MAX, "%s", path);
    for (unsigned attempt = 0; !file->stream; attempt++) {
        if (snprintf(file->draft_path, PATH_MAX, "%s.%d-%u.draft", file->real_path, (int)getpid(), attempt) >=
            PATH_MAX)
            return cannot_write(file, ENAMETOOLONG, err);
        file->stream = fopen(file->draft_path, "wx");
        if (!file->stream && errno != EEXIST)
            return cannot_write(file, errno, err);
    }
    return true;
}

bool rs_new_file_commit(rs_new_file *file, rs_error *err)
{
    bool ok = (fflush(file->stream) == 0 && !ferror(file->stream) && fsync(fileno(file->stream)) == 0) ||
              cannot_write(file, errno, err);
    if (fclose(file->stream) != 0 && ok)
        ok = cannot_write(file, errno, err);
    ok = ok && (rename(file->draft_path, file->real_path) == 0 || cannot_write(file, errno, err));
    if (!ok)
        unlink(file->draft_path);
    return ok;
}

void rs_new_file_discard(rs_new_file *file)
{
    fclose(file->stream);
    unlink(file->draft_path);
}

bool rs_make_folders_above(const char *path, mode_t mode, rs_error *err)
{
    char folder[PATH_MAX];
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        if (mkdir(folder, mode) != 0 && errno != EEXIST)
            return rs_fail(err, RS_ERR_INPUT, "cannot make the folder %s: %s", folder, strerror(errno));
    }
    return true;
}
