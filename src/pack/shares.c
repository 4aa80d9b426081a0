#include "pack/shares.h"

#include "base/file_part.h"
#include "base/sort.h"
#include "base/stable_hash.h"
#include "read/capture.h"
#include "read/pack/records.h"

/* What some processes all see. On a common file system there is just one. */
typedef RS_VEC(int) view;

typedef struct {
    uint32_t view;
    uint32_t place; /* among that view's captures */
} sighting;

typedef struct {
    int64_t cost;
    size_t reader_count;
    RS_VEC(sighting) sightings;
} task;

typedef struct {
    rs_arena arena;
    rs_names offers, keys; /* number the views and the tasks */
    RS_VEC(view) views;
    RS_VEC(task) tasks;
} planner;

static uint64_t mix(uint64_t hash, uint64_t number)
{
    return rs_scramble(hash ^ number);
}

/* Of the file itself, or of the archive that holds it. */
static uint64_t mix_identity(uint64_t hash, const char *file)
{
    struct stat status;
    if (!rs_stat_outer(file, &status))
        return hash;
    return mix(mix(mix(hash, status.st_ino), (uint64_t)status.st_mtim.tv_sec),
               (uint64_t)status.st_mtim.tv_nsec);
}

/* Equal on all machines that mount the same files, which a device's number is not. Two nodes' own files may
 * share a path, and must not be taken for one. */
static uint64_t key_of(const rs_capture *capture)
{
    uint64_t hash = rs_stable_hash(RS_EMPTY_HASH, rs_str_of(capture->path));
    if (capture->packed)
        return mix(mix(hash, capture->packed->head.body_size), capture->packed->head.body_checksum);
    RS_EACH (const rs_file *const, file, capture->files)
        hash = mix(hash, (uint64_t)(*file)->size);
    return capture->files.count ? mix_identity(hash, capture->files.at[0]->path) : hash;
}

static void add_offer(planner *p, int process, rs_str offer)
{
    uint32_t number = rs_names_add(&p->offers, offer);
    if (number == p->views.count) {
        RS_PUSH(p->views, (view){0});
        for (uint32_t place = 0; offer.len; place++) {
            uint64_t key = rs_message_take(&offer), cost = rs_message_take(&offer);
            uint32_t known = rs_names_add(&p->keys, RS_KEY(key));
            if (known == p->tasks.count)
                RS_PUSH(p->tasks, (task){.cost = (int64_t)cost});
            RS_PUSH(p->tasks.at[known].sightings, (sighting){number, place});
        }
    }
    RS_PUSH(p->views.at[number], process);
}

/* Those with the least choice come first, so that the others can even out the load. */
static int by_choice_and_cost(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const task *x = a, *y = b;
    return x->reader_count != y->reader_count ? RS_ORDER(x->reader_count, y->reader_count)
                                              : RS_ORDER(y->cost, x->cost);
}

static void deal(planner *p, rs_message *shares, size_t process_count)
{
    RS_EACH (task, each, p->tasks)
        RS_EACH (const sighting, seen, each->sightings)
            each->reader_count += p->views.at[seen->view].count;
    RS_SORT(p->tasks, by_choice_and_cost, NULL);
    int64_t *loads = rs_alloc(process_count, sizeof *loads);
    RS_EACH (const task, each, p->tasks) {
        int idlest = -1;
        uint32_t place = 0;
        RS_EACH (const sighting, seen, each->sightings) {
            RS_EACH (const int, process, p->views.at[seen->view]) {
                if (idlest >= 0 && loads[*process] >= loads[idlest])
                    continue;
                idlest = *process;
                place = seen->place;
            }
        }
        if (idlest < 0)
            continue;
        loads[idlest] += each->cost + 1;
        rs_message_put(&shares[idlest], place);
    }
    free(loads);
}

/* Takes the first process's offer in `own`, and leaves its share there. */
static bool plan(rs_team *team, rs_message *own, rs_error *err)
{
    planner p = {.offers.arena = &p.arena, .keys.arena = &p.arena};
    size_t count = (size_t)team->self.size;
    bool ok = true;
    for (int process = 0; ok && process < team->self.size; process++) {
        ok = !process || rs_team_receive(team, process, own, err);
        if (ok)
            add_offer(&p, process, own->count ? rs_bytes_of(own) : RS_STR(""));
    }
    rs_message *shares = rs_alloc(count, sizeof *shares);
    deal(&p, shares, count);
    RS_MOVE(*own, shares[0]);
    for (int process = 1; process < team->self.size; process++) {
        ok = ok && rs_team_send(team, process, &shares[process], err);
        RS_FREE(shares[process]);
    }
    free(shares);
    RS_EACH (task, each, p.tasks)
        RS_FREE(each->sightings);
    RS_EACH (view, each, p.views)
        RS_FREE(*each);
    RS_FREE(p.tasks);
    RS_FREE(p.views);
    rs_names_free(&p.offers);
    rs_names_free(&p.keys);
    rs_arena_free(&p.arena);
    return ok;
}

static int by_cost(const void *a, const void *b, const void *unused)
{
    (void)unused;
    int64_t x = rs_capture_cost(*(const rs_capture *const *)a),
            y = rs_capture_cost(*(const rs_capture *const *)b);
    return RS_ORDER(y, x);
}

bool rs_agree_on_shares(rs_team *team, const rs_discovery *found, rs_share *share, rs_error *err)
{
    rs_message message = {0};
    RS_EACH (const rs_capture, capture, found->captures) {
        rs_message_put(&message, key_of(capture));
        rs_message_put(&message, (uint64_t)rs_capture_cost(capture));
    }
    bool ok = team->self.rank
                  ? rs_team_send(team, 0, &message, err) && rs_team_receive(team, 0, &message, err)
                  : plan(team, &message, err);
    *share = (rs_share){0};
    for (rs_str places = rs_bytes_of(&message); ok && places.len;) {
        uint64_t place = rs_message_take(&places);
        if (place < found->captures.count)
            RS_PUSH(*share, &found->captures.at[place]);
    }
    RS_SORT(*share, by_cost, NULL);
    RS_FREE(message);
    return ok;
}
