#include "base/archive_scan.h"

#include "base/file_part.h"
#include "base/memory.h"
#include "base/stream.h"
#include "base/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>

enum {
    TAR_BLOCK = 512,
    TAR_MAGIC_AT = 257,
    /* Where libarchive jumps from header to header, a large read would be wasted. */
    FIRST_READ = 4096,
    LARGEST_READ = 256 << 10,
    MOST_PADDING = 16 << 20
};

struct rs_archive_scan {
    struct archive *reader;
    rs_archive_kind kind;
    rs_file_part part;
    int64_t position;
    size_t read_size;
    /* libarchive's own gzip is slower, checks no CRC, and drops the last whole bytes of a cut-off file. */
    rs_stream *gzip;
    rs_progress consumed, *progress;
    int64_t reported;
    bool lacks_directory;
    const char *fault;
    locale_t utf8, usual_locale;
    rs_arena arena;
    char buffer[LARGEST_READ];
};

size_t rs_archive_ending(rs_str path)
{
    static const char *const endings[] = {".zip",     ".tar",  ".tar.gz",  ".tgz",
                                          ".tar.zst", ".tzst", ".tar.zstd"};
    for (size_t i = 0; i < RS_COUNT(endings); i++) {
        size_t length = strlen(endings[i]);
        if (path.len > length && rs_str_starts_nocase(rs_str_after(path, path.len - length), endings[i]))
            return length;
    }
    return 0;
}

/* pzstd starts with a frame that is to be skipped. */
static bool is_zstd(rs_str head)
{
    return rs_str_starts(head, "\x28\xb5\x2f\xfd") || rs_str_starts(head, "\x50\x2a\x4d\x18");
}

/* The oldest layout has no magic, but every one has a checksum in octal that ends in NUL or a space. */
static bool is_tar(rs_str head, bool has_ending)
{
    enum { CHECKSUM_AT = 148 };
    return head.len == TAR_BLOCK &&
           (rs_str_starts(rs_str_after(head, TAR_MAGIC_AT), "ustar") ||
            (has_ending && rs_is_digit(head.at[CHECKSUM_AT]) && !head.at[TAR_MAGIC_AT]));
}

rs_archive_kind rs_archive_kind_of(const char *path)
{
    char bytes[TAR_BLOCK];
    rs_error unused;
    rs_stream *stream = rs_stream_open(path, NULL, &unused);
    if (!stream)
        return RS_NO_ARCHIVE;
    rs_str head = {bytes, rs_stream_read_all(stream, bytes, sizeof bytes)};
    bool is_gzip = rs_stream_is_compressed(stream), has_ending = rs_archive_ending(rs_str_of(path));
    rs_stream_close(stream);
    /* What torch.save and spreadsheets write are zip files too. */
    bool is_document = rs_str_contains(head, "/data.pkl") || rs_str_contains(head, ".xml");
    if (!is_gzip && rs_str_starts(head, "PK\3\4"))
        return has_ending || !is_document ? RS_ZIP : RS_NO_ARCHIVE;
    /* Before tar, whose header shows through where zstd could not compress. */
    if (!is_gzip && is_zstd(head))
        return RS_TAR_ZSTD;
    return !is_tar(head, has_ending) ? RS_NO_ARCHIVE : is_gzip ? RS_TAR_GZIP : RS_TAR;
}

static void report_progress(rs_archive_scan *scan, int64_t done)
{
    done = rs_min(done, scan->part.size);
    rs_progress_add(scan->progress, done - scan->reported, 0);
    scan->reported = done;
}

static la_ssize_t give_bytes(struct archive *reader, void *context, const void **bytes)
{
    rs_archive_scan *scan = context;
    *bytes = scan->buffer;
    ssize_t count = scan->gzip
                        ? (ssize_t)rs_stream_read(scan->gzip, scan->buffer, sizeof scan->buffer)
                        : rs_file_part_read(&scan->part, scan->position, scan->buffer, scan->read_size);
    if (count < 0) {
        archive_set_error(reader, errno, "the disk gave a read error");
        return ARCHIVE_FATAL;
    }
    scan->position += count;
    scan->read_size = (size_t)rs_min(LARGEST_READ, 4 * (int64_t)scan->read_size);
    rs_progress_add(&scan->consumed, scan->gzip ? 0 : count, 0);
    report_progress(scan, rs_archive_scan_consumed(scan));
    return count;
}

static la_int64_t seek(struct archive *reader, void *context, la_int64_t offset, int whence)
{
    (void)reader;
    rs_archive_scan *scan = context;
    scan->position = rs_file_part_seek(&scan->part, scan->position, offset, whence);
    scan->read_size = FIRST_READ;
    return scan->position;
}

static la_int64_t skip(struct archive *reader, void *context, la_int64_t count)
{
    int64_t before = ((rs_archive_scan *)context)->position;
    return seek(reader, context, count, SEEK_CUR) - before;
}

static const char *cause_of_failure(rs_archive_scan *scan)
{
    const char *cause = scan->gzip ? rs_stream_fault(scan->gzip) : NULL;
    cause = cause ? cause : archive_error_string(scan->reader);
    return rs_text_printable(&scan->arena, rs_str_trim(rs_str_of(cause ? cause : "it ends early")));
}

static bool start_reader(rs_archive_scan *scan, int (*support_format)(struct archive *))
{
    archive_read_free(scan->reader);
    scan->reader = archive_read_new();
    scan->position = 0;
    scan->read_size = FIRST_READ;
    support_format(scan->reader);
    /* A libarchive without the library would run the zstd program, and says so with a warning. */
    if (scan->kind == RS_TAR_ZSTD && archive_read_support_filter_zstd(scan->reader) != ARCHIVE_OK) {
        archive_set_error(scan->reader, ENOTSUP, "this libarchive was built without zstd");
        return false;
    }
    if (!scan->gzip)
        archive_read_set_seek_callback(scan->reader, seek);
    return archive_read_open2(scan->reader, scan, NULL, give_bytes, scan->gzip ? NULL : skip, NULL) ==
           ARCHIVE_OK;
}

static bool start(rs_archive_scan *scan, rs_error *err)
{
    bool is_zip = scan->kind == RS_ZIP;
    if (start_reader(scan,
                     is_zip ? archive_read_support_format_zip_seekable : archive_read_support_format_tar))
        return true;
    scan->lacks_directory = is_zip;
    return (is_zip && start_reader(scan, archive_read_support_format_zip_streamable)) ||
           rs_fail(err, RS_ERR_INPUT,
                   "it cannot be read as a %s archive (%s). Copy it again, or unpack it first",
                   is_zip ? "zip" : "tar", cause_of_failure(scan));
}

rs_archive_scan *rs_archive_scan_open(const char *path, rs_archive_kind kind, rs_progress *progress,
                                      rs_error *err)
{
    rs_archive_scan *scan = rs_alloc(1, sizeof *scan);
    scan->kind = kind;
    scan->progress = progress;
    /* libarchive drops names that the locale cannot spell. */
    scan->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    scan->usual_locale = uselocale(scan->utf8);
    bool ok = rs_file_part_open(path, &scan->part, err);
    rs_progress_add(progress, 0, scan->part.size);
    if (ok && (kind != RS_TAR_GZIP || (scan->gzip = rs_stream_open(path, &scan->consumed, err))) &&
        start(scan, err))
        return scan;
    rs_archive_scan_close(scan);
    return NULL;
}

static bool survives(rs_archive_scan *scan, int64_t status)
{
    if (status == ARCHIVE_FATAL && !scan->fault)
        scan->fault = cause_of_failure(scan);
    return !scan->fault;
}

/* libarchive takes any end between two entries for a good one. */
static const char *fault_at_end(rs_archive_scan *scan, int64_t end_of_entries)
{
    if (scan->kind == RS_ZIP)
        return scan->lacks_directory ? "its directory is missing" : NULL;
    /* gzip's checksum comes last. */
    for (size_t read = 0, count = 1; scan->gzip && count && read < MOST_PADDING; read += count)
        count = rs_stream_read(scan->gzip, scan->buffer, sizeof scan->buffer);
    if (scan->gzip && rs_stream_fault(scan->gzip))
        return rs_stream_fault(scan->gzip);
    return archive_filter_bytes(scan->reader, 0) == end_of_entries ? "its end mark is missing" : NULL;
}

bool rs_archive_scan_next(rs_archive_scan *scan, rs_archive_entry *entry)
{
    if (scan->fault)
        return false;
    struct archive_entry *header;
    int64_t end_of_entries = archive_filter_bytes(scan->reader, 0);
    int status = archive_read_next_header(scan->reader, &header);
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
        scan->fault = status == ARCHIVE_EOF ? fault_at_end(scan, end_of_entries) : cause_of_failure(scan);
        return false;
    }
    const char *name = archive_entry_pathname(header), *hard = archive_entry_hardlink(header),
               *symbolic = archive_entry_symlink(header);
    bool lies_plain = scan->kind == RS_TAR && !archive_entry_sparse_count(header);
    *entry = (rs_archive_entry){.type = hard                                         ? RS_ENTRY_HARD_LINK
                                        : symbolic                                   ? RS_ENTRY_SYMBOLIC_LINK
                                        : archive_entry_filetype(header) == AE_IFREG ? RS_ENTRY_FILE
                                                                                     : RS_ENTRY_OTHER,
                                .name = name ? name : archive_entry_pathname_utf8(header),
                                .target = hard ? hard : symbolic,
                                .size = rs_max(archive_entry_size(header), 0),
                                .offset = lies_plain ? archive_filter_bytes(scan->reader, 0) : -1,
                                .is_encrypted = archive_entry_is_encrypted(header)};
    return true;
}

bool rs_archive_scan_read(rs_archive_scan *scan, char *buffer, size_t room, size_t *count, rs_error *err)
{
    la_ssize_t got = 1;
    for (*count = 0; got > 0 && *count < room; *count += (size_t)rs_max(got, 0))
        got = archive_read_data(scan->reader, buffer + *count, room - *count);
    /* With its directory, a zip file can go on after a damaged entry. */
    return got >= 0 ||
           rs_fail(err, RS_ERR_INPUT, "%s", survives(scan, got) ? cause_of_failure(scan) : scan->fault);
}

bool rs_archive_scan_skip(rs_archive_scan *scan)
{
    return !scan->fault && survives(scan, archive_read_data_skip(scan->reader));
}

int64_t rs_archive_scan_consumed(const rs_archive_scan *scan)
{
    return atomic_load(&scan->consumed.done);
}

const char *rs_archive_scan_fault(const rs_archive_scan *scan)
{
    return scan->fault;
}

void rs_archive_scan_close(rs_archive_scan *scan)
{
    report_progress(scan, scan->part.size);
    archive_read_free(scan->reader);
    rs_stream_close(scan->gzip);
    rs_file_part_close(&scan->part);
    uselocale(scan->usual_locale);
    if (scan->utf8)
        freelocale(scan->utf8);
    rs_arena_free(&scan->arena);
    free(scan);
}
