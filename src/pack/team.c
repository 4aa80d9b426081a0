#include "pack/team.h"

#include "base/clock.h"
#include "launch/interrupt.h"
#include "launch/launcher.h"
#include "store/pack_encode.h"

#include <sched.h>
#include <unistd.h>

enum { NUMBER_SIZE = 8, MOST_AT_ONCE = 1 << 30 };

static bool mpi_passed(rs_team *team, int error, int peer, rs_error *err)
{
    char reason[256];
    if (!error)
        return true;
    team->is_broken = true;
    team->mpi->explain(error, reason, sizeof reason);
    return rs_fail(
        err, RS_ERR_INPUT,
        "process %d on %s lost process %d, so no pack is written: %s. Run it again without that node",
        team->self.rank, team->self.host, peer, reason);
}

/* Large transfers move only while both ends poll. They begin once the receiver has said that it is ready, so
 * all long waits are for a few bytes, and those are slept through. */
static int await(const rs_team *team, size_t size)
{
    const double short_wait_s = 0.0005, nap_s = 0.001;
    for (double start_s = rs_seconds_now();;) {
        bool is_done;
        int error = team->mpi->test(RS_MPI_DATA, &is_done);
        if (error || is_done)
            return error;
        if (size <= NUMBER_SIZE && rs_seconds_now() > start_s + short_wait_s)
            rs_sleep(nap_s);
        else
            sched_yield();
    }
}

bool rs_team_join(rs_team *team, bool stays_alone, rs_error *err)
{
    *team = (rs_team){.self.size = 1};
    gethostname(team->self.host, sizeof team->self.host - 1);
    if (stays_alone || !rs_launcher_started_several())
        return true;
    const rs_mpi *mpi = rs_launcher_load_mpi(err);
    if (!mpi) {
        rs_error cause = *err;
        return rs_fail(
            err, cause.kind,
            "%s. For an installed ringside, run ringside-build-plugin; to pack without MPI, add --no-mpi",
            cause.message);
    }
    int error = mpi->init(RS_NO_MAIL, &team->self);
    if (error)
        return rs_fail(err, RS_ERR_INPUT, "MPI could not start (error %d); to pack without it, add --no-mpi",
                       error);
    if (!rs_launcher_check(&team->self, err)) {
        mpi->finalize();
        return false;
    }
    team->mpi = mpi;
    rs_catch_interrupts(mpi, team->self.rank, "ringside: ");
    return true;
}

void rs_team_leave(rs_team *team, const rs_error *err)
{
    if (!team->mpi)
        return;
    if (team->is_broken) {
        /* The abort ends this process before any front end could print. */
        fprintf(stderr, "ringside: %s\n", err->message);
        rs_launcher_abort(team->mpi, EXIT_FAILURE);
    }
    int elsewhere = team->self.node_leader != 0;
    rs_mpi_call any = {.kind = RS_MPI_ALL_REDUCE,
                       .number = RS_MPI_SIGNED,
                       .width = sizeof elsewhere,
                       .op = RS_MPI_MAX,
                       .recv = &elsewhere,
                       .count = 1};
    if (team->mpi->begin(RS_MPI_DATA, &any) == 0)
        await(team, sizeof elsewhere);
    rs_stop_heeding_interrupts();
    rs_launcher_finalize(team->mpi, &team->self, elsewhere);
}

static bool transfer(rs_team *team, int peer, char *bytes, size_t size, bool sends, rs_error *err)
{
    int error = 0;
    for (size_t done = 0; !error && done < size; done += MOST_AT_ONCE)
        error = team->mpi->begin_transfer(RS_MPI_DATA, bytes + done,
                                          (int)rs_min((int64_t)(size - done), MOST_AT_ONCE), peer, sends);
    return mpi_passed(team, error ? error : await(team, size), peer, err);
}

bool rs_team_send(rs_team *team, int peer, const rs_message *message, rs_error *err)
{
    char size[NUMBER_SIZE], ready;
    rs_put_little_endian(size, sizeof size, message->count);
    return transfer(team, peer, size, sizeof size, true, err) &&
           transfer(team, peer, &ready, 1, false, err) &&
           transfer(team, peer, message->at, message->count, true, err);
}

bool rs_team_receive(rs_team *team, int peer, rs_message *message, rs_error *err)
{
    char size[NUMBER_SIZE], ready = 1;
    if (!transfer(team, peer, size, sizeof size, false, err))
        return false;
    RS_FREE(*message);
    RS_RESERVE(*message, rs_get_little_endian(size, sizeof size));
    message->count = message->capacity;
    return transfer(team, peer, &ready, 1, true, err) &&
           transfer(team, peer, message->at, message->count, false, err);
}

void rs_message_put(rs_message *message, uint64_t number)
{
    rs_put_little_endian(rs_record_extend(message, NUMBER_SIZE), NUMBER_SIZE, number);
}

void rs_message_put_bytes(rs_message *message, rs_str bytes)
{
    rs_message_put(message, bytes.len);
    if (bytes.len)
        memcpy(rs_record_extend(message, bytes.len), bytes.at, bytes.len);
}

static rs_str take(rs_str *rest, uint64_t size)
{
    rs_str taken = {rest->at, size < rest->len ? size : rest->len};
    *rest = rs_str_after(*rest, taken.len);
    return taken;
}

uint64_t rs_message_take(rs_str *rest)
{
    rs_str bytes = take(rest, NUMBER_SIZE);
    return rs_get_little_endian(bytes.at, bytes.len);
}

rs_str rs_message_take_bytes(rs_str *rest)
{
    return take(rest, rs_message_take(rest));
}
