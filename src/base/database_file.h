/* database_file.h: the bytes of an SQLite file, which may be a member of an archive, and the damage to them
 * that SQLite itself would overlook. */
#pragma once
#include "base/str.h"

#include <stdint.h>

enum { RS_DB_HEADER_SIZE = 100 };

/* The VFS for sqlite3_open_v2, with a plain path. It takes no lock, makes no side file and ignores those that
 * are there. */
const char *rs_db_file_vfs(void);
/* The size that a file with this header has; 0 when it does not say. */
int64_t rs_db_stated_size(rs_str header);
/* Whether a row in these whole pages has been overwritten with zeros. SQLite would read it as NULLs. */
bool rs_db_has_zeroed_row(rs_str pages);
