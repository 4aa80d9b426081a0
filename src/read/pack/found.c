#include "read/pack/found.h"

#include "read/pack/records.h"

void rs_warn_of_pack(rs_log *log, const char *pack, const char *left_out, const char *fault)
{
    size_t prefix = strlen(pack) + strlen(": ");
    rs_warn(log, pack, "%s is left out: %s", left_out, strlen(fault) > prefix ? fault + prefix : fault);
}

bool rs_add_packed_captures(rs_discovery *found, rs_log *log, rs_error *err)
{
    rs_names seen = {.arena = &found->tree.arena};
    RS_VEC(const rs_file *) packs = {0};
    RS_EACH (const rs_folder, folder, found->tree.folders)
        RS_EACH (const rs_file, file, folder->files)
            if (file->trait == RS_FILE_PACK && rs_names_add_new(&seen, RS_KEY(file->id)))
                RS_PUSH(packs, file);
    bool ok = true;
    for (size_t i = 0; ok && i < packs.count; i++) {
        const rs_file *file = packs.at[i];
        if (rs_list_pack(file, found, log, err))
            continue;
        ok = !file->named_by_user && (found->captures.count || i + 1 < packs.count);
        if (ok)
            rs_warn_of_pack(log, file->path, "it", err->message);
    }
    RS_FREE(packs);
    rs_names_free(&seen);
    return ok;
}
