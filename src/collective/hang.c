#include "collective/hang.h"

#include "base/sort.h"
#include "collective/message.h"
#include "launch/launcher.h"

#include <inttypes.h>
#include <unistd.h>

static const char *place_text(rs_arena *arena, const rs_standing *standing, int rank)
{
    static const char *const phases[RS_PHASE_COUNT] = {
        [RS_PHASE_JOINING] = "MPI start-up",
        [RS_PHASE_SET_UP] = "set-up",
        [RS_PHASE_CONNECTING] = "communicator set-up",
        [RS_PHASE_ALLOCATING] = "allocation",
        [RS_PHASE_WARM_UP] = "warm-up",
        [RS_PHASE_TIMING] = "timed calls",
        [RS_PHASE_CHECKING] = "check",
        [RS_PHASE_REPORTING] = "reporting",
        [RS_PHASE_CLOSING] = "tear-down",
        [RS_PHASE_LEAVING] = "MPI shut-down",
    };
    const char *phase = rs_arena_format(arena, "phase \"%s\"", phases[standing->phase]);
    if (standing->size_bytes)
        phase = rs_arena_format(arena, "%s at size %" PRIu64, phase, standing->size_bytes);
    return standing->peer < 0
               ? phase
               : rs_arena_format(arena, "%s, rank %d with rank %d", phase, rank, standing->peer);
}

static void say_timeout(double timeout_s, const char *cause)
{
    rs_say("Error: timeout: no progress for %g s: %s. Ending the job; --timeout sets this limit.", timeout_s,
           cause);
}

void rs_hang_explain_own(const rs_standing *own, double timeout_s)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    rs_arena arena = {0};
    say_timeout(timeout_s,
                rs_arena_format(&arena, "rank %d on %s is in %s, and cannot ask the others where they are",
                                rs_launcher_rank(), host, place_text(&arena, own, rs_launcher_rank())));
    rs_arena_free(&arena);
}

/* A rank that is silent is furthest behind. Of two in the same call, the sleeping one is not polling for the
 * other. */
static int by_advance(const rs_standing *a, const rs_standing *b)
{
    if (!a->has_answered || !b->has_answered)
        return RS_ORDER(a->has_answered, b->has_answered);
    if (a->stage != b->stage)
        return RS_ORDER(a->stage, b->stage);
    if (a->is_asleep != b->is_asleep)
        return RS_ORDER(b->is_asleep, a->is_asleep);
    return RS_ORDER(a->progress, b->progress);
}

void rs_hang_explain(const rs_world *world, const rs_standing *standings, double timeout_s)
{
    int last = 0, last_heard = world->rank, count = 0;
    for (int rank = 0; rank < world->size; rank++) {
        if (by_advance(&standings[rank], &standings[last]) < 0)
            last = rank;
        if (standings[rank].has_answered && by_advance(&standings[rank], &standings[last_heard]) < 0)
            last_heard = rank;
    }
    rs_arena arena = {0};
    bool *blamed = rs_arena_alloc(&arena, (size_t)world->size, sizeof *blamed), on_one_node = true;
    const rs_member *member = &world->members[last];
    for (int rank = 0; rank < world->size; rank++) {
        blamed[rank] = by_advance(&standings[rank], &standings[last]) == 0;
        count += blamed[rank];
        on_one_node &= !blamed[rank] || world->members[rank].node == member->node;
    }
    const char *who =
        count == 1
            ? rs_arena_format(&arena, "rank %d on %s (process %d)", last, member->host, member->process_id)
            : rs_arena_format(&arena, "ranks %s on %s%s", rs_chosen_ranks_text(&arena, blamed, world->size),
                              member->host, on_one_node ? "" : " and other nodes");
    const char *place = place_text(&arena, &standings[last_heard], last_heard),
               *verb = count == 1 ? "is" : "are";
    const char *format =
        !standings[last].has_answered ? "%s %s silent (stopped, or cut off), while the others wait in %s"
        : count < world->size ? "%s %s stuck in %s, and the others wait; suspect that place, or a link to it"
        : count > 1 ? "%s %s all stuck in %s, none behind the others, so suspect a link or the library"
                    : "%s %s stuck in %s";
    const char *cause = rs_arena_format(&arena, format, who, verb, place);
    if (!standings[last].has_answered && 2 * count >= world->size)
        cause = rs_arena_format(&arena, "%s; rank %d on %s asked, and may itself be the one cut off", cause,
                                world->rank, world->members[world->rank].host);
    say_timeout(timeout_s, cause);
    rs_arena_free(&arena);
}
