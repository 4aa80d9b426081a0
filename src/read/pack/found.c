#include "read/pack/found.h"

#include "read/pack/records.h"

#include <sys/stat.h>

void rs_warn_of_pack(rs_log *log, const char *pack, const char *left_out, const char *fault)
{
    size_t prefix = strlen(pack) + strlen(": ");
    rs_warn(log, pack, "%s is left out: %s", left_out, strlen(fault) > prefix ? fault + prefix : fault);
}

void rs_warn_of_patterns_on_pack(const rs_request *request, const char *pack, rs_log *log)
{
    if (request->comm_patterns.count)
        rs_warn(log, pack,
                "--comm-pattern cannot change what is packed; give it when packing the profile's files");
}

static bool says_anonymized(const rs_log *log, size_t first_note)
{
    for (size_t i = first_note; i < log->notes.count; i++)
        if (strcmp(log->notes.at[i].kind, RS_ANONYMIZED_NOTE) == 0)
            return true;
    return false;
}

bool rs_add_packed_captures(const rs_request *request, rs_discovery *found, rs_log *log, rs_error *err)
{
    rs_names seen = {.arena = &found->tree.arena};
    RS_VEC(const rs_file *) packs = {0};
    struct stat status;
    if (request->earlier_pack && stat(request->earlier_pack, &status) == 0) {
        rs_file_id earlier = {status.st_dev, status.st_ino};
        rs_names_add(&seen, RS_KEY(earlier));
    }
    RS_EACH (const rs_folder, folder, found->tree.folders)
        RS_EACH (const rs_file, file, folder->files)
            if (file->trait == RS_FILE_PACK && rs_names_add_new(&seen, RS_KEY(file->id)))
                RS_PUSH(packs, file);
    bool ok = true, is_mixed = found->captures.count || packs.count > 1;
    for (size_t i = 0; ok && i < packs.count; i++) {
        const rs_file *file = packs.at[i];
        size_t first_note = log->notes.count;
        if (rs_list_pack(file, found, log, err)) {
            if (is_mixed && says_anonymized(log, first_note))
                rs_warn(log, file->path,
                        "it is anonymized, so its hosts and groups do not match those of the other input. "
                        "Merge first, and anonymize the whole");
            continue;
        }
        ok = !file->named_by_user && (found->captures.count || i + 1 < packs.count);
        if (ok)
            rs_warn_of_pack(log, file->path, "it", err->message);
    }
    RS_FREE(packs);
    rs_names_free(&seen);
    return ok;
}
