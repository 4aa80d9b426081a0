/* archive_scan.h: goes once through the entries of a zip or tar archive, with libarchive.
 * No other format is enabled, and no other program is ever started. */
#pragma once
#include "base/arena.h"
#include "base/error.h"
#include "base/progress.h"

#include <stdint.h>

typedef enum { RS_NO_ARCHIVE, RS_ZIP, RS_TAR, RS_TAR_GZIP, RS_TAR_ZSTD } rs_archive_kind;

typedef struct {
    enum { RS_ENTRY_FILE, RS_ENTRY_HARD_LINK, RS_ENTRY_SYMBOLIC_LINK, RS_ENTRY_OTHER } type;
    /* As the archive spells them, and until the next entry. The name is NULL when it cannot be decoded. */
    const char *name, *target;
    int64_t size;   /* as claimed; 0 when it is not told */
    int64_t offset; /* where its bytes stand in the archive as they are; -1 when they do not */
    bool is_encrypted;
} rs_archive_entry;

typedef struct rs_archive_scan rs_archive_scan;

/* The length of ".zip", ".tar.gz" or their like at the end of `path`; 0 when there is none. */
size_t rs_archive_ending(rs_str path);
/* By the first bytes, and by the name where those leave a doubt. */
rs_archive_kind rs_archive_kind_of(const char *path);

/* NULL on failure. The thread that opens a scan must close it. `progress` may be NULL. */
rs_archive_scan *rs_archive_scan_open(const char *path, rs_archive_kind kind, rs_progress *progress,
                                      rs_error *err);
/* False at the end, or at a fault. */
bool rs_archive_scan_next(rs_archive_scan *scan, rs_archive_entry *entry);
/* Fills `buffer` from the entry, or as far as that goes. Fails when the entry is damaged. */
bool rs_archive_scan_read(rs_archive_scan *scan, char *buffer, size_t room, size_t *count, rs_error *err);
/* Passes over the rest of the entry, and says whether all of it was there. */
bool rs_archive_scan_skip(rs_archive_scan *scan);
/* The bytes of the archive itself that have been read. */
int64_t rs_archive_scan_consumed(const rs_archive_scan *scan);
/* Why entries may be missing, or NULL. */
const char *rs_archive_scan_fault(const rs_archive_scan *scan);
void rs_archive_scan_close(rs_archive_scan *scan);
