#include "read/pack/records.h"

#include "base/checksum.h"
#include "base/file_part.h"
#include "read/pack/decode.h"

#include <errno.h>
#include <inttypes.h>

#define REMEDY "Copy it again, or pack the profile again"

typedef struct {
    const rs_file *file;
    rs_file_part part;
    unsigned version;
    uint32_t checksum; /* of the header and the heads so far */
    RS_VEC(rs_capture) records;
    rs_arena *arena;
} listing;

static bool damaged(const char *pack, int64_t offset, const char *fault, rs_error *err)
{
    return rs_fail(err, RS_ERR_INPUT, "%s: byte %" PRId64 ": the pack is damaged: %s. " REMEDY, pack, offset,
                   fault);
}

static bool cut_off(const char *pack, int64_t size, rs_error *err)
{
    return rs_fail(err, RS_ERR_INPUT,
                   "%s: byte %" PRId64 ": the pack is cut off, or its end is damaged. " REMEDY, pack, size);
}

static bool cannot_read(const char *pack, rs_error *err)
{
    return rs_fail(err, RS_ERR_INPUT, "%s: cannot read the pack: %s", pack, strerror(errno));
}

static bool read_at(const rs_file_part *part, const char *pack, int64_t offset, char *bytes, size_t size,
                    rs_error *err)
{
    ssize_t count = rs_file_part_read(part, offset, bytes, size);
    return count < 0 ? cannot_read(pack, err) : (size_t)count == size || cut_off(pack, offset + count, err);
}

static bool read_header(listing *l, rs_error *err)
{
    const char *pack = l->file->path;
    char header[RS_PACK_HEADER_SIZE];
    rs_str checked = {header, RS_PACK_MARK_SIZE + 4};
    if (!read_at(&l->part, pack, 0, header, sizeof header, err))
        return false;
    if (rs_str_starts(checked, "\x1f\x8b"))
        return rs_fail(err, RS_ERR_INPUT, "%s: the pack was gzipped, which gains nothing; gunzip it first",
                       pack);
    if (!rs_str_starts(checked, RS_PACK_START))
        return damaged(pack, 0, "it does not begin as a pack does", err);
    l->checksum = rs_checksum(0, checked);
    l->version = (unsigned)rs_get_little_endian(header + RS_PACK_MARK_SIZE, 4);
    if (l->checksum != rs_get_little_endian(header + checked.len, 4) || !l->version)
        return damaged(pack, RS_PACK_MARK_SIZE, "its header does not match its checksum", err);
    return l->version <= RS_PACK_VERSION ||
           rs_fail(err, RS_ERR_INPUT,
                   "%s: a newer ringside wrote this pack: it is of version %u, and this one reads up to "
                   "version %d. Upgrade ringside, or pack the profile again with this one",
                   pack, l->version, RS_PACK_VERSION);
}

/* Moves `*offset` past the record. */
static bool read_head(listing *l, int64_t *offset, int64_t end, rs_error *err)
{
    const char *pack = l->file->path;
    char bytes[RS_RECORD_HEAD_SIZE];
    if (end - *offset < RS_RECORD_HEAD_SIZE)
        return damaged(pack, *offset, "a record runs past the end", err);
    if (!read_at(&l->part, pack, *offset, bytes, sizeof bytes, err))
        return false;
    rs_record_head head = rs_get_record_head(bytes);
    uint64_t room = (uint64_t)(end - *offset - RS_RECORD_HEAD_SIZE);
    if (head.path_size > room || head.body_size > room - head.path_size)
        return damaged(pack, *offset, "a record runs past the end", err);
    if (!head.version || head.version > l->version || head.kind > RS_RECORD_CLUSTER ||
        head.data_bytes > RS_MOST_CAPTURE_BYTES)
        return damaged(pack, *offset, "no record begins here", err);
    char *path = rs_arena_alloc(l->arena, (size_t)head.path_size + 1, 1);
    if (!read_at(&l->part, pack, *offset + RS_RECORD_HEAD_SIZE, path, head.path_size, err))
        return false;
    l->checksum = rs_checksum(rs_checksum(l->checksum, RS_KEY(bytes)), (rs_str){path, head.path_size});

    rs_packed *packed = rs_arena_alloc(l->arena, 1, sizeof *packed);
    *packed = (rs_packed){pack, l->file->named_by_user, *offset, head};
    RS_PUSH(l->records, (rs_capture){.path = path,
                                     .scope = rs_scope_of_record(head.kind),
                                     .data_bytes = (int64_t)head.data_bytes,
                                     .packed = packed});
    *offset += RS_RECORD_HEAD_SIZE + head.path_size + (int64_t)head.body_size;
    return true;
}

static bool read_heads(listing *l, rs_error *err)
{
    const char *pack = l->file->path;
    int64_t offset = RS_PACK_HEADER_SIZE, end = l->file->size - RS_PACK_TRAILER_SIZE;
    char trailer[RS_PACK_TRAILER_SIZE];
    if (end < offset)
        return cut_off(pack, l->file->size, err);
    if (!read_at(&l->part, pack, end, trailer, sizeof trailer, err))
        return false;
    if (memcmp(trailer + 12, RS_PACK_END, RS_PACK_MARK_SIZE) != 0)
        return cut_off(pack, l->file->size, err);
    while (offset < end)
        if (!read_head(l, &offset, end, err))
            return false;
    return (l->records.count == rs_get_little_endian(trailer, 8) &&
            l->checksum == rs_get_little_endian(trailer + 8, 4)) ||
           damaged(pack, end, "its list of records does not match its checksum", err);
}

static bool read_loose_entries(const listing *l, rs_log *log, rs_error *err)
{
    bool ok = true;
    RS_EACH (const rs_capture, record, l->records) {
        if (!ok || record->packed->head.kind != RS_RECORD_LOG)
            continue;
        rs_capture_facts facts;
        ok = rs_read_packed_facts(record, &(rs_request){.only_rank = RS_EVERY_RANK}, 0, &facts, err);
        RS_EACH (const rs_source_facts, source, facts.sources)
            rs_log_include(log, &source->log);
        rs_arena_adopt(&log->arena, &facts.arena);
        rs_capture_facts_free(&facts);
    }
    return ok;
}

bool rs_list_pack(const rs_file *file, rs_discovery *found, rs_log *log, rs_error *err)
{
    listing l = {.file = file, .arena = &found->tree.arena};
    if (!rs_file_part_open(file->path, &l.part, err))
        return rs_wrap(err, "%s", file->path);
    rs_log entries = {0};
    bool ok = read_header(&l, err) && read_heads(&l, err) && read_loose_entries(&l, &entries, err);
    rs_file_part_close(&l.part);
    if (ok) {
        rs_log_adopt(log, &entries);
        RS_EACH (const rs_capture, record, l.records)
            if (record->packed->head.kind != RS_RECORD_LOG)
                RS_PUSH(found->captures, *record);
    }
    rs_log_free(&entries);
    RS_FREE(l.records);
    return ok;
}

bool rs_read_record_body(const rs_packed *packed, char **body, rs_error *err)
{
    const rs_record_head *head = &packed->head;
    *body = rs_resize(NULL, head->body_size, 1);
    rs_file_part part;
    if (!rs_file_part_open(packed->pack, &part, err))
        return rs_wrap(err, "%s", packed->pack);
    bool ok = read_at(&part, packed->pack, packed->offset + RS_RECORD_HEAD_SIZE + head->path_size, *body,
                      head->body_size, err);
    rs_file_part_close(&part);
    return ok && (rs_checksum(0, (rs_str){*body, head->body_size}) == head->body_checksum ||
                  damaged(packed->pack, packed->offset, "the record there does not match its checksum", err));
}

bool rs_read_packed_facts(const rs_capture *capture, const rs_request *request, rs_parts parts,
                          rs_capture_facts *facts, rs_error *err)
{
    const rs_packed *packed = capture->packed;
    *facts = (rs_capture_facts){.scope = capture->scope, .data_bytes = capture->data_bytes};
    facts->path = rs_arena_copy(&facts->arena, rs_str_of(capture->path));
    char *body;
    rs_error fault;
    bool ok = rs_read_record_body(packed, &body, err) &&
              (rs_decode_record((rs_str){body, packed->head.body_size}, packed->head.version, request, parts,
                                facts, &fault) ||
               damaged(packed->pack, packed->offset, fault.message, err));
    free(body);
    return ok;
}
