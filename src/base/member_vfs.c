#include "base/member_vfs.h"

#include "base/file_part.h"
#include "base/memory.h"

#include <pthread.h>
#include <sqlite3.h>
#include <string.h>

typedef struct {
    sqlite3_file base;
    rs_file_part part;
} member_file;

static sqlite3_vfs *usual, own;

static int close_file(sqlite3_file *file)
{
    rs_file_part_close(&((member_file *)file)->part);
    return SQLITE_OK;
}

static int read_file(sqlite3_file *file, void *buffer, int wanted, sqlite3_int64 offset)
{
    ssize_t count = rs_file_part_read(&((member_file *)file)->part, offset, buffer, (size_t)wanted);
    if (count < 0)
        return SQLITE_IOERR_READ;
    memset((char *)buffer + count, 0, (size_t)(wanted - count));
    return count == wanted ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int tell_size(sqlite3_file *file, sqlite3_int64 *size)
{
    *size = ((member_file *)file)->part.size;
    return SQLITE_OK;
}

static int change_lock(sqlite3_file *file, int level)
{
    (void)file;
    (void)level;
    return SQLITE_OK;
}

static int control(sqlite3_file *file, int operation, void *argument)
{
    (void)file;
    (void)operation;
    (void)argument;
    return SQLITE_NOTFOUND;
}

static int tell_traits(sqlite3_file *file)
{
    (void)file;
    return SQLITE_IOCAP_IMMUTABLE;
}

static int open_file(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags, int *granted)
{
    /* SQLite calls no others on a file that is read-only and immutable. */
    static const sqlite3_io_methods methods = {.iVersion = 1,
                                               .xClose = close_file,
                                               .xRead = read_file,
                                               .xFileSize = tell_size,
                                               .xLock = change_lock,
                                               .xUnlock = change_lock,
                                               .xFileControl = control,
                                               .xDeviceCharacteristics = tell_traits};
    (void)vfs;
    if (!(flags & SQLITE_OPEN_MAIN_DB)) /* a large sort spills into a file */
        return usual->xOpen(usual, path, file, flags, granted);
    rs_error unused;
    file->pMethods = rs_file_part_open(path, &((member_file *)file)->part, &unused) ? &methods : NULL;
    if (granted)
        *granted = SQLITE_OPEN_READONLY;
    return file->pMethods ? SQLITE_OK : SQLITE_CANTOPEN;
}

static int keep_path(sqlite3_vfs *vfs, const char *path, int room, char *full)
{
    (void)vfs;
    sqlite3_snprintf(room, full, "%s", path);
    return strlen(path) < (size_t)room ? SQLITE_OK : SQLITE_CANTOPEN;
}

static void install(void)
{
    usual = sqlite3_vfs_find(NULL);
    own = *usual;
    own.zName = "ringside-member";
    own.szOsFile = (int)rs_max(usual->szOsFile, sizeof(member_file));
    own.xOpen = open_file;
    own.xFullPathname = keep_path;
    sqlite3_vfs_register(&own, 0);
}

const char *rs_member_vfs(void)
{
    static pthread_once_t installed = PTHREAD_ONCE_INIT;
    pthread_once(&installed, install);
    return own.zName;
}
