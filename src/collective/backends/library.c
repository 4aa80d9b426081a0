#include "collective/backends/library.h"

#include "base/str.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

typedef enum { OPENED, ABSENT, BROKEN } outcome;

static outcome open_in(rs_library *library, rs_library_place place, const char *name, rs_error *err)
{
    if (place.folder && (!place.root || !*place.root))
        return ABSENT;
    char path[4096];
    if (place.folder)
        snprintf(path, sizeof path, "%s/%s/%s", place.root, place.folder, name);
    else
        snprintf(path, sizeof path, "%s", name);

    library->handle = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    if (library->handle) {
        struct link_map *map = NULL;
        bool is_mapped = dlinfo(library->handle, RTLD_DI_LINKMAP, &map) == 0;
        snprintf(library->path, sizeof library->path, "%.511s", is_mapped ? map->l_name : path);
        return OPENED;
    }
    /* The loader begins its message with the file at fault, which may be a dependency. */
    const char *cause = dlerror();
    if (place.folder ? access(path, F_OK) != 0 : rs_str_starts(rs_str_of(cause), name))
        return ABSENT;
    rs_error_set(err, RS_ERR_INPUT, "cannot load %s: %s", path, cause);
    return BROKEN;
}

bool rs_library_open(rs_library *library, const char *const *names, const rs_library_place *places,
                     size_t place_count, rs_error *err)
{
    if (library->handle)
        return true;
    for (size_t i = 0; i < place_count; i++)
        for (const char *const *name = names; *name; name++) {
            /* Looking further after a broken one could mix two installations. */
            outcome result = open_in(library, places[i], *name, err);
            if (result != ABSENT)
                return result == OPENED;
        }
    return rs_fail(err, RS_ERR_INPUT, "cannot find %s", names[0]);
}

bool rs_library_bind(const rs_library *library, const rs_symbol *symbols, rs_error *err)
{
    for (const rs_symbol *symbol = symbols; symbol->name; symbol++) {
        void *address = dlsym(library->handle, symbol->name);
        if (!address)
            return rs_fail(err, RS_ERR_INPUT, "%s is too old to have %s", library->path, symbol->name);
        memcpy(symbol->pointer, &address, sizeof address);
    }
    return true;
}

/* Makes one line without a '|', which scripts would take for a row of the table. */
static void flatten(const char *text, char *line, size_t size)
{
    size_t used = 0;
    for (; *text && used + 1 < size; text++)
        if ((unsigned char)*text > ' ' && *text != '|')
            line[used++] = *text;
        else if (used && line[used - 1] != ' ')
            line[used++] = ' ';
    line[used && line[used - 1] == ' ' ? used - 1 : used] = '\0';
}

void rs_library_blame(const char *call, int code, const char *meaning, const char *detail, rs_error *err)
{
    char line[1024];
    flatten(detail ? detail : "", line, sizeof line);
    rs_error_set(err, RS_ERR_INPUT, "%.*s failed, retcode: %d (%s)%s%s", (int)strcspn(call, "("), call, code,
                 meaning, *line ? ": " : "", line);
}

void rs_closing_note(rs_closing *closing, bool ok)
{
    if (!ok && !closing->has_failed) {
        *closing->first = closing->latest;
        closing->has_failed = true;
    }
}
