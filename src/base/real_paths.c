#include "base/real_paths.h"

#include "base/file_part.h"
#include "base/sort.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static int by_bytes(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool resolve(const char *path, char resolved[PATH_MAX])
{
    struct stat status;
    size_t length = rs_stat_outer(path, &status);
    char outer[PATH_MAX];
    snprintf(outer, sizeof outer, "%.*s", (int)length, path);
    if (!length || !realpath(outer, resolved))
        return false;
    rs_str inner = rs_str_of(path + length);
    while (rs_str_ends(inner, "/"))
        inner.len--;
    size_t used = strlen(resolved);
    snprintf(resolved + used, PATH_MAX - used, "%.*s", (int)inner.len, inner.at);
    return true;
}

bool rs_real_paths_of(const char *const *paths, size_t count, rs_arena *arena, rs_real_paths *real,
                      rs_error *err)
{
    *real = (rs_real_paths){.at = rs_arena_alloc(arena, count, sizeof *real->at)};
    for (size_t i = 0; i < count; i++) {
        char resolved[PATH_MAX];
        if (!resolve(paths[i], resolved))
            return rs_fail(err, RS_ERR_INPUT, "%s: %s", paths[i], strerror(errno));
        real->at[i] = rs_arena_copy(arena, rs_str_of(resolved));
    }
    rs_sort(real->at, count, sizeof *real->at, by_bytes, NULL);
    for (size_t i = 0; i < count; i++)
        if (!real->count || strcmp(real->at[i], real->at[real->count - 1]) != 0)
            real->at[real->count++] = real->at[i];
    return true;
}

bool rs_real_paths_hold(const rs_real_paths *real, const char *path)
{
    char resolved[PATH_MAX];
    if (!resolve(path, resolved))
        return false;
    for (const char *place = resolved;;) {
        size_t up_to = rs_count_before(real->at, real->count, sizeof *real->at, &place, by_bytes);
        if (up_to && strcmp(real->at[up_to - 1], place) == 0)
            return true;
        char *slash = strrchr(resolved, '/');
        if (!slash || !resolved[1])
            return false;
        slash[slash == resolved] = '\0';
    }
}
