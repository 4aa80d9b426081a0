/* output_check.h: keeps an export from replacing anything but an earlier one. */
#pragma once
#include "base/error.h"

#include <stddef.h>

/* Whether `path` is a file with `mark` at `offset`, all within its first 128 bytes. A byte-order mark is not
 * counted. */
bool rs_has_mark(const char *path, size_t offset, const char *mark);
/* Fails when the file is there, and is neither empty nor has the mark. */
bool rs_check_replaceable(const char *path, size_t offset, const char *mark, rs_error *err);
