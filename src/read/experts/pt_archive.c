#include "read/experts/pt_archive.h"

#include "base/file_part.h"
#include "base/sort.h"
#include "base/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>

enum { MOST_BYTES = 1 << 30, BLOCK_BYTES = 1 << 16 };

typedef struct {
    rs_file_part part;
    int64_t position;
    char block[BLOCK_BYTES];
} source;

static la_ssize_t give_bytes(struct archive *zip, void *context, const void **bytes)
{
    (void)zip;
    source *file = context;
    ssize_t count = rs_file_part_read(&file->part, file->position, file->block, sizeof file->block);
    file->position += rs_max(count, 0);
    *bytes = file->block;
    return count;
}

static la_int64_t seek(struct archive *zip, void *context, la_int64_t offset, int whence)
{
    (void)zip;
    source *file = context;
    return file->position = rs_file_part_seek(&file->part, file->position, offset, whence);
}

static int by_name(const void *a, const void *b, const void *context)
{
    (void)context;
    return strcmp(((const rs_pt_member *)a)->name, ((const rs_pt_member *)b)->name);
}

static bool damaged(struct archive *zip, rs_arena *arena, rs_error *err)
{
    const char *cause = archive_error_string(zip);
    return rs_fail(err, RS_ERR_INPUT, "its ZIP archive is cut short or damaged (%s); copy or save it again",
                   rs_text_printable(arena, rs_str_trim(rs_str_of(cause ? cause : "no cause is told"))));
}

static bool check_start(const source *file, rs_error *err)
{
    char bytes[32];
    ssize_t size = rs_file_part_read(&file->part, 0, bytes, sizeof bytes);
    if (size < 0)
        return rs_fail(err, RS_ERR_INPUT, "cannot read it: %s", strerror(errno));
    if (rs_str_starts((rs_str){bytes, (size_t)size}, "PK"))
        return true;
    static const char legacy_magic[] = "\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
    if (memmem(bytes, (size_t)size, legacy_magic, sizeof legacy_magic - 1))
        return rs_fail(err, RS_ERR_INPUT,
                       "it is in the legacy format of PyTorch before 1.6; convert it with "
                       "torch.save(torch.load(OLD, weights_only=True), NEW)");
    return rs_fail(err, RS_ERR_INPUT, "it is %s; give a file that torch.save wrote",
                   size ? "not a ZIP archive" : "empty");
}

/* The size that a header claims is not trusted: room grows with the bytes that really come. */
static bool read_member(struct archive *zip, rs_arena *arena, rs_pt_archive *archive, rs_error *err)
{
    rs_pt_member *member = RS_LAST(archive->members);
    for (size_t room = 0;;) {
        if (member->size == room) {
            room = 2 * room + 64;
            member->bytes = rs_resize(member->bytes, room, 1);
        }
        size_t wanted = (size_t)rs_min((int64_t)(room - member->size), BLOCK_BYTES);
        la_ssize_t size = archive_read_data(zip, member->bytes + member->size, wanted);
        if (size <= 0)
            return size == 0 || damaged(zip, arena, err);
        member->size += (size_t)size;
        archive->size += (size_t)size;
        if (archive->size > MOST_BYTES)
            return rs_fail(err, RS_ERR_INPUT, "it holds more than 1 GiB; save the counts alone");
    }
}

static bool read_members(struct archive *zip, source *file, rs_arena *arena, rs_pt_archive *archive,
                         rs_error *err)
{
    archive_read_support_format_zip_seekable(zip);
    archive_read_set_seek_callback(zip, seek);
    if (archive_read_open(zip, file, NULL, give_bytes, NULL) != ARCHIVE_OK)
        return damaged(zip, arena, err);
    struct archive_entry *entry;
    for (int status; (status = archive_read_next_header(zip, &entry)) != ARCHIVE_EOF;) {
        const char *name = status < ARCHIVE_WARN ? NULL : archive_entry_pathname(entry);
        if (!name)
            return damaged(zip, arena, err);
        const char *slash = strchr(name, '/');
        if (!slash)
            continue;
        RS_PUSH(archive->members, (rs_pt_member){.name = rs_arena_copy(arena, rs_str_of(slash + 1))});
        if (!read_member(zip, arena, archive, err))
            return false;
    }
    RS_SORT(archive->members, by_name, NULL);
    return true;
}

bool rs_pt_archive_read(const char *path, rs_arena *arena, rs_pt_archive *archive, rs_error *err)
{
    source *file = rs_alloc(1, sizeof *file);
    /* The folder is named after the file, and libarchive drops names that the locale cannot spell. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), usual = uselocale(utf8);
    struct archive *zip = archive_read_new();
    bool ok = rs_file_part_open(path, &file->part, err) && check_start(file, err) &&
              read_members(zip, file, arena, archive, err);
    archive_read_free(zip);
    uselocale(usual);
    if (utf8)
        freelocale(utf8);
    rs_file_part_close(&file->part);
    free(file);
    return ok;
}

const rs_pt_member *rs_pt_archive_find(const rs_pt_archive *archive, const char *name)
{
    const rs_pt_member *members = archive->members.at, key = {.name = name};
    size_t count = rs_count_before(members, archive->members.count, sizeof key, &key, by_name);
    return count && strcmp(members[count - 1].name, name) == 0 ? &members[count - 1] : NULL;
}

void rs_pt_archive_free(rs_pt_archive *archive)
{
    RS_EACH (rs_pt_member, member, archive->members)
        free(member->bytes);
    RS_FREE(archive->members);
}
