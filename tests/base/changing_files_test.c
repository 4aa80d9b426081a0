/* Files that another program writes while they are read. A command cannot be stopped at such a point. */
#include "base/database.h"
#include "base/stream.h"
#include "support/unit.h"

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int make_file(void **path)
{
    static char name[32];
    snprintf(name, sizeof name, "/tmp/ringside-test-XXXXXX");
    *path = name;
    return close(mkstemp(name));
}

static int remove_file(void **path)
{
    return unlink(*path);
}

static void append(const char *path, const char *text)
{
    FILE *file = fopen(path, "a");
    fputs(text, file);
    fclose(file);
}

static void a_growing_file_is_not_taken_for_whole(void **path)
{
    append(*path, "a whole line\n");
    for (int grows = 0; grows < 2; grows++) {
        rs_error err;
        char bytes[64];
        rs_stream *stream = rs_stream_open(*path, NULL, &err);
        if (grows)
            append(*path, "and another\n");
        rs_stream_read_all(stream, bytes, sizeof bytes);
        const char *fault = rs_stream_fault(stream);
        assert_string_equal(fault ? fault : "", grows ? RS_STILL_WRITTEN : "");
        rs_stream_close(stream);
    }
}

static void run_sql(const char *path, const char *text)
{
    sqlite3 *writer;
    sqlite3_open(path, &writer);
    assert_int_equal(sqlite3_exec(writer, text, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(writer);
}

static void a_database_that_is_written_meanwhile_is_refused(void **path)
{
    run_sql(*path, "CREATE TABLE early (a)");
    rs_error err;
    rs_db db;
    assert_true(rs_db_open(&db, *path, &err) && rs_db_close(&db));
    assert_true(rs_db_open(&db, *path, &err));
    run_sql(*path, "CREATE TABLE late (a)");
    assert_false(rs_db_close(&db));
    assert_string_equal(err.message, RS_STILL_WRITTEN);
}

int test_changing_files(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_growing_file_is_not_taken_for_whole, make_file, remove_file),
        cmocka_unit_test_setup_teardown(a_database_that_is_written_meanwhile_is_refused, make_file,
                                        remove_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
