#include "pack/contents.h"

#include "base/new_file.h"
#include "base/sort.h"
#include "read/repeats.h"

static void add_entry(rs_contents *contents, const rs_log_entry *entry, uint64_t origin)
{
    RS_PUSH(*contents, (rs_content){.origin = origin});
    rs_pack_log_entry(entry, &RS_LAST(*contents)->record);
}

void rs_contents_add_log(rs_contents *contents, const rs_log *log, uint64_t origin)
{
    RS_EACH (const rs_log_entry, warning, log->warnings)
        add_entry(contents, warning, origin);
    RS_EACH (const rs_log_entry, note, log->notes)
        add_entry(contents, note, origin);
}

static int by_record(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_content *x = a, *y = b;
    int order = rs_pack_record_order(rs_content_bytes(x), rs_content_bytes(y));
    return order ? order : RS_ORDER(x->origin, y->origin);
}

static void close_gaps(rs_contents *contents)
{
    size_t kept = 0;
    RS_EACH (const rs_content, content, *contents)
        if (content->record.count)
            contents->at[kept++] = *content;
    contents->count = kept;
}

void rs_contents_order(rs_contents *contents)
{
    RS_SORT(*contents, by_record, NULL);
    for (size_t i = contents->count; i-- > 1;)
        if (rs_pack_record_order(rs_content_bytes(&contents->at[i - 1]),
                                 rs_content_bytes(&contents->at[i])) == 0)
            RS_FREE(contents->at[i].record);
    close_gaps(contents);
}

static uint64_t fingerprint(const rs_capture_facts *capture)
{
    uint64_t hash = rs_hash_capture_marks(capture->path, capture->data_bytes);
    RS_EACH (const rs_source_facts, source, capture->sources)
        RS_EACH (const rs_facts, facts, source->facts)
            hash = rs_hash_rank_marks(hash, &facts->rank);
    return hash;
}

static void count(const rs_capture_facts *capture, rs_contents_totals *totals)
{
    totals->capture_count++;
    totals->data_bytes += capture->data_bytes;
    RS_EACH (const rs_source_facts, source, capture->sources)
        RS_EACH (const rs_facts, facts, source->facts)
            totals->has_figures |= (facts->rank.parts & RS_DATA_PARTS) != 0;
}

bool rs_contents_settle(rs_contents *contents, rs_contents_totals *totals, rs_log *log, rs_error *err)
{
    rs_contents_order(contents);
    *totals = (rs_contents_totals){0};
    rs_arena scratch = {0};
    rs_names seen = {.arena = &scratch};
    uint64_t *origins = rs_alloc(contents->count, sizeof *origins); /* of each capture that was seen */
    bool ok = true;
    for (size_t i = 0; ok && i < contents->count; i++) {
        rs_content *content = &contents->at[i];
        rs_capture_facts facts;
        ok = rs_pack_record_facts(rs_content_bytes(content), 0, &facts, err);
        bool repeats = false;
        if (rs_content_kind(content) != RS_RECORD_LOG) {
            /* Two copies within one input both stay, and are warned of when the pack is opened. */
            uint64_t key = fingerprint(&facts);
            size_t known = seen.texts.count, place = rs_names_add(&seen, RS_KEY(key));
            origins[place] = place == known ? content->origin : origins[place];
            repeats = origins[place] != content->origin;
            if (!repeats)
                count(&facts, totals);
        }
        for (size_t s = 0; !repeats && s < facts.sources.count; s++)
            rs_log_copy(log, &facts.sources.at[s].log);
        if (repeats || content->origin == RS_FROM_THIS_RUN)
            RS_FREE(content->record);
        rs_capture_facts_free(&facts);
    }
    close_gaps(contents);
    free(origins);
    rs_names_free(&seen);
    rs_arena_free(&scratch);
    return ok;
}

bool rs_contents_save(const rs_contents *contents, const char *path, int64_t *size, rs_error *err)
{
    rs_new_file file;
    if (!rs_new_file_open_unnamed(&file, path, err))
        return false;
    rs_pack_writer writer = rs_pack_start(file.stream);
    RS_EACH (const rs_content, content, *contents)
        rs_pack_add(&writer, rs_content_bytes(content));
    rs_pack_finish(&writer);
    *size = ftello(file.stream);
    return rs_new_file_commit(&file, err);
}

void rs_contents_free(rs_contents *contents)
{
    RS_EACH (rs_content, content, *contents)
        RS_FREE(content->record);
    RS_FREE(*contents);
}
