/* file_part.h: where the bytes that a path names lie: in a file of their own, or in a stretch of another.
 * This is how ARCHIVE/member can be opened like any file, under the name by which the user knows it. */
#pragma once
#include "base/error.h"

#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

typedef struct {
    int fd;
    int64_t start, size;
    bool is_member;
    struct timespec modified;
} rs_file_part;

/* A file that holds members. One with a path is opened for each use, since there may be thousands. */
typedef struct {
    const char *path;
    struct stat status; /* with a path: any other file that takes its place is refused */
    int fd;             /* without one */
} rs_holder;

typedef struct {
    const rs_holder *holder; /* it must last as long as the process */
    int64_t start, size;
} rs_member_place;

/* From now on, any thread can open `path`. */
void rs_member_add(const char *path, rs_member_place place);
/* `place` may be NULL. */
bool rs_member_find(const char *path, rs_member_place *place);

/* On success the caller closes the part. */
bool rs_file_part_open(const char *path, rs_file_part *part, rs_error *err);
/* Like pread, but short only at the end. */
ssize_t rs_file_part_read(const rs_file_part *part, int64_t offset, void *buffer, size_t room);
/* Where lseek would go from `position`, but never outside the part. */
int64_t rs_file_part_seek(const rs_file_part *part, int64_t position, int64_t offset, int whence);
/* Whether a plain file has been written to since it was opened. */
bool rs_file_part_has_changed(const rs_file_part *part);
void rs_file_part_close(rs_file_part *part);

/* Like stat, but a path that goes on inside a file, as "run.zip/rank0" does, gives that file's status.
 * Returns how much of the path that is, or 0 with errno set. */
size_t rs_stat_outer(const char *path, struct stat *status);
