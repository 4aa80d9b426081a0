#include "base/archive.h"

#include "base/archive_scan.h"
#include "base/member_name.h"
#include "base/names.h"
#include "base/temp_space.h"
#include "base/text.h"

#include <inttypes.h>
#include <limits.h>
#include <pthread.h>

/* Enough for a MiB of a gzipped member, however badly it compresses. */
enum { CHUNK_SIZE = (1 << 20) + (64 << 10), MOST_LINKS_IN_A_ROW = 16 };

rs_archive_limits rs_limits_of_archives = {
    .bytes = INT64_C(256) << 30, .ratio = 1000, .members = 2000000, .depth = 3};

/* The opening of one archive, and of those inside it. */
typedef struct {
    rs_archive *result;
    rs_interest_fn *interest;
    rs_progress *progress;
    int64_t own_bytes, expanded_bytes, entry_count;
    uint64_t next_number;
    rs_temp_space *space; /* NULL until it is needed */
    int64_t space_before;
    char *chunk;
    rs_error err;
} opening;

typedef struct {
    const char *path;
    const char *target; /* of a link */
    bool is_symbolic;
    int64_t entry; /* its place in the archive; of several entries of one name, the last counts */
    int64_t size;
    rs_member_place place; /* without a holder, it was left packed */
    bool is_whole, is_needed_by_link;
} item;

/* One archive of them. */
typedef struct {
    opening *o;
    const char *path;
    rs_archive_kind kind;
    int64_t depth;
    rs_member_place own_place;
    rs_archive_scan *scan;
    int64_t expanded_before;
    rs_names paths, folders; /* the paths number the items */
    RS_VEC(item) items;
    rs_arena arena;
} listing;

static bool over_limit(opening *o, const char *what, const char *name, const char *example)
{
    return rs_fail(
        &o->err, RS_ERR_INPUT,
        "it %s, which is the limit. If you trust it, raise that with --archive-limit %s=%s, or unpack it "
        "first",
        what, name, example);
}

static const char *number_text(listing *l, int64_t number)
{
    return rs_arena_format(&l->arena, "%" PRId64, number);
}

static bool exceeds_ratio(int64_t expanded, int64_t packed)
{
    return (double)(expanded - RS_RATIO_GRACE) > (double)rs_limits_of_archives.ratio * (double)packed;
}

/* Counts bytes before they are expanded. The ratio of what was read so far shows a bomb without reading it
 * all. */
static bool charge(listing *l, int64_t bytes)
{
    opening *o = l->o;
    const rs_archive_limits *limits = &rs_limits_of_archives;
    if (bytes > limits->bytes - o->expanded_bytes)
        return over_limit(
            o, rs_arena_format(&l->arena, "expands to more than %s", rs_size_text(&l->arena, limits->bytes)),
            "size", "2T");
    if (exceeds_ratio(o->expanded_bytes + bytes, o->own_bytes) ||
        exceeds_ratio(o->expanded_bytes - l->expanded_before, rs_archive_scan_consumed(l->scan)))
        return over_limit(o, rs_arena_format(&l->arena, "expands more than %" PRId64 "-fold", limits->ratio),
                          "ratio", number_text(l, limits->ratio * 100));
    o->expanded_bytes += bytes;
    return true;
}

/* A name costs the memory of all its folders' names. */
static bool count_entry(listing *l, const rs_archive_entry *entry)
{
    int64_t most = rs_limits_of_archives.members, bytes = entry->target ? (int64_t)strlen(entry->target) : 0;
    if (++l->o->entry_count > most)
        return over_limit(l->o, rs_arena_format(&l->arena, "has more than %" PRId64 " members", most),
                          "members", number_text(l, most * 10));
    for (const char *c = entry->name; c && *c; c++)
        bytes += *c == '/' || *c == '\\' ? c - entry->name : 1;
    /* To pass over a member of a compressed tar is to expand it. */
    return charge(l, bytes) && (l->kind == RS_ZIP || l->kind == RS_TAR || charge(l, entry->size));
}

static rs_interest interest_by_name(const listing *l, const char *path, int64_t size)
{
    return rs_archive_ending(rs_str_of(path)) ? RS_WANTED : l->o->interest(path, size, NULL);
}

static bool make_room(opening *o, int64_t bytes)
{
    if (!o->space) {
        if (!(o->space = rs_temp_space_take(&o->err)))
            return false;
        o->space_before = o->space->size;
    }
    return rs_temp_space_check(o->space, bytes, &o->err);
}

/* A fault of the whole archive is told once, at its end. */
static bool read_chunk(listing *l, item *it, size_t *count)
{
    rs_error damage;
    it->is_whole = rs_archive_scan_read(l->scan, l->o->chunk, CHUNK_SIZE, count, &damage);
    if (!it->is_whole && !rs_archive_scan_fault(l->scan))
        rs_warn(&l->o->result->log, it->path,
                "it cannot be unpacked (%s), and is left out. Copy the archive again, or unpack it first",
                damage.message);
    return it->is_whole;
}

/* The chunk holds the first `count` bytes. The size that the entry claims is not trusted. */
static bool unpack(listing *l, item *it, size_t count)
{
    opening *o = l->o;
    int64_t allowed = it->size, written = 0;
    bool is_charged = l->kind == RS_TAR_GZIP || l->kind == RS_TAR_ZSTD;
    if ((!is_charged && !charge(l, allowed)) || !make_room(o, allowed))
        return false;
    int64_t start = o->space->size;
    do {
        written += (int64_t)count;
        if (written > allowed && !(charge(l, written - allowed) && make_room(o, (int64_t)count)))
            return false;
        allowed = rs_max(allowed, written);
        if (!rs_temp_space_append(o->space, (rs_str){o->chunk, count}, &o->err))
            return false;
    } while (count == CHUNK_SIZE && read_chunk(l, it, &count));
    if (it->is_whole)
        it->place = (rs_member_place){&o->space->holder, start, it->size = written};
    else
        rs_temp_space_cut(o->space, start);
    return true;
}

static bool wants_head(const listing *l, const item *it, size_t count)
{
    rs_stream *head = rs_stream_of_bytes((rs_str){l->o->chunk, count});
    bool wants = l->o->interest(it->path, it->size, head) == RS_WANTED;
    rs_stream_close(head);
    return wants;
}

static bool take_file(listing *l, const rs_archive_entry *entry, item *it)
{
    rs_interest interest = it->is_needed_by_link ? RS_WANTED : interest_by_name(l, it->path, it->size);
    if (interest == RS_UNWANTED)
        return true;
    if (entry->is_encrypted)
        return rs_fail(
            &l->o->err, RS_ERR_INPUT,
            "it is encrypted, and ringside takes no password. Unpack it first, as with unzip or 7z");
    size_t count = 0;
    if ((interest == RS_SHOW_HEAD || entry->offset < 0) && !read_chunk(l, it, &count))
        return true;
    if (interest == RS_SHOW_HEAD && !wants_head(l, it, count))
        return l->kind != RS_ZIP || charge(l, (int64_t)count);
    if (entry->offset < 0)
        return unpack(l, it, count);
    it->place = (rs_member_place){l->own_place.holder, l->own_place.start + entry->offset, entry->size};
    return true;
}

static const char *path_of(listing *l, const char *name)
{
    return name ? rs_arena_format(&l->arena, "%s/%s", l->path, name) : NULL;
}

/* NULL for an entry that is no file of the user's. */
static item *add_item(listing *l, const rs_archive_entry *entry, int64_t number)
{
    if (entry->type == RS_ENTRY_OTHER)
        return NULL;
    if (!entry->name || strlen(entry->name) >= PATH_MAX) {
        rs_warn(&l->o->result->log, l->path,
                "entry %" PRId64 " has no usable name, and is left out; unpack it first", number + 1);
        return NULL;
    }
    const char *name = rs_member_name(&l->arena, entry->name);
    if (!*name || rs_member_is_litter(name) || rs_str_ends(rs_str_of(entry->name), "\\"))
        return NULL;
    item it = {.path = path_of(l, name),
               .is_symbolic = entry->type == RS_ENTRY_SYMBOLIC_LINK,
               .entry = number,
               .size = entry->size,
               .is_whole = true};
    if (entry->type != RS_ENTRY_FILE)
        it.target = path_of(l, it.is_symbolic ? rs_member_link_target(&l->arena, name, entry->target)
                                              : rs_member_name(&l->arena, entry->target));
    /* tar stores a file that it is given twice as a link to itself. */
    if (!it.is_symbolic && it.target && strcmp(it.target, it.path) == 0)
        return NULL;
    for (rs_str folder = rs_str_of(it.path); folder.len > strlen(l->path);)
        if (!rs_names_add_new(&l->folders, folder = rs_path_parent(folder)))
            break;
    uint32_t index = rs_names_add(&l->paths, rs_str_of(it.path));
    if (index == l->items.count)
        RS_PUSH(l->items, it);
    l->items.at[index] = it;
    return &l->items.at[index];
}

static item *item_at(const listing *l, const char *path)
{
    uint32_t index = path ? rs_names_find(&l->paths, rs_str_of(path)) : RS_NO_NAME;
    return index == RS_NO_NAME ? NULL : &l->items.at[index];
}

static item *item_needed_by_link(listing *l, const rs_archive_entry *entry, int64_t number)
{
    item *it = entry->name ? item_at(l, path_of(l, rs_member_name(&l->arena, entry->name))) : NULL;
    return it && it->entry == number && it->is_needed_by_link ? it : NULL;
}

static bool scan_entries(listing *l, bool is_for_links)
{
    opening *o = l->o;
    if (!(l->scan = rs_archive_scan_open(l->path, l->kind, o->progress, &o->err)))
        return false;
    l->expanded_before = o->expanded_bytes;
    bool ok = true;
    size_t whole = 0;
    rs_archive_entry entry;
    for (int64_t number = 0; ok && rs_archive_scan_next(l->scan, &entry); number++) {
        ok = is_for_links || count_entry(l, &entry);
        item *it = !ok            ? NULL
                   : is_for_links ? item_needed_by_link(l, &entry, number)
                                  : add_item(l, &entry, number);
        ok = ok && (!it || entry.type != RS_ENTRY_FILE || take_file(l, &entry, it));
        bool is_unpacked = it && it->place.holder && entry.offset < 0;
        if (ok && !rs_archive_scan_skip(l->scan) && it && !is_unpacked)
            it->is_whole = false;
        whole += it && it->is_whole;
    }
    const char *fault = rs_archive_scan_fault(l->scan);
    if (ok && fault && !is_for_links)
        rs_warn(&o->result->log, l->path,
                "it is cut off or damaged (%s); only its %zu complete file%s can be used. Copy it again",
                fault, whole, rs_plural(whole));
    rs_archive_scan_close(l->scan);
    return ok;
}

static bool is_link(const item *it)
{
    return it->target || it->is_symbolic;
}

/* The file that an item is or leads to, or NULL. */
static item *follow(const listing *l, item *it)
{
    for (int hops = 0; it && is_link(it); hops++)
        it = hops < MOST_LINKS_IN_A_ROW ? item_at(l, it->target) : NULL;
    return it && it->is_whole ? it : NULL;
}

/* A link comes after its file, which may have been passed over for its own name. */
static bool fetch_for_links(listing *l)
{
    bool any = false;
    RS_EACH (item, it, l->items) {
        item *file = is_link(it) ? follow(l, it) : NULL;
        if (!file || file->place.holder)
            continue;
        rs_interest interest = interest_by_name(l, it->path, file->size);
        if (interest == RS_WANTED ||
            (interest == RS_SHOW_HEAD && interest_by_name(l, file->path, file->size) != interest))
            any = file->is_needed_by_link = true;
    }
    return !any || scan_entries(l, true);
}

static bool list_archive(opening *o, const char *path, rs_archive_kind kind, rs_member_place place,
                         int64_t depth);

static bool add_member(listing *l, item *it, uint64_t first_number)
{
    opening *o = l->o;
    rs_log *log = &o->result->log;
    const item *file = follow(l, it);
    if (!file) {
        bool leads_to_folder = it->target && rs_names_find(&l->folders, rs_str_of(it->target)) != RS_NO_NAME;
        if (is_link(it) && !leads_to_folder)
            rs_warn(log, it->path,
                    "this link leads to no file in the archive, so it is left out. If it is needed, make the "
                    "archive with the files themselves, as `tar -h` does");
        return true;
    }
    if (file->place.holder)
        rs_member_add(it->path, file->place);
    bool is_inner = file->place.holder && rs_archive_ending(rs_str_of(it->path));
    rs_archive_kind kind = is_inner ? rs_archive_kind_of(it->path) : RS_NO_ARCHIVE;
    if (kind)
        return it != file || list_archive(o, it->path, kind, file->place, l->depth + 1) ||
               rs_wrap(&o->err, "%s", it->path);
    if (is_inner)
        rs_warn(log, it->path, RS_NOT_AN_ARCHIVE);
    RS_PUSH(o->result->members, (rs_archive_member){rs_arena_copy(&log->arena, rs_str_of(it->path)),
                                                    file->size, first_number + (uint64_t)(file - l->items.at),
                                                    file->place.holder && !is_inner});
    return true;
}

static bool list_archive(opening *o, const char *path, rs_archive_kind kind, rs_member_place place,
                         int64_t depth)
{
    listing l = {o, path, kind, depth, place, .paths.arena = &l.arena, .folders.arena = &l.arena};
    int64_t most = rs_limits_of_archives.depth;
    bool ok = (depth <= most || over_limit(o,
                                           rs_arena_format(&l.arena, "lies deeper than %" PRId64 " archive%s",
                                                           most, rs_plural((size_t)most)),
                                           "depth", number_text(&l, depth))) &&
              scan_entries(&l, false) && fetch_for_links(&l);
    uint64_t first_number = o->next_number;
    o->next_number += l.items.count;
    RS_EACH (item, it, l.items)
        ok = ok && add_member(&l, it, first_number);
    rs_names_free(&l.paths);
    rs_names_free(&l.folders);
    RS_FREE(l.items);
    rs_arena_free(&l.arena);
    return ok;
}

typedef struct {
    pthread_mutex_t lock;
    bool is_read;
    rs_holder holder;
    rs_archive archive;
} known_archive;

static void read_archive(known_archive *known, rs_interest_fn *interest, rs_progress *progress)
{
    rs_archive *result = &known->archive;
    const rs_holder *holder = &known->holder;
    rs_archive_kind kind = rs_archive_kind_of(holder->path);
    result->is_archive = kind != RS_NO_ARCHIVE;
    if (!kind)
        return;
    opening o = {result, interest, progress, holder->status.st_size, .chunk = rs_resize(NULL, CHUNK_SIZE, 1)};
    if (!list_archive(&o, holder->path, kind, (rs_member_place){holder, 0, o.own_bytes}, 1)) {
        /* Their room goes to others, so they must not be read any more. */
        RS_EACH (const rs_archive_member, member, result->members)
            if (member->is_wanted)
                rs_member_add(member->path, (rs_member_place){holder, 0, 0});
        RS_FREE(result->members);
        rs_log_free(&result->log);
        result->refusal = rs_arena_copy(&result->log.arena, rs_str_of(o.err.message));
        if (o.space)
            rs_temp_space_cut(o.space, o.space_before);
    }
    if (o.space)
        rs_temp_space_give_back(o.space);
    free(o.chunk);
}

static known_archive *find_or_add(const char *path, rs_interest_fn *interest)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static rs_arena arena;
    static rs_names questions = {.arena = &arena};
    static RS_VEC(known_archive *) all;
    rs_arena scratch = {0};
    pthread_mutex_lock(&lock);
    uint32_t index = rs_names_add(
        &questions, rs_str_of(rs_arena_format(&scratch, "%" PRIxPTR " %s", (uintptr_t)interest, path)));
    if (index == all.count) {
        known_archive *added = rs_arena_alloc(&arena, 1, sizeof *added);
        pthread_mutex_init(&added->lock, NULL);
        added->holder.path = rs_arena_copy(&arena, rs_str_of(path));
        RS_PUSH(all, added);
    }
    known_archive *known = all.at[index];
    pthread_mutex_unlock(&lock);
    rs_arena_free(&scratch);
    return known;
}

const rs_archive *rs_archive_open(const char *path, rs_interest_fn *interest, rs_progress *progress)
{
    known_archive *known = find_or_add(path, interest);
    pthread_mutex_lock(&known->lock);
    if (!known->is_read && stat(path, &known->holder.status) == 0)
        read_archive(known, interest, progress);
    known->is_read = true;
    pthread_mutex_unlock(&known->lock);
    return &known->archive;
}

bool rs_is_wanted(const char *path, int64_t size, rs_interest_fn *interest)
{
    rs_error unused;
    rs_interest by_name = interest(path, size, NULL);
    rs_stream *head = by_name == RS_SHOW_HEAD ? rs_stream_open(path, NULL, &unused) : NULL;
    bool is_wanted = (head ? interest(path, size, head) : by_name) == RS_WANTED;
    rs_stream_close(head);
    return is_wanted;
}
