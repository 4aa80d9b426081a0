#include "read/experts/rank_files.h"

#include "base/parallel.h"
#include "base/sort.h"

typedef struct {
    rs_rank_totals own; /* first, to sort by its rank */
    const char *backup;
    int32_t layers;
    int64_t most_blocks;
    bool is_due, is_read;
    rs_log log;
} job;

typedef RS_VEC(job) jobs;

/* The config counts a layer of multi-token prediction, which a stage may not run. Blocks of the wrong height
 * show as counts that fall. */
static void try_shorter_blocks(job *j)
{
    rs_block_totals *counts = &j->own.counts, shorter;
    rs_error ignored;
    if (j->layers <= 2 || (!counts->restarts && !counts->falls_in_cut))
        return;
    if (rs_read_blocks(j->own.path, j->layers - 1, j->most_blocks, &shorter, &ignored) &&
        shorter.restarts + shorter.falls_in_cut < counts->restarts + counts->falls_in_cut) {
        rs_note(&j->log, "shorter_blocks", j->own.path,
                "its counts rise in blocks of %d rows, not %d, as without a layer of multi-token prediction",
                j->layers - 1, j->layers);
        free(counts->totals);
        *counts = shorter;
        j->layers--;
    } else {
        free(shorter.totals);
    }
}

static bool read_from(job *j, const char *path, rs_error *err)
{
    free(j->own.counts.totals);
    return rs_read_blocks(path, j->layers, j->most_blocks, &j->own.counts, err);
}

static void read_job(void *context, size_t index)
{
    job *j = (job *)context + index;
    rs_error err, ignored;
    if (!j->is_due)
        return;
    j->is_due = false;
    j->is_read = read_from(j, j->own.path, &err);
    if (!j->is_read && j->backup && read_from(j, j->backup, &ignored)) {
        rs_warn(&j->log, j->own.path, "%s; its duplicate %s is read instead", err.message, j->backup);
        j->own.path = j->backup;
        j->is_read = true;
    }
    if (!j->is_read)
        rs_warn(&j->log, j->own.path, "%s; rank %d is left out. Copy the file again", err.message,
                (int)j->own.rank);
    else if (j->most_blocks == INT64_MAX)
        try_shorter_blocks(j);
}

static bool is_in_same_folder(const char *a, const char *b)
{
    rs_str folder = rs_path_parent(rs_str_of(a)), other = rs_path_parent(rs_str_of(b));
    return folder.len == other.len && memcmp(folder.at, other.at, folder.len) == 0;
}

/* Returns the number of runs. */
static size_t number_runs(jobs *all, rs_log *log)
{
    size_t runs = 1;
    RS_SORT_BY_KEY(*all);
    for (job *j = all->at + 1; j < all->at + all->count; j++) {
        if (j->own.rank != j[-1].own.rank)
            continue;
        j->is_due = !is_in_same_folder(j->own.path, j[-1].own.path);
        j->own.run = j[-1].own.run + j->is_due;
        runs = j->own.run < runs ? runs : j->own.run + 1;
        if (!j->is_due)
            rs_warn(log, j->own.path, "it is left out, since %s is of the same rank; move one of them away",
                    j[-1].own.path);
        else
            rs_note(log, "summed_dumps", j->own.path,
                    "its counts are added to those of %s; give one folder to see it alone", j[-1].own.path);
    }
    return runs;
}

static void tell_of_blocks(const job *j, rs_log *log)
{
    const rs_block_totals *counts = &j->own.counts;
    if (counts->cut_line)
        rs_note(log, "cut_block", j->own.path, "it is cut off, so its rows from line %lld on are left out",
                (long long)counts->cut_line);
    if (!counts->blocks && j->layers)
        rs_note(log, "short_block", j->own.path, "it has %d rows, less than one block of %d; all are used",
                counts->layers, j->layers);
    if (counts->restarts > 1 && 2 * counts->restarts >= counts->blocks)
        rs_warn(log, j->own.path,
                "counts fall in %lld of its %lld blocks of %d rows, and each fall is taken for a restart. "
                "Check that num_moe_layers is that of this run",
                (long long)counts->restarts, (long long)counts->blocks, j->layers);
    else if (counts->restarts)
        rs_note(log, "restarted_counts", j->own.path,
                "its counters restart %lld time%s, as under dynamic balancing, and the parts are added up. A "
                "slot may have held other experts before",
                (long long)counts->restarts, rs_plural((size_t)counts->restarts));
}

/* A rank with more passes than another would look busier than it was. */
static void stop_at_same_block(jobs *all, size_t run, rs_log *log)
{
    const job *shortest = NULL;
    int64_t most = 0;
    RS_EACH (const job, j, *all) {
        if (!j->is_read || j->own.run != run || !j->own.counts.blocks)
            continue;
        shortest = !shortest || j->own.counts.blocks < shortest->own.counts.blocks ? j : shortest;
        most = rs_max(most, j->own.counts.blocks);
    }
    RS_EACH (job, j, *all) {
        if (!shortest || !j->is_read || j->own.run != run)
            continue;
        j->most_blocks = shortest->own.counts.blocks;
        j->is_due = j->own.counts.blocks > j->most_blocks;
        j->is_read = j->own.counts.blocks > 0;
        if (!j->is_read)
            rs_warn(log, j->own.path, "it has no whole block of %d rows, as others do; rank %d is left out",
                    j->layers, (int)j->own.rank);
    }
    if (shortest && shortest->most_blocks < most)
        rs_warn(
            log, shortest->own.path,
            "it ends after block %lld, and other ranks after block %lld; to be comparable, all are counted "
            "up to the former. Copy the files when the run has stopped",
            (long long)shortest->most_blocks, (long long)most);
}

bool rs_read_rank_files(const rs_dump_files *files, rs_pass_kind pass, int32_t layers, rs_ranks_totals *ranks,
                        rs_log *log, rs_error *err)
{
    jobs all = {0};
    RS_EACH (const rs_dump_file, file, *files)
        if (file->kind == RS_RANK_FILE && file->pass == pass)
            RS_PUSH(all, (job){{.rank = file->rank, .path = file->path},
                               file->backup,
                               layers,
                               INT64_MAX,
                               .is_due = true});
    if (!all.count)
        return true;
    size_t runs = number_runs(&all, log);
    rs_parallel_for(rs_core_count(), all.count, read_job, all.at);
    for (size_t run = 0; run < runs; run++)
        stop_at_same_block(&all, run, log);
    rs_parallel_for(rs_core_count(), all.count, read_job, all.at);
    RS_EACH (job, j, all) {
        rs_log_adopt(log, &j->log);
        rs_log_free(&j->log);
        if (j->is_read) {
            tell_of_blocks(j, log);
            RS_PUSH(*ranks, j->own);
        } else {
            free(j->own.counts.totals);
        }
    }
    bool ok =
        ranks->count || rs_fail(err, RS_ERR_INPUT, "neither %s nor another %s file could be read; %s",
                                all.at[0].own.path, rs_pass_names[pass], RS_LAST(log->warnings)->message);
    RS_FREE(all);
    return ok;
}

void rs_ranks_totals_free(rs_ranks_totals *ranks)
{
    RS_EACH (rs_rank_totals, rank, *ranks)
        free(rank->counts.totals);
    RS_FREE(*ranks);
}
