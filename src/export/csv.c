#include "export/csv.h"

#include "base/csv_write.h"
#include "base/new_file.h"
#include "base/unfinished.h"
#include "export/output_check.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    rs_new_file file;
    rs_csv_writer out;
} sheet;

typedef struct {
    const char *path;
    RS_VEC(sheet *) sheets;
    bool failed;
    rs_error *err;
    rs_arena arena;
} folder;

static const char *path_of_table(rs_arena *arena, const char *folder_path, const char *table)
{
    return rs_arena_format(arena, "%s/%s.csv", folder_path, table);
}

/* Drafts are all that a killed export leaves. */
static bool is_empty_folder(const char *path)
{
    DIR *listing = opendir(path);
    if (!listing)
        return false;
    bool is_empty = true;
    for (const struct dirent *entry; is_empty && (entry = readdir(listing));) {
        rs_str name = rs_str_of(entry->d_name);
        is_empty = rs_str_is(name, ".") || rs_str_is(name, "..") || rs_str_ends(name, ".draft");
    }
    closedir(listing);
    return is_empty;
}

bool rs_check_csv_folder(const char *path, rs_error *err)
{
    struct stat status;
    rs_arena scratch = {0};
    bool ok = stat(path, &status) != 0 || is_empty_folder(path) ||
              rs_has_mark(path_of_table(&scratch, path, RS_MARK_TABLE), 0, "\"" RS_MARK_COLUMN "\"");
    rs_arena_free(&scratch);
    return ok || rs_fail(err, RS_ERR_USAGE,
                         "%s is there already and is not an earlier export, so it is not replaced; name a "
                         "new folder",
                         path);
}

static void put_names(rs_csv_writer *out, const rs_json_table *table)
{
    for (const rs_json_column *column = table->columns; column->name; column++)
        rs_csv_put_text(out, column->name);
    rs_csv_end_row(out);
}

/* NULL after a fault. */
static void *open_sheet(void *context, const rs_json_table *table)
{
    folder *f = context;
    sheet *opened = rs_arena_alloc(&f->arena, 1, sizeof *opened);
    f->failed =
        f->failed || !rs_new_file_open(&opened->file, path_of_table(&f->arena, f->path, table->name), f->err);
    if (f->failed)
        return NULL;
    RS_PUSH(f->sheets, opened);
    opened->out = rs_csv_begin(opened->file.stream);
    put_names(&opened->out, table);
    return &opened->out;
}

static void put_row(void *opened, const rs_json_table *table, const rs_json_cell *cells)
{
    rs_csv_writer *out = opened;
    if (!out)
        return;
    for (size_t i = 0; table->columns[i].name; i++) {
        if (cells[i].text)
            rs_csv_put_text(out, cells[i].text);
        else
            rs_csv_put_decimal(out, cells[i].number, rs_json_column_scale(&table->columns[i]));
    }
    rs_csv_end_row(out);
}

static bool commit_all(folder *f, bool ok)
{
    for (size_t i = 0; ok && i < f->sheets.count; i++)
        ok = rs_new_file_flush(&f->sheets.at[i]->file, f->err);
    for (size_t i = 0; i < f->sheets.count; i++) {
        if (ok)
            ok = rs_new_file_commit(&f->sheets.at[i]->file, f->err);
        else
            rs_new_file_discard(&f->sheets.at[i]->file);
    }
    return ok;
}

bool rs_export_csv(const rs_table_source *source, const char *path, rs_table_counts *counts, rs_error *err)
{
    if (!rs_check_csv_folder(path, err))
        return false;
    if (!rs_unfinished_mkdir(path, S_IRWXU | S_IRWXG | S_IRWXO) && errno != EEXIST)
        return rs_fail(err, RS_ERR_INPUT, "cannot make the folder %s: %s", path, strerror(errno));
    folder f = {.path = path, .err = err};
    rs_table_sink sink = {&f, open_sheet, put_row, path_of_table(&f.arena, path, RS_MARK_TABLE)};
    bool ok = rs_export_tables(source, &sink, counts, err);
    rs_defer_interrupts(); /* the tables of two exports must not be mixed */
    ok = commit_all(&f, ok && !f.failed);
    /* Those of an earlier export would pass for this one's. */
    for (const rs_json_table *table = rs_operator_tables; ok && !source->with_operators && table->name;
         table++)
        unlink(path_of_table(&f.arena, path, table->name));
    rs_allow_interrupts();
    RS_FREE(f.sheets);
    rs_arena_free(&f.arena);
    return ok;
}
