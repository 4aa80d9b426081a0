/* real_paths.h: a set of places, the same however they were spelled or linked to.
 * A place may go on inside a file, as in an archive. */
#pragma once
#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char **at; /* absolute, without links, sorted and distinct */
    size_t count;
    bool shuts_archives; /* as bounds: archives among them are not looked into */
} rs_real_paths;

/* Fails when a path does not exist. The result lasts as long as the arena. */
bool rs_real_paths_of(const char *const *paths, size_t count, rs_arena *arena, rs_real_paths *real,
                      rs_error *err);
/* Whether `path`, with its links followed, is one of them or lies below one. */
bool rs_real_paths_hold(const rs_real_paths *real, const char *path);
