#include "base/temp_space.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define REMEDY "Make room, or set TMPDIR to another folder"

enum { SPARE_BYTES = 1 << 30, SPARE_SHARE = 20 };

static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static rs_temp_space *idle;

const char *rs_temp_folder(void)
{
    const char *given = getenv("TMPDIR");
    return given && *given ? given : "/tmp";
}

static bool cannot_write(rs_error *err)
{
    return rs_fail(err, RS_ERR_INPUT, "cannot unpack it into %s: %s. " REMEDY, rs_temp_folder(),
                   strerror(errno));
}

/* For file systems such as NFS, where a file must be born with a name. */
static int open_and_unname(void)
{
    rs_arena scratch = {0};
    const char *folder = mkdtemp(rs_arena_format(&scratch, "%s/ringside-XXXXXX", rs_temp_folder()));
    const char *path = folder ? rs_arena_format(&scratch, "%s/members", folder) : NULL;
    int fd = path ? open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR) : -1, cause = errno;
    if (path) {
        unlink(path);
        rmdir(folder);
    }
    rs_arena_free(&scratch);
    errno = cause;
    return fd;
}

static int open_unnamed(void)
{
    int fd = open(rs_temp_folder(), O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return fd < 0 ? open_and_unname() : fd;
}

FILE *rs_temp_file(void)
{
    int fd = open_unnamed();
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w+");
    if (fd >= 0 && !file)
        close(fd);
    return file;
}

rs_temp_space *rs_temp_space_take(rs_error *err)
{
    pthread_mutex_lock(&idle_lock);
    rs_temp_space *space = idle;
    idle = space ? space->next_idle : NULL;
    pthread_mutex_unlock(&idle_lock);
    if (space)
        return space;
    int fd = open_unnamed();
    if (fd < 0) {
        cannot_write(err);
        return NULL;
    }
    space = rs_alloc(1, sizeof *space);
    space->holder.fd = fd;
    return space;
}

void rs_temp_space_give_back(rs_temp_space *space)
{
    pthread_mutex_lock(&idle_lock);
    space->next_idle = idle;
    idle = space;
    pthread_mutex_unlock(&idle_lock);
}

static int64_t room_for(const rs_temp_space *space)
{
    int64_t room = INT64_MAX;
    struct statvfs disk;
    if (fstatvfs(space->holder.fd, &disk) == 0 && disk.f_blocks)
        room = (int64_t)(disk.f_bavail * disk.f_frsize) -
               rs_min(SPARE_BYTES, (int64_t)(disk.f_blocks * disk.f_frsize) / SPARE_SHARE);
    /* A write beyond `ulimit -f` would end the process. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < INT64_MAX)
        room = rs_min(room, (int64_t)limit.rlim_cur - space->size);
    return rs_max(room, 0);
}

bool rs_temp_space_check(const rs_temp_space *space, int64_t bytes, rs_error *err)
{
    int64_t room = room_for(space);
    if (bytes <= room)
        return true;
    rs_arena scratch = {0};
    rs_error_set(err, RS_ERR_INPUT, "its next member needs %s in %s, where %s can be spared. " REMEDY,
                 rs_size_text(&scratch, bytes), rs_temp_folder(), rs_size_text(&scratch, room));
    rs_arena_free(&scratch);
    return false;
}

bool rs_temp_space_append(rs_temp_space *space, rs_str bytes, rs_error *err)
{
    while (bytes.len) {
        ssize_t count = pwrite(space->holder.fd, bytes.at, bytes.len, space->size);
        if (count < 0 && errno != EINTR)
            return cannot_write(err);
        space->size += rs_max(count, 0);
        bytes = rs_str_after(bytes, (size_t)rs_max(count, 0));
    }
    return true;
}

void rs_temp_space_cut(rs_temp_space *space, int64_t size)
{
    if (ftruncate(space->holder.fd, size) == 0)
        space->size = size;
}
