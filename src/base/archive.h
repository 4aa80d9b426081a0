/* archive.h: makes the members of an archive readable as ARCHIVE/member, through file_part.h.
 * Those of a plain tar are read where they lie, and the others go to temp_space.h. No name from an archive
 * ever reaches the file system. */
#pragma once
#include "base/log.h"
#include "base/stream.h"

/* Of one archive, with those inside it. */
typedef struct {
    int64_t bytes;   /* expanded */
    int64_t ratio;   /* of those to the archive's own, after the first RS_RATIO_GRACE */
    int64_t members; /* entries of any kind */
    int64_t depth;   /* 1 for an archive, 2 for one inside it; 0 opens none */
} rs_archive_limits;

#define RS_RATIO_GRACE (INT64_C(256) << 20)
#define RS_NOT_AN_ARCHIVE "it does not start as a zip or tar archive does, and is left out. Copy it again"

/* Change them only before any thread starts. */
extern rs_archive_limits rs_limits_of_archives;

/* A file is asked about first without its `head`. To RS_SHOW_HEAD it is asked again with one, which gives at
 * least its first MiB. */
typedef enum { RS_UNWANTED, RS_WANTED, RS_SHOW_HEAD } rs_interest;
typedef rs_interest rs_interest_fn(const char *path, int64_t size, rs_stream *head);

typedef struct {
    const char *path; /* ARCHIVE/member */
    int64_t size;
    uint64_t number; /* links to one file share it */
    bool is_wanted;  /* the others cannot be opened */
} rs_archive_member;

typedef struct {
    bool is_archive;
    const char *refusal;               /* unless NULL, why it has no members, and the remedy */
    RS_VEC(rs_archive_member) members; /* its files, and those of the archives inside it */
    rs_log log;                        /* of damage */
} rs_archive;

/* Any thread may call it. The result lasts as long as the process, and the same question gets it again
 * without any reading. `progress` may be NULL. */
const rs_archive *rs_archive_open(const char *path, rs_interest_fn *interest, rs_progress *progress);
/* Whether `interest` wants a file that can be opened. */
bool rs_is_wanted(const char *path, int64_t size, rs_interest_fn *interest);
