#include "collective/backends/mpi_profile.h"

#include "base/clock.h"
#include "base/new_file.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

static void put_head(rs_json_writer *out, const rs_world *world)
{
    rs_put_object(out, NULL);
    rs_put_int(out, "schemaVersion", 1);
    rs_put_string(out, "ringside_benchmark", world->program);
    rs_put_object(out, "distributedInfo");
    rs_put_string(out, "backend", "mpi");
    rs_put_int(out, "rank", world->rank);
    rs_put_int(out, "world_size", world->size);
    rs_put_array(out, "pg_config");
    rs_put_object(out, NULL);
    rs_put_string(out, "pg_name", "0");
    rs_put_string(out, "pg_desc", "default_pg");
    rs_put_int(out, "pg_size", world->size);
    rs_put_object_end(out);
    rs_put_array_end(out);
    rs_put_object_end(out);
    rs_put_string(out, "host_name", world->members[world->rank].host);
    rs_put_int(out, "baseTimeNanoseconds", rs_clock_ns(CLOCK_REALTIME) - rs_clock_ns(CLOCK_MONOTONIC));
    rs_put_array(out, "traceEvents");
}

static bool cannot_write(const rs_mpi_profile *profile, rs_error *err)
{
    return rs_fail(err, RS_ERR_INPUT, "cannot write %s: %s", profile->path, strerror(errno));
}

bool rs_mpi_profile_open(rs_mpi_profile *profile, const rs_backend *backend, rs_error *err)
{
    const rs_world *world = backend->world;
    char run[128];
    snprintf(run, sizeof run, "%s_%s", world->program, rs_date_now().text);
    for (char *colon = run; (colon = strchr(colon, ':'));)
        *colon = '-';
    rs_world_broadcast(world, run, sizeof run, 0);
    if (!backend->settings->profiling)
        return true;
    const char *folder = backend->settings->profiling_path;
    snprintf(profile->path, PATH_MAX, "%s/%s/rank%d.pt.trace.json", folder, run, world->rank);
    if (!rs_make_folders_above(profile->path, 0777, err) ||
        !((profile->out.file = fopen(profile->path, "wx")) || cannot_write(profile, err)))
        return rs_wrap(err, "HCCL_TEST_PROFILING_PATH must name a folder that you can write");
    profile->rank_count = world->size;
    put_head(&profile->out, world);
    rs_world_say(world, "%s: profiling; see it with: ringside analyze %s/%s", world->program, folder, run);
    return true;
}

static void begin_event(rs_json_writer *out, const char *name, int64_t start_ns, int64_t end_ns)
{
    rs_put_object(out, NULL);
    rs_put_string(out, "ph", "X");
    rs_put_string(out, "cat", "user_annotation");
    rs_put_string(out, "name", name);
    rs_put_int(out, "pid", getpid());
    rs_put_int(out, "tid", getpid());
    rs_put_us(out, "ts", start_ns);
    rs_put_us(out, "dur", end_ns - start_ns);
}

static void put_call(rs_mpi_profile *profile, const rs_traced_call *call)
{
    rs_json_writer *out = &profile->out;
    char name[64];
    snprintf(name, sizeof name, "mpi:%s", call->operation);
    begin_event(out, name, call->start_ns, call->end_ns);
    rs_put_object(out, "args");
    rs_put_int(out, "In msg nelems", (int64_t)call->bytes);
    rs_put_string(out, "dtype", "Byte");
    rs_put_string(out, "Process Group Name", "0");
    rs_put_int(out, "Group size", profile->rank_count);
    rs_put_object_end(out);
    rs_put_object_end(out);
}

void rs_mpi_profile_end_step(rs_mpi_profile *profile)
{
    if (!profile->calls.count)
        return;
    char name[64];
    snprintf(name, sizeof name, "ProfilerStep#%" PRId64, ++profile->step);
    begin_event(&profile->out, name, profile->calls.at->start_ns, RS_LAST(profile->calls)->end_ns);
    rs_put_object_end(&profile->out);
    RS_EACH (const rs_traced_call, call, profile->calls)
        put_call(profile, call);
    profile->calls.count = 0;
    /* What a job has done before it hangs is the most wanted. */
    fflush(profile->out.file);
}

bool rs_mpi_profile_close(rs_mpi_profile *profile, rs_error *err)
{
    if (!rs_mpi_profile_is_on(profile))
        return true;
    rs_mpi_profile_end_step(profile);
    rs_put_array_end(&profile->out);
    rs_put_object_end(&profile->out);
    RS_FREE(profile->calls);
    bool is_whole = !ferror(profile->out.file);
    return (fclose(profile->out.file) == 0 && is_whole) || cannot_write(profile, err);
}
