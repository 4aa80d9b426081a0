#include "read/discover/copies.h"

#include "base/file_part.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "base/stable_hash.h"

enum { SAMPLE_SIZE = 4096, BLOCK_SIZE = 32 << 10 };

typedef struct candidate {
    rs_file *file;
    size_t source;   /* 0 for the tree, else its archive's place from 1 */
    uint64_t sample; /* of its bytes, where another source has its name and size */
    bool is_doubtful;
    const struct candidate *original;
} candidate;

static int compare_looks(const candidate *x, const candidate *y)
{
    return x->file->size != y->file->size ? RS_ORDER(x->file->size, y->file->size)
           : x->sample != y->sample
               ? RS_ORDER(x->sample, y->sample)
               : strcmp(rs_path_name(rs_str_of(x->file->path)).at, rs_path_name(rs_str_of(y->file->path)).at);
}

static int by_looks(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return compare_looks(a, b);
}

static void take_sample(void *context, size_t index)
{
    candidate *c = (candidate *)context + index;
    rs_file_part part;
    rs_error unused;
    if (!c->is_doubtful || !rs_file_part_open(c->file->path, &part, &unused))
        return;
    char bytes[SAMPLE_SIZE];
    for (int64_t half = 0; half <= 2; half++) {
        ssize_t count =
            rs_file_part_read(&part, rs_max(part.size - SAMPLE_SIZE, 0) * half / 2, bytes, sizeof bytes);
        c->sample = rs_stable_hash(c->sample, (rs_str){bytes, (size_t)rs_max(count, 0)});
    }
    rs_file_part_close(&part);
}

static bool have_same_bytes(const char *path, const char *other_path)
{
    rs_file_part one = {.fd = -1}, other = one;
    rs_error unused;
    char ours[BLOCK_SIZE], theirs[BLOCK_SIZE];
    bool same = rs_file_part_open(path, &one, &unused) && rs_file_part_open(other_path, &other, &unused);
    for (int64_t offset = 0; same && offset < one.size; offset += BLOCK_SIZE) {
        ssize_t count = rs_file_part_read(&one, offset, ours, sizeof ours);
        same = count > 0 && count == rs_file_part_read(&other, offset, theirs, sizeof theirs) &&
               memcmp(ours, theirs, (size_t)count) == 0;
    }
    rs_file_part_close(&one);
    rs_file_part_close(&other);
    return same;
}

static void confirm(void *context, size_t index)
{
    candidate *c = (candidate *)context + index;
    if (c->original && !have_same_bytes(c->file->path, c->original->file->path))
        c->original = NULL;
}

/* The sort is stable, so among those that look alike the earliest source comes first. */
static void pair_up(candidate *all, size_t count)
{
    rs_sort(all, count, sizeof *all, by_looks, NULL);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_looks(&all[first], &all[end]) == 0)
            end++;
        for (size_t i = first; i < end; i++) {
            all[i].is_doubtful = all[first].source != all[end - 1].source;
            all[i].original = all[i].source != all[first].source ? &all[first] : NULL;
        }
    }
}

void rs_mark_copies(const rs_tree *tree, rs_unpacked *archives, size_t count, int threads)
{
    RS_VEC(candidate) all = {0};
    RS_EACH (const rs_folder, folder, tree->folders)
        RS_EACH (rs_file, file, folder->files)
            RS_PUSH(all, (candidate){.file = file});
    for (size_t i = 0; i < count; i++)
        RS_EACH (rs_file, file, archives[i].files)
            if (!file->is_left_packed)
                RS_PUSH(all, (candidate){.file = file, .source = i + 1});
    pair_up(all.at, all.count);
    rs_parallel_for(threads, all.count, take_sample, all.at);
    pair_up(all.at, all.count);
    rs_parallel_for(threads, all.count, confirm, all.at);
    RS_EACH (const candidate, c, all) {
        if (!c->original)
            continue;
        c->file->id = c->original->file->id;
        archives[c->source - 1].original = c->original->file->path;
    }
    RS_EACH (const candidate, c, all)
        if (c->source && !c->original)
            archives[c->source - 1].original = NULL;
    RS_FREE(all);
}
