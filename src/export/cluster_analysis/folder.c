#include "export/cluster_analysis/folder.h"

#include "base/new_file.h"
#include "base/unfinished.h"
#include "export/cluster_analysis/files.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER_NAME "cluster_analysis_output"

enum { MARK, STEPS, GROUPS, OPERATIONS, MATRIX, DATABASE, FILE_COUNT };

/* The other files cannot be told from the vendor's, which may be all that is left of a profile. */
static void write_mark(const rs_vendor_tables *tables, FILE *file)
{
    (void)tables;
    fputs("`ringside export` wrote this folder, and may replace its files.\n", file);
}

static const struct {
    const char *name;
    void (*write)(const rs_vendor_tables *tables, FILE *file);
} files[FILE_COUNT] = {
    [MARK] = {".ringside-export", write_mark},
    [STEPS] = {"cluster_step_trace_time.csv", rs_write_vendor_steps},
    [GROUPS] = {"communication_group.json", rs_write_vendor_groups},
    [OPERATIONS] = {"cluster_communication.json", rs_write_vendor_operations},
    [MATRIX] = {"cluster_communication_matrix.json", rs_write_vendor_matrix},
    [DATABASE] = {"cluster_analysis.db", NULL},
};

static const char *folder_in(rs_arena *arena, const char *path)
{
    rs_str given = rs_str_of(path);
    while (given.len && given.at[given.len - 1] == '/')
        given.len--;
    return rs_arena_format(arena, "%.*s%s", (int)given.len, given.at,
                           rs_str_is(rs_path_name(given), FOLDER_NAME) ? "" : "/" FOLDER_NAME);
}

static const char *path_of(rs_arena *arena, const char *folder, size_t file)
{
    return rs_arena_format(arena, "%s/%s", folder, files[file].name);
}

static bool check_folder(rs_arena *arena, const char *folder, rs_error *err)
{
    struct stat status;
    if (stat(folder, &status) == 0 ? !S_ISDIR(status.st_mode) : errno == ENOTDIR)
        return rs_fail(err, RS_ERR_USAGE, "a file is in the way of the folder %s; name another folder",
                       folder);
    if (lstat(path_of(arena, folder, MARK), &status) == 0)
        return true;
    for (size_t i = STEPS; i < FILE_COUNT; i++)
        if (lstat(path_of(arena, folder, i), &status) == 0)
            return rs_fail(err, RS_ERR_USAGE,
                           "%s is there already and is not an earlier export, so it is not replaced; name "
                           "another folder",
                           path_of(arena, folder, i));
    return true;
}

bool rs_check_cluster_analysis_path(const char *path, rs_error *err)
{
    rs_arena scratch = {0};
    bool ok = check_folder(&scratch, folder_in(&scratch, path), err);
    rs_arena_free(&scratch);
    return ok;
}

static bool is_wanted(const rs_vendor_tables *tables, rs_vendor_form form, size_t file)
{
    if (file == MARK || file == DATABASE)
        return file == MARK || form != RS_TEXT_FORM;
    return form != RS_DB_FORM && (file == STEPS        ? tables->steps.rows.count > 0
                                  : file == OPERATIONS ? tables->communication.op_count > 0
                                  : file == MATRIX     ? tables->communication.link_count > 0
                                                       : true);
}

static bool write_draft(const rs_vendor_tables *tables, size_t file, rs_new_file *draft, rs_error *err)
{
    if (file == DATABASE)
        return rs_write_vendor_database(tables, draft->draft_path, err);
    files[file].write(tables, draft->stream);
    return rs_new_file_flush(draft, err);
}

static bool write_files(const rs_vendor_tables *tables, rs_vendor_form form, rs_cluster_analysis *written,
                        rs_error *err)
{
    rs_arena *arena = tables->question->arena;
    rs_new_file *drafts = rs_arena_alloc(arena, FILE_COUNT, sizeof *drafts);
    const char **names = rs_arena_alloc(arena, FILE_COUNT, sizeof *names);
    written->files = names;
    bool ok = rs_make_folders_above(path_of(arena, written->folder, MARK), 0777, err);
    for (size_t i = 0; ok && i < FILE_COUNT; i++)
        if (is_wanted(tables, form, i))
            ok = rs_new_file_open(&drafts[i], path_of(arena, written->folder, i), err) &&
                 write_draft(tables, i, &drafts[i], err);
    rs_defer_interrupts(); /* the files of two exports must not be mixed */
    for (size_t i = 0; i < FILE_COUNT; i++) {
        const char *path = path_of(arena, written->folder, i);
        if (drafts[i].stream && !ok)
            rs_new_file_discard(&drafts[i]);
        else if (drafts[i].stream)
            ok = rs_new_file_commit(&drafts[i], err);
        else if (ok && unlink(path) != 0 && errno != ENOENT)
            ok = rs_fail(err, RS_ERR_INPUT, "cannot remove the earlier %s: %s", path, strerror(errno));
        if (drafts[i].stream && i != MARK)
            *names++ = files[i].name;
    }
    rs_allow_interrupts();
    /* Insight would take an empty folder for a finished analysis. */
    if (!ok)
        rmdir(written->folder);
    return ok;
}

static bool has_named_ops(const rs_rank *rank)
{
    RS_EACH (const rs_transit, transit, rank->transits)
        if (transit->name.stem)
            return true;
    return false;
}

/* Returns how many ranks are exported. */
static size_t note_ranks_without_ops(const rs_question *question)
{
    rs_ranks lacking = {0};
    size_t count = 0;
    RS_EACH (const rs_rank, rank, question->cluster->ranks) {
        if (!rs_selects_rank(&question->selection, rank->id))
            continue;
        count++;
        if (!has_named_ops(rank))
            RS_PUSH(lacking, rank->id);
    }
    rs_rank_list list = rs_rank_list_of(question->arena, &lacking);
    if (lacking.count)
        rs_note(question->log, "no_vendor_times", NULL,
                "no operations are exported for rank%s %s: they come from communication.json or analysis.db, "
                "which Ascend's profiler writes at Level1 and above",
                rs_plural(lacking.count), rs_rank_list_text(question->arena, &list, 60));
    RS_FREE(lacking);
    return count;
}

static void note_lost_links(const rs_vendor_tables *tables, rs_vendor_form form)
{
    const rs_vendor_groups *view = &tables->communication;
    if (view->lost_count || (view->outward_count && form != RS_DB_FORM))
        rs_note(tables->question->log, "links_left_out", NULL,
                "like msprof-analyze's, the matrix%s leaves out links to ranks that are not exported; "
                "`ringside comm --matrix` shows them",
                view->lost_count ? "" : " of the TEXT form");
}

bool rs_export_cluster_analysis(const rs_question *question, const char *path, rs_vendor_form form,
                                rs_cluster_analysis *written, rs_error *err)
{
    const char *folder = folder_in(question->arena, path);
    if (!check_folder(question->arena, folder, err))
        return false;
    rs_vendor_tables tables = {.question = question};
    rs_view_vendor_steps(question, &tables.steps);
    rs_view_vendor_groups(question, &tables.communication);
    note_lost_links(&tables, form);
    *written = (rs_cluster_analysis){folder, NULL, note_ranks_without_ops(question),
                                     tables.communication.groups.count, tables.communication.op_count};
    bool ok = tables.steps.rows.count || tables.communication.groups.count
                  ? write_files(&tables, form, written, err)
                  : rs_fail(err, RS_ERR_INPUT,
                            "these ranks have neither step figures nor operations to export: give their step "
                            "tables, kernel tables, traces or databases");
    rs_vendor_steps_free(&tables.steps);
    rs_vendor_groups_free(&tables.communication);
    return ok;
}
