#include "read/repeats.h"

#include "base/stable_hash.h"
#include "read/pack/records.h"

uint64_t rs_hash_rank_marks(uint64_t hash, const rs_rank *rank)
{
    int64_t marks[] = {rank->id, rank->device, rank->process_id, rank->captured_ns,
                       rank->steps.count ? rank->steps.at[0].computing_ns : 0};
    return rs_stable_hash(hash, RS_KEY(marks));
}

/* The folders above a capture are left out: they depend on where the command was typed. */
uint64_t rs_hash_capture_marks(const char *path, int64_t data_bytes)
{
    return rs_stable_hash(rs_stable_hash(RS_EMPTY_HASH, rs_path_name(rs_str_of(path))), RS_KEY(data_bytes));
}

static uint64_t fingerprint(const rs_capture *capture, const rs_capture_result *result)
{
    uint64_t hash = rs_hash_capture_marks(capture->path, capture->data_bytes);
    RS_EACH (const rs_rank, rank, result->ranks)
        hash = rs_hash_rank_marks(hash, rank);
    return hash;
}

void rs_drop_packed_repeats(const rs_capture *captures, rs_capture_result *results, size_t count)
{
    rs_arena scratch = {0};
    rs_names seen = {.arena = &scratch};
    const char **origins = rs_alloc(count, sizeof *origins); /* the pack of each that was seen, or NULL */
    /* Files come first, since they have the events too. */
    for (int packed = 0; packed <= 1; packed++) {
        for (size_t i = 0; i < count; i++) {
            if ((captures[i].packed != NULL) != packed || !results[i].ranks.count)
                continue;
            const char *origin = captures[i].packed ? captures[i].packed->pack : NULL;
            uint64_t key = fingerprint(&captures[i], &results[i]);
            size_t known = seen.texts.count, place = rs_names_add(&seen, RS_KEY(key));
            if (place == known)
                origins[place] = origin;
            else if (origins[place] != origin)
                rs_capture_result_free(&results[i]);
        }
    }
    free(origins);
    rs_names_free(&seen);
    rs_arena_free(&scratch);
}
