#include "read/load.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "model/slowed_senders.h"
#include "read/capture.h"
#include "read/merge/placement.h"
#include "read/merge/reconcile.h"
#include "read/pack/found.h"
#include "read/pack/records.h"
#include "read/repeats.h"

typedef struct {
    int64_t negative_size; /* the largest start first, so that no core is left alone with one at the end */
    size_t index;
} job;

typedef struct {
    const rs_request *request;
    const rs_capture *captures;
    rs_capture_result *results;
    RS_VEC(job) jobs;
} batch;

static void keep_only_volumes(rs_rank *rank)
{
    RS_RESERVE(rank->volumes, rank->transits.count);
    RS_EACH (const rs_transit, transit, rank->transits)
        RS_PUSH(rank->volumes, rs_volume_of(transit));
    RS_FREE(rank->transits);
    RS_FREE(rank->comm_ops);
    rank->parts &= ~(rs_parts)RS_PART_TRANSITS;
}

static void read_job(void *context, size_t number)
{
    batch *b = context;
    size_t index = b->jobs.at[number].index;
    rs_parts parts = b->request->parts;
    rs_capture_read(&b->captures[index], b->request, parts & ~(rs_parts)RS_PART_SLOWED_FLOWS,
                    &b->results[index]);
    RS_EACH (rs_rank, rank, b->results[index].ranks)
        if (parts & RS_PART_SLOWED_FLOWS)
            keep_only_volumes(rank);
}

static int64_t expect_reading(const rs_request *request, const rs_capture *capture)
{
    int64_t size = rs_capture_cost(capture);
    rs_progress_add(request->progress, 0, size);
    return size;
}

static void adopt(rs_cluster *cluster, const rs_capture *capture, rs_capture_result *result, rs_log *log)
{
    RS_EACH (rs_rank, rank, result->ranks) {
        rank->data_bytes = rank == result->ranks.at ? capture->data_bytes : 0;
        RS_PUSH(cluster->ranks, *rank);
    }
    RS_FREE(result->ranks);
    rs_arena_adopt(&cluster->arena, &result->arena);
    rs_log_adopt(log, &result->log);
}

static bool is_sound(const rs_capture_result *result, rs_error *err)
{
    return !result->fault || rs_fail(err, RS_ERR_INPUT, "%s", result->fault);
}

static bool read_ranks(const rs_request *request, const rs_discovery *found, rs_cluster *cluster, rs_log *log,
                       rs_error *err)
{
    rs_request shared = *request;
    batch b = {&shared, found->captures.at, rs_alloc(found->captures.count, sizeof *b.results), {0}};
    for (size_t i = 0; i < found->captures.count; i++)
        if (b.captures[i].scope != RS_SCOPE_CLUSTER)
            RS_PUSH(b.jobs, (job){-expect_reading(request, &b.captures[i]), i});
    RS_SORT_BY_KEY(b.jobs);
    shared.file_threads = b.jobs.count ? request->threads / (int)b.jobs.count : 0;
    rs_parallel_for(request->threads, b.jobs.count, read_job, &b);
    rs_drop_packed_repeats(b.captures, b.results, found->captures.count);
    bool ok = true;
    for (size_t i = 0; i < found->captures.count; i++) {
        ok = ok && is_sound(&b.results[i], err);
        adopt(cluster, &b.captures[i], &b.results[i], log);
    }
    RS_FREE(b.jobs);
    free(b.results);
    rs_reconcile_ranks(cluster, log);
    return ok;
}

static bool is_same_capture(const rs_rank *own, const rs_rank *summarised)
{
    enum { ROUNDING_NS = 1000 };
    RS_EACH (const rs_step, theirs, summarised->steps) {
        const rs_step *ours = rs_rank_step(own, theirs->id);
        int64_t difference = ours ? rs_subtract(ours->computing_ns, theirs->computing_ns) : 0;
        if (own->steps.count && (!ours || (rs_known(difference) && llabs(difference) > ROUNDING_NS)))
            return false;
    }
    return true;
}

/* Whether the output has something to add, judging by its step table alone. */
static bool is_worth_reading(const rs_request *request, const rs_capture *capture, bool follows_another,
                             const rs_cluster *cluster, rs_log *log)
{
    rs_capture_result result = {0};
    bool adds_ranks = false, adds_parts = false, disagrees = false;
    expect_reading(request, capture);
    rs_capture_read(capture, request, RS_PART_STEPS, &result);
    RS_EACH (const rs_rank, rank, result.ranks) {
        const rs_rank *own = rs_cluster_rank(cluster, rank->id);
        adds_ranks |= !own;
        adds_parts |=
            own && !rs_request_skips(request, own->id) && (request->parts | RS_PART_STEPS) & ~own->parts;
        disagrees |= own && !is_same_capture(own, rank);
    }
    /* A damaged pack is reported by the reading that follows. */
    adds_ranks |= capture->packed && !result.ranks.count;
    rs_capture_result_free(&result);
    if (disagrees && (adds_ranks || follows_another))
        rs_warn(log, capture->path,
                "it is left out: its figures are of another capture than the ranks found so far. To see "
                "them, give its path alone");
    else if (disagrees)
        rs_note(log, "stale_cluster_output", capture->path,
                "its figures differ from those of the ranks themselves, which are used; give its path alone "
                "to see them");
    return !disagrees && (adds_ranks || adds_parts);
}

/* A cluster's output repeats its ranks' figures, so it supplies only the ranks and parts that are not here.
 */
static bool add_cluster_output(const rs_request *request, const rs_capture *capture, rs_cluster *cluster,
                               rs_log *log, rs_error *err)
{
    rs_capture_result result = {0};
    expect_reading(request, capture);
    rs_capture_read(capture, request, request->parts, &result);
    bool ok = is_sound(&result, err);
    size_t kept = 0, supplied = 0;
    RS_EACH (rs_rank, rank, result.ranks) {
        rs_rank *own = rs_cluster_rank(cluster, rank->id);
        supplied += !own || (rank->parts & ~own->parts & (request->parts | RS_PART_STEPS));
        if (!own) {
            result.ranks.at[kept++] = *rank;
            continue;
        }
        rs_facts ours = {.rank = *own}, theirs = {.rank = *rank};
        rs_facts_merge(&ours, &theirs);
        *own = ours.rank;
        rs_rank_free(&theirs.rank);
    }
    result.ranks.count = kept;
    if (supplied && (cluster->ranks.count || request->parts & RS_PART_LINKS))
        rs_note(log, "cluster_output", capture->path,
                "figures of %zu rank%s come from this summary, which has no kernels and no links to "
                "uncaptured ranks",
                supplied, rs_plural(supplied));
    adopt(cluster, capture, &result, log);
    rs_reconcile_ranks(cluster, log);
    return ok;
}

/* Tasks are most of a profile. They are worth reading where a group is small or mostly missing; the world of
 * a large job that lacks one rank would have all of them read for little. */
static rs_ranks ranks_that_need_waits(const rs_cluster *cluster)
{
    enum { SMALL_GROUP = 64 };
    int32_t *present = rs_alloc(cluster->groups.count, sizeof *present);
    rs_ranks ranks = {0};
    for (size_t g = 0; g < cluster->groups.count; g++)
        for (int32_t i = 0; i < cluster->groups.at[g].members.count; i++)
            present[g] +=
                rs_cluster_rank(cluster, rs_rank_list_at(&cluster->groups.at[g].members, i)) != NULL;
    RS_EACH (const rs_rank, rank, cluster->ranks) {
        bool needs = false;
        RS_EACH (const rs_membership, membership, rank->groups) {
            int32_t size = cluster->groups.at[membership->group].least_size,
                    seen = present[membership->group];
            needs |= seen < size && (size <= SMALL_GROUP || 2 * seen <= size);
        }
        if (needs && rank->format != RS_FORMAT_KINETO)
            RS_PUSH(ranks, rank->id);
    }
    free(present);
    return ranks;
}

static bool has_warned_of(const rs_log *log, const char *path)
{
    RS_EACH (const rs_log_entry, warning, log->warnings)
        if (warning->path && strcmp(warning->path, path) == 0)
            return true;
    return false;
}

/* Whose tasks matter shows only once all ranks are read, so they take a second pass. Frees `wanted`. */
static void add_tasks(rs_request request, rs_parts parts, rs_ranks wanted, const rs_discovery *found,
                      rs_cluster *cluster, rs_log *log)
{
    rs_cluster again = {0};
    rs_log again_log = {0};
    request.parts = parts;
    request.only_ranks = &wanted;
    rs_error err;
    if (wanted.count && found->captures.at && !read_ranks(&request, found, &again, &again_log, &err))
        rs_warn(log, NULL, "the tasks of some ranks are left out: %s", err.message);
    bool has_payloads = false;
    RS_EACH (rs_rank, rank, again.ranks) {
        rs_rank *own = rs_cluster_rank(cluster, rank->id);
        if (!own)
            continue;
        if (parts & RS_PART_WAITS)
            RS_MOVE(own->waits, rank->waits);
        if (parts & RS_PART_FLOWS)
            RS_MOVE(own->sendings, rank->sendings);
        if (parts & RS_PART_SLOWED_FLOWS)
            RS_MOVE(own->volumes, rank->volumes);
        has_payloads |= own->sendings.count > 0;
        own->parts |= rank->parts & parts;
    }
    if (has_payloads)
        rs_arena_adopt(&cluster->arena, &again.arena);
    RS_EACH (const rs_log_entry, warning, again_log.warnings)
        if (warning->path && !has_warned_of(log, warning->path))
            rs_warn(log, warning->path, "%s", warning->message);
    rs_log_free(&again_log);
    rs_cluster_free(&again);
    RS_FREE(wanted);
}

static void check_patterns(const rs_request *request, const rs_cluster *cluster, rs_log *log)
{
    const char *pack = NULL;
    bool reads_files = false;
    RS_EACH (const rs_rank, rank, cluster->ranks) {
        pack = pack ? pack : rank->pack;
        reads_files |= !rank->pack;
    }
    if (pack)
        rs_warn_of_patterns_on_pack(request, pack, log);
    if (reads_files)
        rs_note_unmatched_patterns(request, log);
}

bool rs_load(const rs_request *asked, rs_cluster *cluster, rs_log *log, rs_error *err)
{
    *cluster = (rs_cluster){0};
    rs_request own = *asked, *request = &own;
    own.parts &= ~(rs_parts)(RS_PART_WAITS | RS_PART_SLOWED_FLOWS);
    own.patterns_matched =
        rs_arena_alloc(&cluster->arena, own.comm_patterns.count, sizeof *own.patterns_matched);
    rs_discovery found;
    bool ok = rs_discover(request, &found, log, err) && read_ranks(request, &found, cluster, log, err);
    size_t outputs = 0;
    RS_EACH (const rs_capture, capture, found.captures) {
        if (!ok || capture->scope != RS_SCOPE_CLUSTER)
            continue;
        if (!cluster->ranks.count || is_worth_reading(request, capture, outputs > 0, cluster, log))
            ok = add_cluster_output(request, capture, cluster, log, err);
        outputs++;
    }
    if (!ok || !cluster->ranks.count) {
        rs_discovery_free(&found);
        return ok && rs_fail(err, RS_ERR_INPUT, "no rank could be read from %s; the warnings say why",
                             request->paths.at[0]);
    }

    check_patterns(request, cluster, log);
    rs_describe_cluster(cluster, log);
    rs_place_on_hosts(cluster);
    rs_place_in_groups(cluster, log);
    rs_keep_recorded_stages(cluster);
    if (asked->parts & RS_PART_WAITS)
        add_tasks(own, RS_PART_WAITS, ranks_that_need_waits(cluster), &found, cluster, log);
    if (asked->parts & RS_PART_SLOWED_FLOWS && !(asked->parts & RS_PART_FLOWS))
        add_tasks(own, RS_PART_SLOWED_FLOWS | RS_PART_FLOWS | RS_PART_TRANSITS, rs_slowed_senders(cluster),
                  &found, cluster, log);
    rs_discovery_free(&found);
    rs_return_free_memory();
    return true;
}
