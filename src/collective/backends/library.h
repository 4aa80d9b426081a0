/* library.h: vendors' libraries, found and called at run time so that the build needs none of them. */
#pragma once
#include "base/error.h"

#include <stddef.h>

typedef struct {
    void *handle; /* never closed: these libraries leave threads and exit handlers behind */
    char path[512];
} rs_library;

/* `root`/`folder`, or nowhere when `root` is NULL or empty. A NULL `folder` is the loader's own path. */
typedef struct {
    const char *root, *folder;
} rs_library_place;

/* Opens the first of `names`, which ends in NULL, in the first place that has one. An open one stays. */
bool rs_library_open(rs_library *library, const char *const *names, const rs_library_place *places,
                     size_t place_count, rs_error *err);

typedef struct {
    const char *name;
    void *pointer; /* the address of a pointer to the function */
} rs_symbol;

/* `symbols` ends in one without a name. */
bool rs_library_bind(const rs_library *library, const rs_symbol *symbols, rs_error *err);

/* What the lists of the *_api.h headers become. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration cannot take them
#define RS_AS_POINTER(result, name, parameters) result(*name) parameters;
#define RS_AS_CONSTANT(name, value) name = (value),

/* Records that the call whose source is `call` gave `code`. `detail`, the library's own text, may be NULL. */
void rs_library_blame(const char *call, int code, const char *meaning, const char *detail, rs_error *err);

/* Closing goes on after a failure, and reports the first. Each step writes its error to `latest`. */
typedef struct {
    rs_error *first;
    rs_error latest;
    bool has_failed;
} rs_closing;

void rs_closing_note(rs_closing *closing, bool ok);
