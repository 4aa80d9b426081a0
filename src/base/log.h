/* log.h: the warnings and notes of a run, kept until a front end shows them.
 * Each job fills its own log; joining them in job order makes the result independent of the threads. */
#pragma once
#include "base/arena.h"
#include "base/memory.h"

typedef struct {
    const char *kind; /* of a note; NULL for a warning */
    const char *path; /* NULL when no one file is concerned */
    const char *message;
} rs_log_entry;

/* Zero-initialised it is empty. */
typedef struct {
    RS_VEC(rs_log_entry) warnings, notes;
    rs_arena arena;
} rs_log;

/* A warning says that input is damaged, missing or ambiguous. */
void rs_warn(rs_log *log, const char *path, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* A note says how sound input was interpreted. */
void rs_note(rs_log *log, const char *kind, const char *path, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* Moves the entries of `from` to the end of `log`. */
void rs_log_adopt(rs_log *log, rs_log *from);
/* The same, leaving `from` as it is. It must outlive `log`, which shares its strings. */
void rs_log_include(rs_log *log, const rs_log *from);
/* The same, with copies of the strings. */
void rs_log_copy(rs_log *log, const rs_log *from);
void rs_log_free(rs_log *log);

/* The ending of an English plural. */
static inline const char *rs_plural(size_t count)
{
    return count == 1 ? "" : "s";
}
