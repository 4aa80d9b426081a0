#include "fuzz/bundle.h"

#include <archive.h>
#include <archive_entry.h>
#include <ctype.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#define MARK "\n@@ "

enum { LONGEST_NAME = 160, OPEN_FOLDERS = 16 };

typedef struct {
    char name[LONGEST_NAME + 1];
    rs_str content;
} member;

/* No name can hold "..", so no file lands outside the folder. */
static void tame_name(rs_str raw, char *name)
{
    size_t len = raw.len < LONGEST_NAME ? raw.len : LONGEST_NAME;
    for (size_t i = 0; i < len; i++) {
        char c = raw.at[i];
        bool is_safe =
            isalnum((unsigned char)c) || c == '-' || c == '/' || (c == '.' && i && name[i - 1] != '.');
        name[i] = is_safe ? c : '_';
    }
    name[len] = 0;
}

static const char *find_or_end(rs_str text, const char *wanted)
{
    const char *found = memmem(text.at, text.len, wanted, strlen(wanted));
    return found ? found : text.at + text.len;
}

static bool next_member(rs_str *rest, member *m)
{
    *rest = rs_str_after(*rest, (size_t)(find_or_end(*rest, MARK) - rest->at));
    if (!rest->len)
        return false;
    *rest = rs_str_after(*rest, strlen(MARK));
    rs_str name = {rest->at, (size_t)(find_or_end(*rest, "\n") - rest->at)};
    tame_name(name, m->name);
    *rest = rs_str_after(*rest, name.len + (name.len < rest->len));
    m->content = (rs_str){rest->at, (size_t)(find_or_end(*rest, MARK) - rest->at)};
    return true;
}

void bundle_write_files(rs_str bundle, const char *folder)
{
    for (member m; next_member(&bundle, &m);) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, m.name);
        for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
            *slash = 0;
            mkdir(path, S_IRWXU);
        }
        FILE *file = fopen(path, "w");
        if (file) {
            fwrite(m.content.at, 1, m.content.len, file);
            fclose(file);
        }
    }
}

void bundle_write_zip(rs_str bundle, const char *path)
{
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_zip_set_compression_store(zip);
    archive_write_open_filename(zip, path);
    for (member m; next_member(&bundle, &m);) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, m.name);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, (la_int64_t)m.content.len);
        if (*m.name && archive_write_header(zip, entry) == ARCHIVE_OK)
            archive_write_data(zip, m.content.at, m.content.len);
        archive_entry_free(entry);
    }
    archive_write_close(zip);
    archive_write_free(zip);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
