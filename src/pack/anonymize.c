#include "pack/anonymize.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "read/merge/reconcile.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <pthread.h>

typedef struct {
    rs_contents *contents;
    bool replaces; /* in the second pass; the first collects what there is to replace */
    pthread_mutex_t lock;
    rs_arena arena;
    rs_names host_names, host_ids, group_ids;
    size_t first_capture;
    bool ok;
    rs_error *err;
} anonymizer;

/* The place of `key` in its order, from 1. While collecting, it is added. */
static uint64_t number_of(anonymizer *a, rs_names *known, rs_str key)
{
    return 1 + (uint64_t)(a->replaces ? rs_names_find(known, key) : rs_names_add(known, key));
}

/* A group's id is a weak hash of a name that can hold an address. Operations' names repeat its last digits.
 */
static void visit_group_id(anonymizer *a, uint64_t *id)
{
    if (*id >= RS_SHORT_IDS && *id != RS_NO_GROUP)
        *id = number_of(a, &a->group_ids, RS_KEY(*id)) * RS_SHORT_IDS + *id % RS_SHORT_IDS;
}

static bool is_running_number(const char *group_name)
{
    rs_str name = rs_str_of(group_name);
    name = rs_str_after(name, rs_str_starts(name, "group_name_") ? strlen("group_name_") : 0);
    return name.len <= 6 && strspn(name.at, "0123456789") == name.len;
}

static void visit_rank(anonymizer *a, rs_rank *rank, rs_arena *arena)
{
    if (rank->host_name)
        rank->host_name =
            rs_arena_format(arena, "host-%" PRIu64, number_of(a, &a->host_names, rs_str_of(rank->host_name)));
    if (rank->host_id)
        rank->host_id =
            rs_arena_format(arena, "%" PRIu64, number_of(a, &a->host_ids, rs_str_of(rank->host_id)));
    RS_EACH (rs_membership, group, rank->groups) {
        visit_group_id(a, &group->id);
        if (group->name && !is_running_number(group->name))
            group->name = rs_arena_format(arena, "group-%" PRIu64, group->id);
    }
    RS_EACH (rs_comm_op, op, rank->comm_ops)
        visit_group_id(a, &op->group_id);
    RS_EACH (rs_link, link, rank->links)
        visit_group_id(a, &link->group_id);
    RS_EACH (rs_transit, transit, rank->transits)
        visit_group_id(a, &transit->group_id);
    RS_EACH (rs_matrix_cell, cell, rank->matrix)
        visit_group_id(a, &cell->link.group_id);
}

static bool names_one_of(const char *text, const rs_names *names)
{
    RS_EACH (const rs_str, name, names->texts)
        if (name->len && strstr(text, name->at))
            return true;
    return false;
}

/* It errs on the safe side: a message can quote a damaged file. */
static bool may_reveal(const anonymizer *a, const rs_log_entry *entry, const char *capture_path)
{
    static const char *const signs[] = {"*[/\\\\\"%@]*", "*[0-9].*[0-9].*[0-9].[0-9]*",
                                        "*[0-9a-fA-F:]:[0-9a-fA-F:]*"};
    for (size_t i = 0; i < RS_COUNT(signs); i++)
        if (fnmatch(signs[i], entry->message, 0) == 0)
            return true;
    return (entry->path && strstr(entry->message, entry->path)) ||
           (*capture_path && strstr(entry->message, capture_path)) ||
           names_one_of(entry->message, &a->host_names) || names_one_of(entry->message, &a->host_ids);
}

static bool is_profilers_own_name(rs_str name)
{
    for (size_t r = 0; r < rs_reader_count; r++)
        for (size_t i = 0; i < RS_COUNT(rs_readers[r]->file_names) && rs_readers[r]->file_names[i]; i++)
            if (rs_str_is(name, rs_readers[r]->file_names[i]))
                return true;
    return false;
}

static void replace_entry(const anonymizer *a, rs_log_entry *entry, rs_capture_facts *facts,
                          const char *new_path)
{
    if (may_reveal(a, entry, facts->path))
        entry->message = "--anonymize removed this message, since it may name a path, a host or an address";
    if (!entry->path)
        return;
    rs_str name = rs_path_name(rs_str_of(entry->path));
    entry->path =
        is_profilers_own_name(name) ? rs_arena_format(&facts->arena, "%s/%s", new_path, name.at) : new_path;
}

static const char *new_path_of(const anonymizer *a, size_t index, rs_capture_facts *facts)
{
    if (index < a->first_capture)
        return *facts->path ? rs_arena_format(&facts->arena, "file-%zu", index + 1) : "";
    int32_t recorded = rs_capture_facts_rank(facts),
            rank = recorded != RS_NO_RANK ? recorded : rs_rank_in_path(facts->path);
    size_t number = index - a->first_capture + 1;
    return rank == RS_NO_RANK || facts->scope == RS_SCOPE_CLUSTER
               ? rs_arena_format(&facts->arena, "capture-%zu", number)
               : rs_arena_format(&facts->arena, "capture-%zu-rank%d", number, rank);
}

static void visit_ranks(anonymizer *a, rs_capture_facts *facts)
{
    RS_EACH (rs_source_facts, source, facts->sources)
        RS_EACH (rs_facts, each, source->facts)
            visit_rank(a, &each->rank, &facts->arena);
}

static void replace(anonymizer *a, size_t index, rs_capture_facts *facts)
{
    const char *new_path = new_path_of(a, index, facts);
    visit_ranks(a, facts);
    RS_EACH (rs_source_facts, source, facts->sources) {
        RS_EACH (rs_log_entry, warning, source->log.warnings)
            replace_entry(a, warning, facts, new_path);
        RS_EACH (rs_log_entry, note, source->log.notes)
            replace_entry(a, note, facts, new_path);
    }
    facts->path = new_path;
    rs_content *content = &a->contents->at[index];
    rs_record_kind kind = rs_content_kind(content);
    RS_FREE(content->record);
    rs_pack_facts(kind, facts, &content->record);
}

static void visit_record(void *context, size_t index)
{
    anonymizer *a = context;
    rs_capture_facts facts;
    rs_error err;
    bool ok = rs_pack_record_facts(rs_content_bytes(&a->contents->at[index]), RS_PACKED_PARTS, &facts, &err);
    if (ok && a->replaces) {
        replace(a, index, &facts);
    } else {
        pthread_mutex_lock(&a->lock);
        if (ok)
            visit_ranks(a, &facts);
        else
            *a->err = err;
        a->ok &= ok;
        pthread_mutex_unlock(&a->lock);
    }
    rs_capture_facts_free(&facts);
}

static int by_version(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return strverscmp(((const rs_str *)a)->at, ((const rs_str *)b)->at);
}

static int by_id(const void *a, const void *b, const void *unused)
{
    (void)unused;
    uint64_t x, y;
    memcpy(&x, ((const rs_str *)a)->at, sizeof x);
    memcpy(&y, ((const rs_str *)b)->at, sizeof y);
    return RS_ORDER(x, y);
}

static void renumber(rs_names *names, rs_compare_fn *compare)
{
    rs_names ordered = {.arena = names->arena};
    RS_SORT(names->texts, compare, NULL);
    RS_EACH (const rs_str, text, names->texts)
        rs_names_add(&ordered, *text);
    rs_names_free(names);
    *names = ordered;
}

bool rs_anonymize(rs_contents *contents, int threads, rs_error *err)
{
    anonymizer a = {.contents = contents, .lock = PTHREAD_MUTEX_INITIALIZER, .ok = true, .err = err};
    a.host_names.arena = a.host_ids.arena = a.group_ids.arena = &a.arena;
    RS_EACH (const rs_content, content, *contents)
        a.first_capture += rs_content_kind(content) == RS_RECORD_LOG;
    rs_parallel_for(threads, contents->count, visit_record, &a);
    renumber(&a.host_names, by_version);
    renumber(&a.host_ids, by_version);
    renumber(&a.group_ids, by_id);
    a.replaces = true;
    if (a.ok)
        rs_parallel_for(threads, contents->count, visit_record, &a);

    rs_log said = {0};
    rs_note(
        &said, RS_ANONYMIZED_NOTE, NULL,
        "this pack is anonymized: its paths, hosts and groups are numbered, and ranks keep their numbers");
    rs_contents_add_log(contents, &said, RS_FROM_FILES);
    rs_contents_order(contents);
    rs_log_free(&said);
    rs_names_free(&a.host_names);
    rs_names_free(&a.host_ids);
    rs_names_free(&a.group_ids);
    rs_arena_free(&a.arena);
    return a.ok;
}
