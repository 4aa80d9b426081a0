#include "read/capture.h"

#include "base/sort.h"
#include "read/merge/settle.h"
#include "read/pack/found.h"
#include "read/pack/records.h"

typedef struct {
    const rs_capture *capture;
    const rs_request *request;
    rs_parts parts;
    rs_names names;
    rs_fact_sheet best;
    rs_log *log;
    rs_capture_facts *kept; /* unless NULL, it takes the facts, and `best` gets only their outlines */
} capture_reading;

static bool is_skipped(capture_reading *c)
{
    return rs_request_skips(c->request, rs_sheet_facts(&c->best, RS_NO_RANK)->rank.id);
}

static rs_parts still_wanted(capture_reading *c)
{
    /* When each device is a rank, what was said without a device is nobody's. */
    bool by_device = c->capture->scope == RS_SCOPE_FOLDER &&
                     rs_sheet_facts(&c->best, RS_NO_RANK)->rank.id == RS_NO_RANK && c->best.all.count > 2;
    rs_parts whole = 0;
    RS_EACH (rs_facts *, facts, c->best.all)
        whole |= by_device && (*facts)->key == RS_NO_RANK ? 0 : rs_facts_whole(*facts);
    return RS_PART_IDENTITY | (is_skipped(c) ? 0 : c->parts & ~whole);
}

static rs_parts worth_asking(const rs_capture *capture, const rs_reader *reader)
{
    rs_parts elsewhere = 0;
    RS_EACH (const rs_file *const, file, capture->files)
        elsewhere |= (*file)->reader->provides & ~(*file)->reader->last_resort;
    return reader->provides & ~(reader->last_resort & elsewhere);
}

static bool may_have_steps(const capture_reading *c, const rs_reader *reader)
{
    RS_EACH (rs_facts *const, facts, c->best.all)
        if ((*facts)->rank.steps.count == 1 && rs_facts_whole(*facts) & RS_PART_STEPS)
            return false;
    return reader == &rs_kernel_table_reader && (rs_capture_has(c->capture, &rs_profiler_db_reader) ||
                                                 rs_capture_has(c->capture, &rs_ascend_trace_reader));
}

/* Whether a step is known to communicate, yet the list of operations just read has none for it. */
static bool skips_a_step(const rs_reading *reading, const rs_fact_sheet *sheet)
{
    if (RS_FIND_KEY(reading->listed_steps, RS_NO_STEP))
        return false;
    RS_EACH (rs_facts *const, facts, sheet->all)
        RS_EACH (const rs_step, step, (*facts)->rank.steps)
            if (rs_add(step->overlapped_ns, step->not_overlapped_ns) > 0 &&
                !RS_FIND_KEY(reading->listed_steps, step->id) &&
                (rs_known(step->id) || !reading->listed_steps.count))
                return true;
    return false;
}

/* All that decides which sources are read after it. */
static rs_facts outline_of(const rs_facts *facts)
{
    rs_facts outline = {facts->key, rs_rank_unknown(), facts->partial};
    outline.rank.id = facts->rank.id;
    outline.rank.parts = facts->rank.parts;
    RS_EACH (const rs_step, step, facts->rank.steps)
        RS_PUSH(outline.rank.steps, *step);
    return outline;
}

static void take_facts(capture_reading *c, rs_facts *facts, rs_source_facts *source)
{
    if (c->kept) {
        RS_PUSH(source->facts, *facts);
        *facts = outline_of(facts);
    }
    rs_facts_merge(rs_sheet_facts(&c->best, facts->key), facts);
}

static void read_source(capture_reading *c, const rs_file *const *files, size_t count)
{
    const rs_reader *reader = files[0]->reader;
    rs_strings paths = {0};
    int64_t size = 0;
    for (size_t i = 0; i < count; i++) {
        RS_PUSH(paths, files[i]->path);
        size += files[i]->size;
    }
    rs_arena scratch = {0};
    rs_source_facts source = {.offers = worth_asking(c->capture, reader) & RS_PACKED_PARTS};
    rs_reading reading = {.request = c->request,
                          .paths = paths.at,
                          .path_count = count,
                          .path = files[0]->path,
                          .wanted = still_wanted(c) & worth_asking(c->capture, reader),
                          .of_cluster = reader->scope == RS_SCOPE_CLUSTER,
                          .may_have_steps = may_have_steps(c, reader),
                          .names = &c->names,
                          .log = c->kept ? &source.log : c->log,
                          .sheet.keys.arena = &scratch};
    rs_error err;
    if (!reading.wanted) {
        rs_progress_add(c->request->progress, 0, -size);
    } else if (reader->read(&reading, &err)) {
        RS_SORT_BY_KEY(reading.listed_steps);
        bool has_gaps = reading.lists_steps &&
                        (skips_a_step(&reading, &c->best) || skips_a_step(&reading, &reading.sheet));
        RS_EACH (rs_facts *, facts, reading.sheet.all) {
            (*facts)->partial |= has_gaps ? (*facts)->rank.parts & (RS_PART_RECEIVES | RS_PART_COMM_OPS) : 0;
            take_facts(c, *facts, &source);
        }
    } else {
        rs_warn(reading.log, reading.path,
                "%s; the file is not used. Restore it as the profiler wrote it, or export it again",
                err.message);
    }
    if (reading.wanted && reader->is_database)
        rs_progress_add(c->request->progress, size, 0);
    if (reading.wanted && c->kept)
        RS_PUSH(c->kept->sources, source);
    rs_sheet_free(&reading.sheet);
    RS_FREE(reading.listed_steps);
    rs_arena_free(&scratch);
    RS_FREE(paths);
}

static rs_format format_of(const rs_capture *capture)
{
    if (capture->scope == RS_SCOPE_FILE)
        return RS_FORMAT_KINETO;
    /* A text export may come with databases too. */
    RS_EACH (const rs_file *const, file, capture->files)
        if (!(*file)->reader->is_database && (*file)->reader->provides != RS_PART_IDENTITY)
            return RS_FORMAT_ASCEND_TEXT;
    return RS_FORMAT_ASCEND_DB;
}

/* Kept so that a timeline needs no second walk over the folders. */
static void list_event_sources(const rs_capture *capture, rs_rank *rank, rs_arena *arena)
{
    int64_t first_step = rank->steps.count ? rank->steps.at[0].id : RS_NO_STEP;
    for (uint32_t reader = 0; reader < rs_reader_count; reader++)
        RS_EACH (const rs_file *const, file, capture->files)
            if ((*file)->reader == rs_readers[reader] && (*file)->reader->provides & RS_PART_OPERATORS)
                RS_PUSH(rank->sources, (rs_event_source){rs_arena_copy(arena, rs_str_of((*file)->path)),
                                                         first_step, reader});
}

static void read_sources(capture_reading *c)
{
    const rs_capture *capture = c->capture;
    for (size_t first = 0, last = 0; first < capture->files.count; first = last) {
        while (last < capture->files.count &&
               capture->files.at[last]->reader == capture->files.at[first]->reader)
            last++;
        read_source(c, capture->files.at + first, last - first);
    }
}

/* Of these a database knows only through its operations. */
static void forget_bare_groups(rs_rank *rank)
{
    size_t kept = 0;
    RS_EACH (const rs_membership, group, rank->groups)
        if (group->label || group->members.count)
            rank->groups.at[kept++] = *group;
    rank->groups.count = kept;
}

/* Leaves of a packed source's facts what its reader gives when it is asked for `wanted` only. */
static void narrow(rs_facts *facts, rs_parts offered, rs_parts wanted, bool shows_groups)
{
    rs_rank *rank = &facts->rank;
    bool reads_data = wanted & RS_DATA_PARTS;
    rs_parts kept = wanted | (reads_data ? RS_PART_STEPS | RS_PART_PREPARING : 0);
    if (!reads_data && !shows_groups && offered & RS_DATA_PARTS)
        forget_bare_groups(rank);
    rank->parts &= kept;
    rank->damaged &= kept;
    facts->partial &= kept;
    if (wanted & (RS_PART_COMM_OPS | RS_PART_LINKS | RS_PART_TRANSITS))
        return;
    size_t receives = 0;
    RS_EACH (const rs_comm_op, op, rank->comm_ops)
        if (rs_comm_may_receive(op->kind))
            rank->comm_ops.at[receives++] = *op;
    rank->comm_ops.count = receives;
}

static void take_packed_sources(capture_reading *c, rs_capture_facts *packed)
{
    if (rs_request_skips(c->request, rs_capture_facts_rank(packed)))
        c->parts = 0;
    RS_EACH (rs_source_facts, source, packed->sources) {
        rs_parts wanted = still_wanted(c) & source->offers;
        if (!wanted)
            continue;
        rs_log_copy(c->log, &source->log);
        RS_EACH (rs_facts, facts, source->facts) {
            narrow(facts, source->offers, wanted, rs_request_shows_groups(c->request));
            take_facts(c, facts, source);
        }
    }
}

static bool read_packed(capture_reading *c, rs_format *format, rs_capture_result *result)
{
    const rs_packed *place = c->capture->packed;
    rs_capture_facts packed;
    rs_error err;
    bool ok = rs_read_packed_facts(c->capture, c->request, c->parts, &packed, &err);
    if (ok) {
        take_packed_sources(c, &packed);
        *format = packed.format;
        rs_arena_adopt(&result->arena, &packed.arena);
    } else if (place->named_by_user) {
        result->fault = rs_arena_copy(&result->arena, rs_str_of(err.message));
    } else {
        rs_warn_of_pack(c->log, place->pack, c->capture->path, err.message);
    }
    rs_capture_facts_free(&packed);
    rs_progress_add(c->request->progress, (int64_t)place->head.body_size, 0);
    return ok;
}

void rs_capture_read(const rs_capture *capture, const rs_request *request, rs_parts parts,
                     rs_capture_result *result)
{
    capture_reading c = {.capture = capture,
                         .request = request,
                         .parts = parts | RS_PART_STEPS,
                         .names.arena = &result->arena,
                         .best.keys.arena = &result->arena,
                         .log = &result->log};
    if (c.parts & RS_PART_COMM_OPS)
        c.parts |= RS_PART_RECEIVES;
    rs_format format = format_of(capture);
    if (!capture->packed)
        read_sources(&c);
    else if (!read_packed(&c, &format, result))
        return;

    rs_settle_capture(capture, &c.best, is_skipped(&c), result);
    const char *path = rs_arena_copy(&result->arena, rs_str_of(capture->path));
    const char *pack =
        capture->packed ? rs_arena_copy(&result->arena, rs_str_of(capture->packed->pack)) : NULL;
    RS_EACH (rs_rank, rank, result->ranks) {
        rank->path = path;
        rank->pack = pack;
        rank->format = format;
        if (capture->scope != RS_SCOPE_CLUSTER)
            list_event_sources(capture, rank, &result->arena);
    }
    rs_sheet_free(&c.best);
    rs_names_free(&c.names);
}

void rs_capture_read_facts(const rs_capture *capture, const rs_request *request, rs_capture_facts *facts)
{
    *facts = (rs_capture_facts){
        .scope = capture->scope, .format = format_of(capture), .data_bytes = capture->data_bytes};
    facts->path = rs_arena_copy(&facts->arena, rs_str_of(capture->path));
    capture_reading c = {.capture = capture,
                         .request = request,
                         .parts = RS_PACKED_PARTS,
                         .names.arena = &facts->arena,
                         .best.keys.arena = &facts->arena,
                         .kept = facts};
    read_sources(&c);
    rs_sheet_free(&c.best);
    rs_names_free(&c.names);
}

int64_t rs_capture_cost(const rs_capture *capture)
{
    int64_t size = capture->packed ? (int64_t)capture->packed->head.body_size : 0;
    RS_EACH (const rs_file *const, file, capture->files)
        size += (*file)->size;
    return size;
}

void rs_capture_result_free(rs_capture_result *result)
{
    RS_EACH (rs_rank, rank, result->ranks)
        rs_rank_free(rank);
    RS_FREE(result->ranks);
    rs_arena_free(&result->arena);
    rs_log_free(&result->log);
}
