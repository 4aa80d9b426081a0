#include "store/pack.h"

#include "base/checksum.h"
#include "base/sort.h"
#include "read/capture.h"
#include "read/pack/decode.h"
#include "read/pack/records.h"
#include "store/pack_encode.h"

static void start_record(const char *path, rs_pack_record *record)
{
    size_t size = strlen(path);
    *record = (rs_pack_record){0};
    memcpy(rs_record_extend(record, RS_RECORD_HEAD_SIZE + size) + RS_RECORD_HEAD_SIZE, path, size);
}

void rs_pack_facts(rs_record_kind kind, const rs_capture_facts *facts, rs_pack_record *record)
{
    start_record(facts->path, record);
    size_t body_at = record->count;
    rs_encode_record(facts, record);
    rs_str body = {record->at + body_at, record->count - body_at};
    rs_put_record_head(record->at, &(rs_record_head){.version = RS_PACK_VERSION,
                                                     .kind = (uint16_t)kind,
                                                     .path_size = (uint32_t)(body_at - RS_RECORD_HEAD_SIZE),
                                                     .body_size = body.len,
                                                     .data_bytes = (uint64_t)rs_min(facts->data_bytes,
                                                                                    RS_MOST_CAPTURE_BYTES),
                                                     .body_checksum = rs_checksum(0, body)});
}

static bool copy_record(const rs_capture *capture, rs_pack_record *record, rs_error *err)
{
    rs_record_head head = capture->packed->head;
    char *body;
    bool ok = rs_read_record_body(capture->packed, &body, err);
    if (ok) {
        start_record(capture->path, record);
        head.path_size = (uint32_t)(record->count - RS_RECORD_HEAD_SIZE);
        rs_put_record_head(record->at, &head);
        memcpy(rs_record_extend(record, head.body_size), body, head.body_size);
    }
    free(body);
    return ok;
}

bool rs_pack_capture(const rs_capture *capture, const rs_request *request, rs_pack_record *record,
                     rs_error *err)
{
    static const rs_record_kind kinds[] = {[RS_SCOPE_FOLDER] = RS_RECORD_FOLDER,
                                           [RS_SCOPE_FILE] = RS_RECORD_FILE,
                                           [RS_SCOPE_CLUSTER] = RS_RECORD_CLUSTER};
    *record = (rs_pack_record){0};
    rs_capture_facts facts;
    bool ok = true;
    if (capture->packed) {
        ok = rs_read_packed_facts(capture, request, 0, &facts, err) && copy_record(capture, record, err);
    } else {
        rs_capture_read_facts(capture, request, &facts);
        rs_pack_facts(kinds[facts.scope], &facts, record);
    }
    rs_capture_facts_free(&facts);
    return ok;
}

bool rs_pack_record_facts(rs_str record, rs_parts parts, rs_capture_facts *facts, rs_error *err)
{
    rs_record_head head = rs_get_record_head(record.at);
    *facts =
        (rs_capture_facts){.scope = rs_scope_of_record(head.kind), .data_bytes = (int64_t)head.data_bytes};
    facts->path = rs_arena_copy(&facts->arena, (rs_str){record.at + RS_RECORD_HEAD_SIZE, head.path_size});
    return rs_decode_record(rs_str_after(record, RS_RECORD_HEAD_SIZE + (size_t)head.path_size), head.version,
                            &(rs_request){.only_rank = RS_EVERY_RANK}, parts, facts, err) ||
           rs_wrap(err, "the digest of %s is damaged", facts->path);
}

void rs_pack_log_entry(const rs_log_entry *entry, rs_pack_record *record)
{
    rs_capture_facts facts = {.path = entry->path ? entry->path : ""};
    rs_source_facts source = {0};
    if (entry->kind)
        RS_PUSH(source.log.notes, *entry);
    else
        RS_PUSH(source.log.warnings, *entry);
    RS_PUSH(facts.sources, source);
    rs_pack_facts(RS_RECORD_LOG, &facts, record);
    rs_capture_facts_free(&facts);
}

int rs_pack_record_order(rs_str a, rs_str b)
{
    rs_record_head x = rs_get_record_head(a.at), y = rs_get_record_head(b.at);
    if ((x.kind == RS_RECORD_LOG) != (y.kind == RS_RECORD_LOG))
        return x.kind == RS_RECORD_LOG ? -1 : 1;
    rs_arena scratch = {0};
    int order = strverscmp(rs_arena_copy(&scratch, (rs_str){a.at + RS_RECORD_HEAD_SIZE, x.path_size}),
                           rs_arena_copy(&scratch, (rs_str){b.at + RS_RECORD_HEAD_SIZE, y.path_size}));
    rs_arena_free(&scratch);
    return order ? order : a.len != b.len ? RS_ORDER(a.len, b.len) : memcmp(a.at, b.at, a.len);
}

rs_pack_writer rs_pack_start(FILE *stream)
{
    char header[RS_PACK_HEADER_SIZE] = RS_PACK_START;
    rs_str checked = {header, RS_PACK_MARK_SIZE + 4};
    rs_put_little_endian(header + RS_PACK_MARK_SIZE, 4, RS_PACK_VERSION);
    rs_pack_writer writer = {.stream = stream, .checksum = rs_checksum(0, checked)};
    rs_put_little_endian(header + checked.len, 4, writer.checksum);
    fwrite(header, 1, sizeof header, stream);
    return writer;
}

void rs_pack_add(rs_pack_writer *writer, rs_str record)
{
    size_t head_size = RS_RECORD_HEAD_SIZE + (size_t)rs_get_record_head(record.at).path_size;
    writer->checksum = rs_checksum(writer->checksum, (rs_str){record.at, head_size});
    writer->count++;
    fwrite(record.at, 1, record.len, writer->stream);
}

void rs_pack_finish(rs_pack_writer *writer)
{
    char trailer[RS_PACK_TRAILER_SIZE - RS_PACK_MARK_SIZE];
    rs_put_little_endian(trailer, 8, writer->count);
    rs_put_little_endian(trailer + 8, 4, writer->checksum);
    fwrite(trailer, 1, sizeof trailer, writer->stream);
    fputs(RS_PACK_END, writer->stream);
}
