#include "base/database_file.h"

#include "base/file_part.h"
#include "base/memory.h"

#include <limits.h>
#include <pthread.h>
#include <sqlite3.h>
#include <string.h>

typedef struct {
    sqlite3_file base;
    rs_file_part part;
    size_t page_size;
} open_database;

static sqlite3_vfs *usual, own;

static uint32_t number_at(rs_str bytes, size_t offset, size_t width)
{
    uint32_t number = 0;
    for (size_t i = offset; i < offset + width && i < bytes.len; i++)
        number = number << 8 | (unsigned char)bytes.at[i];
    return number;
}

/* 0 without a header. */
static size_t page_size_in(rs_str header)
{
    enum { PAGE_SIZE_AT = 16, LEAST = 512, GREATEST = 65536 };
    uint32_t size = number_at(header, PAGE_SIZE_AT, 2);
    return !rs_str_starts(header, "SQLite format 3") ? 0 : size == 1 ? GREATEST : size >= LEAST ? size : 0;
}

int64_t rs_db_stated_size(rs_str header)
{
    enum { CHANGE_COUNT_AT = 24, PAGE_COUNT_AT = 28, VALID_FOR_AT = 92 };
    bool is_valid = number_at(header, CHANGE_COUNT_AT, 4) == number_at(header, VALID_FOR_AT, 4);
    return is_valid ? (int64_t)page_size_in(header) * number_at(header, PAGE_COUNT_AT, 4) : 0;
}

/* A row starts with its length, which is never 0. */
static bool is_zeroed_leaf(rs_str page)
{
    enum { TABLE_LEAF = 13, ROW_COUNT_AT = 3, OFFSETS_AT = 8 };
    size_t count = page.at[0] == TABLE_LEAF ? number_at(page, ROW_COUNT_AT, 2) : 0;
    for (size_t row = 0; row < count; row++) {
        size_t offset = number_at(page, OFFSETS_AT + 2 * row, 2);
        if (!offset || !number_at(page, offset, 1))
            return true;
    }
    return false;
}

bool rs_db_has_zeroed_row(rs_str pages)
{
    size_t size = page_size_in(pages);
    for (size_t start = size; size && start + size <= pages.len; start += size)
        if (is_zeroed_leaf((rs_str){pages.at + start, size}))
            return true;
    return false;
}

static int close_file(sqlite3_file *file)
{
    rs_file_part_close(&((open_database *)file)->part);
    return SQLITE_OK;
}

static int read_file(sqlite3_file *file, void *buffer, int wanted, sqlite3_int64 offset)
{
    open_database *db = (open_database *)file;
    ssize_t count = rs_file_part_read(&db->part, offset, buffer, (size_t)wanted);
    if (count < 0)
        return SQLITE_IOERR_READ;
    rs_str bytes = {buffer, (size_t)count};
    if (!offset)
        db->page_size = page_size_in(bytes);
    else if (count && bytes.len == db->page_size && is_zeroed_leaf(bytes))
        return SQLITE_CORRUPT;
    memset((char *)buffer + count, 0, (size_t)(wanted - count));
    return count == wanted ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int tell_size(sqlite3_file *file, sqlite3_int64 *size)
{
    *size = ((open_database *)file)->part.size;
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
    *(open_database *)file = (open_database){0};
    file->pMethods = rs_file_part_open(path, &((open_database *)file)->part, &unused) ? &methods : NULL;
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
    own.zName = "ringside";
    own.szOsFile = (int)rs_max(usual->szOsFile, sizeof(open_database));
    own.mxPathname = PATH_MAX; /* from 512 */
    own.xOpen = open_file;
    own.xFullPathname = keep_path;
    sqlite3_vfs_register(&own, 0);
}

const char *rs_db_file_vfs(void)
{
    static pthread_once_t installed = PTHREAD_ONCE_INIT;
    pthread_once(&installed, install);
    return own.zName;
}
