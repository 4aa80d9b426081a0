/* records.h: lists the records of a pack, and reads one. Every error names the pack and the remedy. */
#pragma once
#include "read/capture_facts.h"
#include "read/discover/discover.h"
#include "read/pack/frame.h"

struct rs_packed {
    const char *pack;
    bool named_by_user; /* damage is then an error; in a pack that lay in a folder, a warning */
    int64_t offset;     /* of the record's head */
    rs_record_head head;
};

static inline rs_scope rs_scope_of_record(unsigned kind)
{
    return kind == RS_RECORD_FILE      ? RS_SCOPE_FILE
           : kind == RS_RECORD_CLUSTER ? RS_SCOPE_CLUSTER
                                       : RS_SCOPE_FOLDER;
}

/* Adds the pack's captures to `found`, and its loose warnings and notes to `log`; on failure, nothing. */
bool rs_list_pack(const rs_file *file, rs_discovery *found, rs_log *log, rs_error *err);
/* Fails unless the checksum is right. Free `*body` either way. */
bool rs_read_record_body(const rs_packed *packed, char **body, rs_error *err);
/* Gives a packed capture's identities, steps and logs, and `parts` unless the request skips its rank. Free
 * the facts either way. */
bool rs_read_packed_facts(const rs_capture *capture, const rs_request *request, rs_parts parts,
                          rs_capture_facts *facts, rs_error *err);
