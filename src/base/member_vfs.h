/* member_vfs.h: lets SQLite read a database that is a member of an archive, as `immutable`. */
#pragma once

/* The name to give sqlite3_open_v2, with the member's path as the file's name. */
const char *rs_member_vfs(void);
