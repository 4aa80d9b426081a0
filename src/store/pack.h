/* pack.h: writes packs. docs/packs.md has the format, and read/pack opens them.
 * A pack is a run of records, each complete in itself, so to merge packs is to order their records.
 * rs_discover lists a pack's captures like any other, and puts its loose warnings and notes in the log. */
#pragma once
#include "read/capture_facts.h"
#include "read/discover/discover.h"
#include "read/pack/frame.h"

#include <stdio.h>

/* Plain bytes, the same on every machine. Its owner calls RS_FREE. */
typedef RS_VEC(char) rs_pack_record;

/* Reads every part of a capture, or copies it from its pack. The warnings on its files are stored with it.
 * It fails only on a damaged pack. Any number of threads may call it.
 * `request->patterns_matched` must have a place for each pattern. */
bool rs_pack_capture(const rs_capture *capture, const rs_request *request, rs_pack_record *record,
                     rs_error *err);
/* Gives the identities, steps and logs of a record that one of these functions made, and `parts`. Free the
 * facts either way. */
bool rs_pack_record_facts(rs_str record, rs_parts parts, rs_capture_facts *facts, rs_error *err);
void rs_pack_facts(rs_record_kind kind, const rs_capture_facts *facts, rs_pack_record *record);
/* A warning or note that belongs to no capture, such as those of rs_discover. */
void rs_pack_log_entry(const rs_log_entry *entry, rs_pack_record *record);

/* The order that makes a pack independent of who read what: log entries, then captures; each by path as
 * strverscmp orders them, then by bytes. */
int rs_pack_record_order(rs_str a, rs_str b);

typedef struct {
    FILE *stream;
    uint64_t count; /* of the records written */
    uint32_t checksum;
} rs_pack_writer;

/* Failed writes show in the stream's error flag. */
rs_pack_writer rs_pack_start(FILE *stream);
void rs_pack_add(rs_pack_writer *writer, rs_str record);
/* Writes the end, without which the pack counts as cut off. */
void rs_pack_finish(rs_pack_writer *writer);
