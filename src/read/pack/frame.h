/* frame.h: the outer layout of a pack, for its reader and its writer. docs/packs.md describes it. */
#pragma once
#include "base/str.h"

#include <stdint.h>

#define RS_PACK_EXTENSION ".rspack"
/* The kind of the note by which a pack says that its names were replaced. */
#define RS_ANONYMIZED_NOTE "anonymized"
#define RS_PACK_START "\x89RSPACK\n"
#define RS_PACK_END "RSPACK.\n"

enum {
    RS_PACK_VERSION = 1,
    RS_PACK_MARK_SIZE = 8,
    RS_PACK_HEADER_SIZE = RS_PACK_MARK_SIZE + 4 + 4, /* then the version, and a checksum of both */
    RS_PACK_TRAILER_SIZE =
        8 + 4 + RS_PACK_MARK_SIZE, /* the count of records, and a checksum of their heads */
    RS_RECORD_HEAD_SIZE = 28,      /* without the path that ends it */
    /* A section unpacks to at most this many times its size, so that memory follows the size of the file. */
    RS_PACK_MOST_EXPANSION = 64
};

/* The sizes of a million captures can be added. */
#define RS_MOST_CAPTURE_BYTES (INT64_C(1) << 42)

typedef enum { RS_RECORD_LOG, RS_RECORD_FOLDER, RS_RECORD_FILE, RS_RECORD_CLUSTER } rs_record_kind;

typedef struct {
    uint16_t version; /* each record has its own, so that a merge can copy those of older packs */
    uint16_t kind;
    uint32_t path_size;
    uint64_t body_size;
    uint64_t data_bytes;
    uint32_t body_checksum;
} rs_record_head;

static inline uint64_t rs_get_little_endian(const char *bytes, size_t size)
{
    uint64_t value = 0;
    while (size--)
        value = value << 8 | (unsigned char)bytes[size];
    return value;
}

static inline void rs_put_little_endian(char *bytes, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++, value >>= 8)
        bytes[i] = (char)value;
}

static inline rs_record_head rs_get_record_head(const char *bytes)
{
    return (rs_record_head){.version = (uint16_t)rs_get_little_endian(bytes, 2),
                            .kind = (uint16_t)rs_get_little_endian(bytes + 2, 2),
                            .path_size = (uint32_t)rs_get_little_endian(bytes + 4, 4),
                            .body_size = rs_get_little_endian(bytes + 8, 8),
                            .data_bytes = rs_get_little_endian(bytes + 16, 8),
                            .body_checksum = (uint32_t)rs_get_little_endian(bytes + 24, 4)};
}

static inline void rs_put_record_head(char *bytes, const rs_record_head *head)
{
    rs_put_little_endian(bytes, 2, head->version);
    rs_put_little_endian(bytes + 2, 2, head->kind);
    rs_put_little_endian(bytes + 4, 4, head->path_size);
    rs_put_little_endian(bytes + 8, 8, head->body_size);
    rs_put_little_endian(bytes + 16, 8, head->data_bytes);
    rs_put_little_endian(bytes + 24, 4, head->body_checksum);
}

/* Numbers near zero get short codes, and RS_UNKNOWN gets 0. */
static inline uint64_t rs_code_of_number(uint64_t bits)
{
    return ((bits << 1) ^ (0 - (bits >> 63))) + 1;
}

static inline uint64_t rs_number_of_code(uint64_t code)
{
    code--;
    return (code >> 1) ^ (0 - (code & 1));
}

/* The code of a string or a shared row: none, one that is new, or this much more than the place of an earlier
 * one. */
enum { RS_CODE_NONE, RS_CODE_NEW, RS_CODE_EARLIER };
