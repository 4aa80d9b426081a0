/* Preloaded between the benchmark and MPI, it plants the fault that the environment describes.
 *
 * FAULT        swap, drop, stale, bit, nan, overrun, stall, kill or error;
 *              late_init, late_signal, late_finalize or stuck_finalize
 * FAULT_RANKS  where, as in ",1,3,"
 * NODE_SIZE    cuts the job into nodes of so many ranks
 * LINGER_MS    how long each rank outlives its pipes to the launcher
 * CALL_S       seconds that a collective seems to take, times the rank + 1, times the call's number
 * SLOW_PAIRS   as in ",0>2,": these messages seem to take ten times as long as the others
 * SLOW_SENDS   limits that to each rank's first so many
 * WRONG_PAIRS  like SLOW_PAIRS: these arrive changed
 *
 * Time is added to the clock, and not spent, so that no test depends on the machine's speed. */
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each library has names of its own
#include <dlfcn.h>
#include <math.h>
#include <mpi.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static _Thread_local long added_s;

int clock_gettime(clockid_t clock, struct timespec *now)
{
    static _Thread_local int (*real)(clockid_t, struct timespec *);
    if (!real)
        *(void **)&real = dlsym(RTLD_NEXT, "clock_gettime");
    int result = real(clock, now);
    now->tv_sec += clock == CLOCK_MONOTONIC ? added_s : 0;
    return result;
}

static int number(const char *name, int otherwise)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

static int own_rank(void)
{
    return number("PMI_RANK", number("OMPI_COMM_WORLD_RANK", 0));
}

static bool lists(const char *name, const char *format, int first, int second)
{
    char item[32];
    const char *list = getenv(name);
    snprintf(item, sizeof item, format, first, second);
    return list && strstr(list, item);
}

static bool has_fault(const char *fault)
{
    const char *asked = getenv("FAULT");
    return asked && strcmp(asked, fault) == 0 && lists("FAULT_RANKS", ",%d,", own_rank(), 0);
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    while (has_fault("late_init"))
        pause();
    return PMPI_Init_thread(argc, argv, required, provided);
}

static void linger(void)
{
    closefrom(0);
    usleep(1000 * (useconds_t)number("LINGER_MS", 0));
}

int MPI_Finalize(void)
{
    if (has_fault("late_signal") || has_fault("stuck_finalize"))
        raise(SIGINT);
    while (has_fault("stuck_finalize"))
        pause();
    if (has_fault("late_finalize"))
        usleep(300000);
    if (getenv("LINGER_MS"))
        atexit(linger);
    return PMPI_Finalize();
}

int MPI_Comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm *newcomm)
{
    int size = number("NODE_SIZE", 0);
    return size ? PMPI_Comm_split(comm, own_rank() / size, key, newcomm)
                : PMPI_Comm_split_type(comm, split_type, key, info, newcomm);
}

int MPI_Get_processor_name(char *name, int *resultlen)
{
    int size = number("NODE_SIZE", 0);
    *resultlen = sprintf(name, "node%d", size ? own_rank() / size : 0);
    return MPI_SUCCESS;
}

static int complete(MPI_Request *request)
{
    int is_done = 0, error;
    while (!(error = PMPI_Test(request, &is_done, MPI_STATUS_IGNORE)) && !is_done)
        sched_yield();
    return error;
}

static void spoil(char *output, size_t bytes, size_t width)
{
    if (has_fault("bit"))
        output[bytes - width] ^= 1;
    if (has_fault("nan"))
        memcpy(output + 3 * width, &(float){NAN}, sizeof(float));
    if (has_fault("overrun"))
        memset(output + bytes, 0, width);
    for (size_t i = 0, half = bytes / 2; has_fault("swap") && i < half; i++) {
        char first = output[i];
        output[i] = output[half + i];
        output[half + i] = first;
    }
}

typedef enum { ALL_REDUCE, ALLTOALL, ALL_GATHER, BROADCAST } collective;

static int run(collective kind, const void *send, void *recv, int count, MPI_Datatype type, MPI_Op op,
               int root, MPI_Comm comm, MPI_Request *request)
{
    static long calls;
    bool is_data = comm == MPI_COMM_WORLD;
    int width, ranks;
    PMPI_Type_size(type, &width);
    PMPI_Comm_size(comm, &ranks);
    size_t bytes =
        (size_t)count * (size_t)width * (size_t)(kind == ALLTOALL || kind == ALL_GATHER ? ranks : 1);
    if (is_data && has_fault("kill"))
        raise(SIGKILL);
    while (is_data && has_fault("stall"))
        pause();
    if (is_data && has_fault("error"))
        return MPI_ERR_INTERN;
    char *spare = is_data ? calloc(bytes, 1) : NULL;
    if (is_data && has_fault("drop"))
        send = spare;
    /* The earlier calls have left a result there, and the checked one leaves it alone. */
    if (is_data && ++calls > 1 && has_fault("stale"))
        recv = spare;
    int error = kind == ALL_REDUCE   ? PMPI_Iallreduce(send, recv, count, type, op, comm, request)
                : kind == ALLTOALL   ? PMPI_Ialltoall(send, count, type, recv, count, type, comm, request)
                : kind == ALL_GATHER ? PMPI_Iallgather(send, count, type, recv, count, type, comm, request)
                                     : PMPI_Ibcast(recv, count, type, root, comm, request);
    if (!is_data)
        return error;
    error = error ? error : complete(request);
    spoil(recv, bytes, (size_t)width);
    added_s += number("CALL_S", 0) * (own_rank() + 1) * calls;
    free(spare);
    return error;
}

static int run_to_end(collective kind, const void *send, void *recv, int count, MPI_Datatype type, MPI_Op op,
                      int root, MPI_Comm comm)
{
    MPI_Request request = MPI_REQUEST_NULL;
    int error = run(kind, send, recv, count, type, op, root, comm, &request);
    return error ? error : complete(&request);
}

/* Each collective in both forms, since which one is used depends on the machine's cores. */
#define UNWRAP(...) __VA_ARGS__
#define INTERCEPT(blocking, beginning, parameters, ...)                   \
    int blocking(UNWRAP parameters, MPI_Comm comm)                        \
    {                                                                     \
        return run_to_end(__VA_ARGS__, comm);                             \
    }                                                                     \
    int beginning(UNWRAP parameters, MPI_Comm comm, MPI_Request *request) \
    {                                                                     \
        return run(__VA_ARGS__, comm, request);                           \
    }
#define BLOCKS \
    (const void *send, int count, MPI_Datatype type, void *recv, int same_count, MPI_Datatype same_type)

INTERCEPT(MPI_Allreduce, MPI_Iallreduce,
          (const void *send, void *recv, int count, MPI_Datatype type, MPI_Op op), ALL_REDUCE, send, recv,
          count, type, op, 0)
INTERCEPT(MPI_Alltoall, MPI_Ialltoall, BLOCKS, ALLTOALL, send, recv, count, type, MPI_OP_NULL, 0)
INTERCEPT(MPI_Allgather, MPI_Iallgather, BLOCKS, ALL_GATHER, send, recv, count, type, MPI_OP_NULL, 0)
INTERCEPT(MPI_Bcast, MPI_Ibcast, (void *recv, int count, MPI_Datatype type, int root), BROADCAST, NULL, recv,
          count, type, MPI_OP_NULL, root)

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    static int sends;
    if (comm == MPI_COMM_WORLD && getenv("SLOW_PAIRS")) {
        bool is_slow =
            lists("SLOW_PAIRS", ",%d>%d,", own_rank(), dest) && sends++ < number("SLOW_SENDS", 1 << 30);
        added_s += is_slow ? 1000 : 100;
    }
    while (comm == MPI_COMM_WORLD && has_fault("stall"))
        pause();
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    int error = PMPI_Irecv(buf, count, datatype, source, tag, comm, request);
    if (!error && comm == MPI_COMM_WORLD && lists("WRONG_PAIRS", ",%d>%d,", source, own_rank()) &&
        !(error = complete(request)))
        ((char *)buf)[count / 2] ^= 4;
    return error;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
