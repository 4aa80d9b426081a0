#include "serve/upload.h"

#include "base/buffer.h"
#include "base/temp_space.h"
#include "base/unfinished.h"

#include <errno.h>
#include <ftw.h>
#include <sys/stat.h>

enum { LONGEST_NAME = 1024, DEEPEST = 16 };

/* Drops the parts that would lead elsewhere, and the characters that would upset a terminal. */
static char *safe_name(const char *name, rs_arena *arena, size_t *depth)
{
    char *safe = rs_arena_alloc(arena, strlen(name) + 1, 1), *end = safe;
    for (*depth = 0; *name; name += strspn(name, "/\\")) {
        size_t length = strcspn(name, "/\\");
        if (strspn(name, ".") < length) {
            if ((*depth)++)
                *end++ = '/';
            for (size_t i = 0; i < length; i++)
                *end++ = (char)((unsigned char)name[i] < ' ' || name[i] == 0x7f ? '_' : name[i]);
        }
        name += length;
    }
    return safe;
}

static bool cannot_keep(const char *name, rs_error *err)
{
    return rs_fail(err, RS_ERR_INPUT,
                   "%s: cannot write it to a temporary file: %s. Make room, or set TMPDIR to another folder",
                   name, strerror(errno));
}

/* Only this user can enter it. NULL on failure. */
static const char *new_private_folder(rs_arena *arena)
{
    char *parent = realpath(rs_temp_folder(), NULL);
    rs_defer_interrupts();
    char *folder = parent ? mkdtemp(rs_arena_format(arena, "%s/ringside-XXXXXX", parent)) : NULL;
    if (folder)
        rs_unfinished_add(folder);
    rs_allow_interrupts();
    free(parent);
    return folder;
}

bool rs_upload_add(rs_upload *upload, const char *name, size_t offset, rs_str piece, rs_error *err)
{
    size_t depth = 0;
    const char *safe = name && strlen(name) <= LONGEST_NAME ? safe_name(name, &upload->arena, &depth) : NULL;
    if (!depth || depth > DEEPEST)
        return rs_fail(err, RS_ERR_USAGE, "name: give the file's name, in at most %d bytes and %d parts",
                       LONGEST_NAME, DEEPEST);
    if (!offset)
        RS_PUSH(upload->files, (rs_uploaded_file){.name = safe});
    else if (!upload->files.count || strcmp(RS_LAST(upload->files)->name, safe) != 0 ||
             RS_LAST(upload->files)->bytes != offset)
        return rs_fail(err, RS_ERR_USAGE, "offset: %zu does not continue what was sent of %s", offset, safe);
    if (upload->files.count > RS_MOST_UPLOAD_FILES || upload->bytes + piece.len > (size_t)RS_MOST_UPLOAD_MIB
                                                                                      << 20)
        return rs_fail(err, RS_ERR_USAGE,
                       "an import takes at most %d files and %d MiB; give more to `ringside serve` with "
                       "--expert-load or --balanced",
                       RS_MOST_UPLOAD_FILES, RS_MOST_UPLOAD_MIB);
    if (!upload->spool && !(upload->spool = rs_temp_file()))
        return cannot_keep(safe, err);
    if (piece.len && fwrite(piece.at, 1, piece.len, upload->spool) != piece.len)
        return cannot_keep(safe, err);
    RS_LAST(upload->files)->bytes += piece.len;
    upload->bytes += piece.len;
    return true;
}

static bool copy_bytes(FILE *from, FILE *to, size_t count)
{
    char block[16 << 10];
    for (size_t size; count; count -= size) {
        size = count < sizeof block ? count : sizeof block;
        if (fread(block, 1, size, from) != size || fwrite(block, 1, size, to) != size)
            return false;
    }
    return true;
}

static bool unpack_file(rs_upload *upload, const rs_uploaded_file *file, rs_error *err)
{
    char *path = rs_arena_format(&upload->arena, "%s/%s", upload->folder, file->name);
    for (char *slash = path + strlen(upload->folder); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        rs_unfinished_mkdir(path, S_IRWXU); /* a failure that matters shows below */
    }
    FILE *copy = rs_unfinished_open(path, "wx");
    if (!copy && (errno == EEXIST || errno == ENOTDIR))
        return rs_fail(err, RS_ERR_USAGE, "%s: two of the files have this name; import their folder instead",
                       file->name);
    if (!copy)
        return cannot_keep(file->name, err);
    bool is_whole = copy_bytes(upload->spool, copy, file->bytes);
    return (fclose(copy) == 0 && is_whole) || cannot_keep(file->name, err);
}

static void add_chosen(rs_upload *upload, const char *name, rs_strings *chosen)
{
    const char *path =
        rs_arena_format(&upload->arena, "%s/%.*s", upload->folder, (int)strcspn(name, "/"), name);
    RS_EACH (const char *, earlier, *chosen)
        if (strcmp(*earlier, path) == 0)
            return;
    RS_PUSH(*chosen, path);
}

bool rs_upload_unpack(rs_upload *upload, rs_strings *chosen, rs_error *err)
{
    if (fseek(upload->spool, 0, SEEK_SET) != 0 || !(upload->folder = new_private_folder(&upload->arena)))
        return cannot_keep("the import", err);
    RS_EACH (const rs_uploaded_file, file, upload->files) {
        if (!unpack_file(upload, file, err))
            return false;
        add_chosen(upload, file->name, chosen);
    }
    return true;
}

const char *rs_upload_reword(const rs_upload *upload, const char *text, rs_arena *arena)
{
    if (!text)
        return NULL;
    rs_buffer worded;
    FILE *file = rs_buffer_open(&worded);
    for (const char *found; upload->folder && (found = strstr(text, upload->folder));) {
        fwrite(text, 1, (size_t)(found - text), file);
        text = found + strlen(upload->folder);
        if (*text == '/')
            text++;
        else
            fputs("the imported files", file);
    }
    fputs(text, file);
    text = rs_arena_copy(arena, rs_buffer_text(&worded));
    rs_buffer_free(&worded);
    return text;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

void rs_upload_free(rs_upload *upload)
{
    if (upload->folder) {
        nftw(upload->folder, remove_entry, DEEPEST, FTW_DEPTH | FTW_PHYS);
        rs_unfinished_forget(upload->folder);
    }
    if (upload->spool)
        fclose(upload->spool);
    RS_FREE(upload->files);
    rs_arena_free(&upload->arena);
    *upload = (rs_upload){0};
}
