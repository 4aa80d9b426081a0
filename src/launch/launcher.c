#include "launch/launcher.h"

#include "base/clock.h"
#include "base/decimal.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    const char *name, *title;
    const char *signs[3]; /* variables that its launcher sets */
} mpi_family;

enum { OPEN_MPI, MPICH };

/* Intel MPI and MVAPICH count as MPICH. */
static const mpi_family families[] = {
    [OPEN_MPI] = {"openmpi", "Open MPI", {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK"}},
    [MPICH] = {"mpich", "MPICH", {"PMI_SIZE", "PMI_ID"}},
};

/* The first of these variables that holds a number, else `otherwise`. */
static int launcher_number(const char *const *names, int otherwise)
{
    uint64_t value;
    for (; *names; names++) {
        const char *text = getenv(*names);
        if (text && rs_unsigned_parse(rs_str_of(text), &value) && value <= INT_MAX)
            return (int)value;
    }
    return otherwise;
}

int rs_launcher_rank(void)
{
    return launcher_number((const char *const[]){"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMI_ID", "PMIX_RANK",
                                                 "SLURM_PROCID", NULL},
                           0);
}

static int launched_count(int otherwise)
{
    return launcher_number(
        (const char *const[]){"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", NULL}, otherwise);
}

bool rs_launcher_started_several(void)
{
    return launched_count(getenv("PMI_ID") || getenv("PMIX_RANK") ? 2 : 1) > 1;
}

bool rs_launcher_may_lose_codes(void)
{
    return getenv(families[MPICH].signs[0]) || getenv(families[MPICH].signs[1]);
}

rs_mpi_mail rs_launcher_mail(void)
{
    enum { MOST_RANKS = 128 }; /* every two have a box */
    int local =
        launcher_number((const char *const[]){"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", NULL}, 0);
    return local == launched_count(-1) && local <= MOST_RANKS ? RS_MAIL_BY_MEMORY : RS_MAIL_BY_MESSAGE;
}

/* Beside the program, or where it was built, so that a program that was copied alone still runs. */
static bool find_plugin(const mpi_family *family, char path[PATH_MAX])
{
    char program[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", program, sizeof program);
    rs_str folders[] = {rs_path_parent((rs_str){program, length > 0 ? (size_t)length : 0}),
#ifdef RS_PLUGIN_FOLDER
                        RS_STR(RS_PLUGIN_FOLDER)
#endif
    };
    for (size_t i = 0; i < RS_COUNT(folders); i++)
        if (snprintf(path, PATH_MAX, "%.*s/ringside-%s.so", (int)folders[i].len, folders[i].at,
                     family->name) < PATH_MAX &&
            access(path, F_OK) == 0)
            return true;
    return false;
}

static bool choose_plugin(char path[PATH_MAX], rs_error *err)
{
    const char *asked = getenv("RINGSIDE_MPI");
    if (asked && *asked) {
        for (size_t i = 0; i < RS_COUNT(families); i++)
            if (strcmp(asked, families[i].name) == 0 && find_plugin(&families[i], path))
                return true;
        return rs_fail(
            err, RS_ERR_USAGE,
            "RINGSIDE_MPI is \"%s\"; it takes mpich or openmpi, for which ringside-<name>.so must be built",
            asked);
    }
    /* The first sign is certain. The second is also set by launchers that serve any MPI, such as Slurm. */
    for (size_t sign = 0; sign < 2; sign++) {
        for (size_t i = 0; i < RS_COUNT(families); i++) {
            if (!getenv(families[i].signs[sign]))
                continue;
            if (find_plugin(&families[i], path))
                return true;
            if (sign == 0)
                return rs_fail(
                    err, RS_ERR_USAGE,
                    "the launcher is %s's, but this program has no ringside-%s.so beside it; start it "
                    "with the mpirun of the MPI that it was built for, or build it with "
                    "`ringside-build-plugin <its mpicc>`, or in the source with make MPI_HOME=<where %s is>",
                    families[i].title, families[i].name, families[i].title);
        }
    }
    /* MPICH starts faster alone. */
    for (size_t i = RS_COUNT(families); i--;)
        if (find_plugin(&families[i], path))
            return true;
    return rs_fail(err, RS_ERR_INPUT,
                   "neither ringside-mpich.so nor ringside-openmpi.so is beside this program; "
                   "run ringside-build-plugin, or from a build copy the whole of bin/");
}

const rs_mpi *rs_launcher_load_mpi(rs_error *err)
{
    char path[PATH_MAX];
    if (!choose_plugin(path, err))
        return NULL;
    /* Open MPI's own plug-ins look for its symbols in the global scope. */
    void *plugin = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    const rs_mpi *mpi = plugin ? dlsym(plugin, RS_MPI_ENTRY) : NULL;
    if (!mpi)
        rs_error_set(
            err, RS_ERR_INPUT,
            "cannot load %s: %s; add MPI's lib folder to LD_LIBRARY_PATH on every node, or build again", path,
            dlerror());
    return mpi;
}

bool rs_launcher_check(const rs_mpi_facts *facts, rs_error *err)
{
    int started = launched_count(facts->size);
    return (started == facts->size && rs_launcher_rank() < facts->size) ||
           rs_fail(
               err, RS_ERR_USAGE,
               "the launcher does not match %s: it started %d processes, but MPI sees a job of %d; start the "
               "program with that MPI's own mpirun, or build it with make MPI_HOME=<the launcher's MPI>",
               facts->library, (int)rs_max(started, rs_launcher_rank() + 1), facts->size);
}

static void greet_every_peer(const rs_mpi *mpi, const rs_mpi_facts *facts)
{
    enum { MOST_RANKS = 256 }; /* each pair costs a connection */
    static char told, heard[MOST_RANKS];
    if (facts->size > MOST_RANKS)
        return;
    int error = 0;
    for (int peer = 0; !error && peer < facts->size; peer++)
        if (peer != facts->rank &&
            !(error = mpi->begin_transfer(RS_MPI_CONTROL, &heard[peer], 1, peer, false)))
            error = mpi->begin_transfer(RS_MPI_CONTROL, &told, 1, peer, true);
    for (bool is_done = false; !error && !is_done; sched_yield())
        error = mpi->test(RS_MPI_CONTROL, &is_done);
}

/* Over UCX's TCP, MPICH 4.0 shuts down by asking each peer that it sent to for a receipt, and stops answering
 * once it has its own. A late rank then waits for ever, unless all its peers need its receipt too, and it has
 * not given that early, while it still polled for a message. */
void rs_launcher_finalize(const rs_mpi *mpi, const rs_mpi_facts *facts, bool spans_nodes)
{
    if (spans_nodes && facts->is_mpich_over_ucx) {
        greet_every_peer(mpi, facts);
        rs_sleep(0.5);
    }
    mpi->finalize();
}

void rs_launcher_abort(const rs_mpi *mpi, int exit_code)
{
    /* The launcher needs a moment to pass on what was printed. */
    rs_sleep(0.2);
    /* Across a dead link, MPI can hang in this too. */
    alarm(10);
    if (mpi)
        mpi->abort(exit_code);
    _exit(exit_code);
}
