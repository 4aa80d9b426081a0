#include "base/database.h"

#include "base/database_file.h"
#include "base/memory.h"
#include "base/stream.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <sqlite3.h>
#include <sys/stat.h>

/* A gzipped database has to be held in memory, and SQLite allocates at most 2 GiB at once. */
enum { LARGEST_INFLATED = 2000 << 20, LONGEST_VALUE = 64 << 20, WRITE_VERSION = 18, READ_VERSION = 19 };

static const char cut_off[] = "the database is cut off";

static void configure(void)
{
    /* Counting memory takes a lock that every reading thread would contend for. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite3_config(SQLITE_CONFIG_MULTITHREAD);
    sqlite3_initialize();
}

static bool succeeded(rs_db *db, int code, const char *table)
{
    if (code != SQLITE_OK && !db->failed) {
        db->failed = !rs_fail(db->err, RS_ERR_INPUT, "%s",
                              db->handle ? sqlite3_errmsg(db->handle) : sqlite3_errstr(code));
        if (table)
            rs_error_prefix(db->err, "table %s", table);
    }
    return !db->failed;
}

static bool refuse(rs_db *db, const char *cause)
{
    db->failed = true;
    return rs_fail(db->err, RS_ERR_INPUT, "%s", cause);
}

/* NULL when all of it is in `*bytes`, which the caller frees in any case. */
static const char *inflate_all(rs_stream *stream, rs_str header, char **bytes, size_t *size)
{
    static const char too_large[] = "it is too large to read gzipped: gunzip it";
    int64_t stated = rs_db_stated_size(header);
    *size = header.len;
    for (size_t capacity = *size; *size == capacity;) {
        if (stated > LARGEST_INFLATED || capacity > LARGEST_INFLATED)
            return too_large;
        capacity = (size_t)rs_min(rs_max((int64_t)capacity * 2, stated), LARGEST_INFLATED) + 1;
        char *grown = sqlite3_realloc64(*bytes, capacity);
        if (!grown)
            return too_large;
        *bytes = memcpy(grown, header.at, header.len);
        *size += rs_stream_read_all(stream, grown + *size, capacity - *size);
    }
    return rs_stream_fault(stream)                         ? rs_stream_fault(stream)
           : (int64_t)*size < stated                       ? cut_off
           : rs_db_has_zeroed_row((rs_str){*bytes, *size}) ? sqlite3_errstr(SQLITE_CORRUPT)
                                                           : NULL;
}

static bool open_inflated(rs_db *db, rs_stream *stream, rs_str header)
{
    char *bytes = NULL;
    size_t size;
    const char *fault = inflate_all(stream, header, &bytes, &size);
    if (fault ||
        !succeeded(db, sqlite3_open_v2(":memory:", &db->handle, SQLITE_OPEN_READWRITE, NULL), NULL)) {
        sqlite3_free(bytes);
        return fault && refuse(db, fault);
    }
    if (size >= RS_DB_HEADER_SIZE)
        bytes[WRITE_VERSION] = bytes[READ_VERSION] = 1; /* a database in memory cannot be in WAL mode */
    return succeeded(db,
                     sqlite3_deserialize(db->handle, "main", (unsigned char *)bytes, (int64_t)size,
                                         (int64_t)size,
                                         SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_READONLY),
                     NULL);
}

static bool open_in_place(rs_db *db, const char *path, const rs_stream *stream, rs_str header)
{
    /* SQLite would make up zeros for the rest of a last page. */
    int64_t size = rs_stream_seekable_size(stream);
    if (size < rs_db_stated_size(header))
        return refuse(db, cut_off);
    /* As a URI, since a build of SQLite may take any path that begins with "file:" for one. */
    sqlite3_str *uri = sqlite3_str_new(NULL);
    sqlite3_str_appendall(uri, path[0] == '/' ? "file://" : "file:");
    for (const char *c = path; *c; c++) {
        if (strchr("%?#", *c))
            sqlite3_str_appendf(uri, "%%%02x", *c);
        else
            sqlite3_str_appendchar(uri, 1, *c);
    }
    sqlite3_str_appendall(uri, "?immutable=1");
    char *text = sqlite3_str_finish(uri);
    int code =
        text ? sqlite3_open_v2(text, &db->handle, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, rs_db_file_vfs())
             : SQLITE_NOMEM;
    sqlite3_free(text);
    return succeeded(db, code, NULL);
}

/* A journal that is done with is empty or begins with zeros. */
static bool is_in_use(const char *side_file)
{
    char first = 0;
    rs_error unused;
    rs_stream *stream = rs_stream_open(side_file, NULL, &unused);
    if (stream)
        rs_stream_read(stream, &first, 1);
    rs_stream_close(stream);
    return first != 0;
}

/* "immutable" is what keeps SQLite from making side files, but it also ignores those that are there. They lie
 * beside the file that a link leads to, and `gzip -r` compresses them too. */
static bool has_side_file(const char *path, const char *ending)
{
    char real[PATH_MAX];
    struct stat status;
    rs_str stem =
        rs_str_of(lstat(path, &status) == 0 && S_ISLNK(status.st_mode) && realpath(path, real) ? real : path);
    bool is_gzipped = rs_str_ends(stem, ".gz");
    rs_arena scratch = {0};
    const char *side =
        rs_arena_format(&scratch, "%.*s%s", (int)stem.len - (is_gzipped ? 3 : 0), stem.at, ending);
    bool has = is_in_use(side) || (is_gzipped && is_in_use(rs_arena_format(&scratch, "%s.gz", side)));
    rs_arena_free(&scratch);
    return has;
}

static bool is_settled(rs_db *db, const char *path)
{
    if (has_side_file(path, "-wal"))
        return refuse(db, "its -wal file holds changes that are not in it yet: close the program that has it "
                          "open, or run \"PRAGMA wal_checkpoint(TRUNCATE)\" on a copy");
    return !has_side_file(path, "-journal") ||
           refuse(db,
                  "its -journal file shows that a change is only half made: let the program that writes it "
                  "finish, or run \"PRAGMA quick_check\" on a copy of both files");
}

/* What SQLite's manual advises for files from elsewhere. A virtual table could run a view of the file's own.
 */
static bool distrust(rs_db *db)
{
    sqlite3_drop_modules(db->handle, NULL);
    sqlite3_limit(db->handle, SQLITE_LIMIT_LENGTH, LONGEST_VALUE);
    /* The query makes SQLite read the schema, so that a damaged file is not taken for one without tables. */
    return succeeded(db,
                     sqlite3_exec(db->handle,
                                  "PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON; "
                                  "SELECT 1 FROM sqlite_master LIMIT 0",
                                  NULL, NULL, NULL),
                     NULL);
}

bool rs_db_open(rs_db *db, const char *path, rs_error *err)
{
    static pthread_once_t configured = PTHREAD_ONCE_INIT;
    pthread_once(&configured, configure);
    *db = (rs_db){.err = err, .stream = rs_stream_open(path, NULL, err)};
    db->failed = !db->stream;
    if (db->failed || !is_settled(db, path))
        return false;
    char bytes[RS_DB_HEADER_SIZE];
    rs_str header = {bytes, rs_stream_read_all(db->stream, bytes, sizeof bytes)};
    if (!rs_str_starts(header, "SQLite format 3"))
        return refuse(db, rs_stream_fault(db->stream) ? rs_stream_fault(db->stream)
                          : header.len                ? sqlite3_errstr(SQLITE_NOTADB)
                                                      : "it is empty");
    return (rs_stream_is_compressed(db->stream) ? open_inflated(db, db->stream, header)
                                                : open_in_place(db, path, db->stream, header)) &&
           distrust(db);
}

bool rs_db_close(rs_db *db)
{
    /* Without a lock, the pages may be from before and after a change. That also explains any other fault. */
    if (db->stream && rs_stream_has_changed(db->stream))
        refuse(db, RS_STILL_WRITTEN);
    rs_stream_close(db->stream);
    sqlite3_close(db->handle);
    db->stream = NULL;
    db->handle = NULL;
    return !db->failed;
}

bool rs_db_has(rs_db *db, const char *table, const char *column)
{
    /* This denies views, so no query of the file's own is ever run. */
    return !db->failed && sqlite3_table_column_metadata(db->handle, "main", table, column, NULL, NULL, NULL,
                                                        NULL, NULL) == SQLITE_OK;
}

rs_str rs_db_table_names(rs_db *db, rs_arena *arena)
{
    const char *names = "";
    rs_query query = rs_db_select(db, "sqlite_master", "'|' || group_concat(name, '|') || '|'", NULL);
    while (rs_query_next(&query))
        names = rs_arena_copy(arena, rs_query_text(&query, 0));
    return rs_str_of(names);
}

rs_query rs_db_select(rs_db *db, const char *table, const char *columns, const char *condition)
{
    rs_query query = {db, table, NULL};
    if (!rs_db_has(db, table, NULL))
        return query;
    rs_arena scratch = {0};
    sqlite3_str *sql = sqlite3_str_new(db->handle);
    sqlite3_str_appendall(sql, "SELECT ");
    for (rs_str rest = rs_str_of(columns), column; rs_str_split(&rest, ',', &column);) {
        column = rs_str_trim(column);
        bool optional = rs_str_starts(column, "?");
        const char *name = rs_arena_copy(&scratch, rs_str_after(column, optional));
        sqlite3_str_appendf(sql, "%s%s", optional && !rs_db_has(db, table, name) ? "NULL" : name,
                            rest.len ? ", " : "");
    }
    sqlite3_str_appendf(sql, " FROM %s WHERE %s", table, condition ? condition : "1");
    char *text = sqlite3_str_finish(sql);
    succeeded(db, text ? sqlite3_prepare_v2(db->handle, text, -1, &query.statement, NULL) : SQLITE_NOMEM,
              table);
    sqlite3_free(text);
    rs_arena_free(&scratch);
    return query;
}

static bool step(rs_query *query)
{
    if (!query->statement || query->db->failed)
        return false;
    int code = sqlite3_step(query->statement);
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        succeeded(query->db, code, query->table);
    return code == SQLITE_ROW;
}

bool rs_query_next(rs_query *query)
{
    if (step(query))
        return true;
    rs_query_close(query);
    return false;
}

bool rs_query_find(rs_query *query, int64_t parameter)
{
    if (!query->statement)
        return false;
    sqlite3_reset(query->statement);
    sqlite3_bind_int64(query->statement, 1, parameter);
    return step(query);
}

void rs_query_close(rs_query *query)
{
    sqlite3_finalize(query->statement);
    query->statement = NULL;
}

void rs_query_reject(rs_query *query, const char *problem)
{
    if (!query->db->failed)
        query->db->failed = !rs_fail(query->db->err, RS_ERR_INPUT, "table %s: %s", query->table, problem);
}

int64_t rs_query_number(rs_query *query, int column, int scale)
{
    int64_t unit = 1, value = RS_UNKNOWN;
    for (int i = 0; i < scale; i++)
        unit *= 10;
    /* An unprotected value, which is safe on a connection without a mutex, and saves a second look-up. */
    sqlite3_value *cell = sqlite3_column_value(query->statement, column);
    int type = sqlite3_value_type(cell);
    if (type == SQLITE_INTEGER) {
        value = rs_multiply(sqlite3_value_int64(cell), unit);
    } else if (type == SQLITE_FLOAT) {
        /* The parts are scaled apart: an epoch time times 1000 would lose digits as a double. */
        double whole, fraction = modf(sqlite3_value_double(cell), &whole);
        if (fabs(whole) <= (double)RS_DECIMAL_MAX)
            value = rs_add(rs_multiply((int64_t)whole, unit), llround(fraction * (double)unit));
    } else if (type == SQLITE_TEXT) {
        rs_decimal_parse(rs_query_text(query, column), scale, &value);
    }
    return value >= -RS_DECIMAL_MAX && value <= RS_DECIMAL_MAX ? value : RS_UNKNOWN;
}

rs_str rs_query_text(rs_query *query, int column)
{
    const char *text = (const char *)sqlite3_column_text(query->statement, column);
    return text ? (rs_str){text, (size_t)sqlite3_column_bytes(query->statement, column)} : RS_STR("");
}
