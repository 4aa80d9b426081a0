#include "base/file_part.h"

#include "base/names.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <unistd.h>

static struct {
    pthread_mutex_t lock;
    rs_arena arena;
    rs_names paths; /* numbers the places */
    RS_VEC(rs_member_place) places;
} members = {.lock = PTHREAD_MUTEX_INITIALIZER, .paths.arena = &members.arena};

void rs_member_add(const char *path, rs_member_place place)
{
    pthread_mutex_lock(&members.lock);
    uint32_t index = rs_names_add(&members.paths, rs_str_of(path));
    if (index == members.places.count)
        RS_PUSH(members.places, place);
    members.places.at[index] = place;
    pthread_mutex_unlock(&members.lock);
}

bool rs_member_find(const char *path, rs_member_place *place)
{
    pthread_mutex_lock(&members.lock);
    uint32_t index = members.places.count ? rs_names_find(&members.paths, rs_str_of(path)) : RS_NO_NAME;
    if (index != RS_NO_NAME && place)
        *place = members.places.at[index];
    pthread_mutex_unlock(&members.lock);
    return index != RS_NO_NAME;
}

static int open_file(const char *path)
{
    /* O_NONBLOCK: a file that was swapped for a pipe must not hang the run. */
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static bool is_unchanged(const struct stat *was, const struct stat *is)
{
    return was->st_dev == is->st_dev && was->st_ino == is->st_ino && was->st_size == is->st_size &&
           was->st_mtim.tv_sec == is->st_mtim.tv_sec && was->st_mtim.tv_nsec == is->st_mtim.tv_nsec;
}

bool rs_file_part_open(const char *path, rs_file_part *part, rs_error *err)
{
    rs_member_place place = {0};
    bool is_member = rs_member_find(path, &place);
    const rs_holder *holder = place.holder;
    int fd = !holder        ? open_file(path)
             : holder->path ? open_file(holder->path)
                            : fcntl(holder->fd, F_DUPFD_CLOEXEC, 0);
    *part = (rs_file_part){.fd = fd, .start = place.start, .size = place.size, .is_member = is_member};
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        rs_error_set(err, RS_ERR_INPUT, "cannot open it: %s", strerror(errno));
    else if (holder && holder->path && !is_unchanged(&holder->status, &status))
        rs_error_set(err, RS_ERR_INPUT, "its archive has changed since it was opened");
    else {
        part->size = is_member ? place.size : status.st_size;
        part->modified = status.st_mtim;
        return true;
    }
    rs_file_part_close(part);
    return false;
}

ssize_t rs_file_part_read(const rs_file_part *part, int64_t offset, void *buffer, size_t room)
{
    size_t wanted =
        offset < 0 || offset >= part->size ? 0 : (size_t)rs_min((int64_t)room, part->size - offset);
    size_t total = 0;
    while (total < wanted) {
        ssize_t count =
            pread(part->fd, (char *)buffer + total, wanted - total, part->start + offset + (int64_t)total);
        if (count < 0 && errno != EINTR)
            return -1;
        if (!count)
            break;
        total += count > 0 ? (size_t)count : 0;
    }
    return (ssize_t)total;
}

int64_t rs_file_part_seek(const rs_file_part *part, int64_t position, int64_t offset, int whence)
{
    int64_t base = whence == SEEK_END ? part->size : whence == SEEK_CUR ? position : 0;
    return base + rs_min(rs_max(offset, -base), part->size - base);
}

bool rs_file_part_has_changed(const rs_file_part *part)
{
    struct stat status;
    return part->fd >= 0 && !part->is_member && fstat(part->fd, &status) == 0 && S_ISREG(status.st_mode) &&
           (status.st_size != part->size || status.st_mtim.tv_sec != part->modified.tv_sec ||
            status.st_mtim.tv_nsec != part->modified.tv_nsec);
}

void rs_file_part_close(rs_file_part *part)
{
    if (part->fd >= 0)
        close(part->fd);
    part->fd = -1;
}

size_t rs_stat_outer(const char *path, struct stat *status)
{
    size_t length = strlen(path);
    if (stat(path, status) == 0)
        return length;
    char outer[PATH_MAX];
    if (errno != ENOTDIR || length >= sizeof outer)
        return 0;
    memcpy(outer, path, length + 1);
    for (char *slash; (slash = strrchr(outer, '/'));) {
        *slash = '\0';
        if (stat(outer, status) != 0)
            continue;
        if (S_ISREG(status->st_mode))
            return strlen(outer);
        break;
    }
    errno = ENOTDIR;
    return 0;
}
