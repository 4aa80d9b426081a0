#include "mpi/comm.h"
#include "mpi/mail.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct channel {
    MPI_Comm comm;
    MPI_Request *requests;
    int count, capacity;
} channels[RS_MPI_CHANNEL_COUNT];

static MPI_Op own_op;
static rs_mpi_combine_fn *own_combine;
static const void *own_context;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the signature
static void run_own_op(void *from, void *into, int *count, MPI_Datatype *type)
{
    (void)type;
    own_combine(own_context, from, into, (size_t)*count);
}

static void set_own_op(rs_mpi_combine_fn *combine, const void *context)
{
    own_combine = combine;
    own_context = context;
}

static int describe(rs_mpi_facts *facts)
{
    char library[MPI_MAX_LIBRARY_VERSION_STRING], host[MPI_MAX_PROCESSOR_NAME];
    int length, error;
    MPI_Comm all, node;
    MPI_Comm_rank(MPI_COMM_WORLD, &facts->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &facts->size);
    if ((error = MPI_Get_library_version(library, &length)) ||
        (error = MPI_Get_processor_name(host, &length)) || (error = rs_copy_world(&all)) ||
        (error = MPI_Comm_split_type(all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node)))
        return error;
    snprintf(facts->library, sizeof facts->library, "%.*s", (int)strcspn(library, ",\n"), library);
    facts->is_mpich_over_ucx = strstr(library, "ch4:ucx") != NULL;
    snprintf(facts->host, sizeof facts->host, "%.*s", (int)sizeof facts->host - 1, host);
    error = MPI_Allreduce(&facts->rank, &facts->node_leader, 1, MPI_INT, MPI_MIN, node);
    MPI_Comm_free(&node);
    MPI_Comm_free(&all);
    return error;
}

static int init(rs_mpi_mail mail, rs_mpi_facts *facts)
{
    int level;
    int error = MPI_Init_thread(NULL, NULL,
                                mail == RS_MAIL_BY_MESSAGE ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    if (error)
        return error;
    channels[RS_MPI_DATA].comm = MPI_COMM_WORLD;
    if ((error = MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN)) ||
        (error = rs_copy_world(&channels[RS_MPI_CONTROL].comm)) ||
        (error = MPI_Op_create(run_own_op, 1, &own_op)))
        return error;
    facts->has_mail = (mail != RS_MAIL_BY_MESSAGE || level == MPI_THREAD_MULTIPLE) && rs_mail_open(mail);
    return describe(facts);
}

static void finalize(void)
{
    for (int i = 0; i < RS_MPI_CHANNEL_COUNT; i++)
        free(channels[i].requests);
    MPI_Op_free(&own_op);
    rs_mail_close();
    MPI_Comm_free(&channels[RS_MPI_CONTROL].comm);
    MPI_Finalize();
}

static void abort_job(int exit_code)
{
    MPI_Abort(MPI_COMM_WORLD, exit_code);
}

static void explain(int error, char *text, size_t size)
{
    char reason[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(error, reason, &length);
    for (char *end = reason; (end = strchr(end, '\n'));)
        *end = ' ';
    snprintf(text, size, "%s", reason);
}

/* Types of a fixed width only: Open MPI 4.1 compares MPI_UNSIGNED_LONG as signed. */
static MPI_Datatype type_of(const rs_mpi_call *call)
{
    if (call->number == RS_MPI_REAL)
        return call->width == sizeof(float) ? MPI_FLOAT : MPI_DOUBLE;
    bool is_signed = call->number == RS_MPI_SIGNED;
    switch (call->width) {
    case 1:
        return is_signed ? MPI_INT8_T : MPI_UINT8_T;
    case 2:
        return is_signed ? MPI_INT16_T : MPI_UINT16_T;
    case 4:
        return is_signed ? MPI_INT32_T : MPI_UINT32_T;
    default:
        return is_signed ? MPI_INT64_T : MPI_UINT64_T;
    }
}

/* The blocking call, or with a request the one that only begins. */
#define EITHER(blocking, beginning, ...) \
    (request ? beginning(__VA_ARGS__, comm, request) : blocking(__VA_ARGS__, comm))

static int dispatch(MPI_Comm comm, const rs_mpi_call *c, MPI_Request *request)
{
    const MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MAX, MPI_MIN, own_op};
    MPI_Op op = ops[c->op];
    MPI_Datatype type = type_of(c);
    switch (c->kind) {
    case RS_MPI_ALL_REDUCE:
        return EITHER(MPI_Allreduce, MPI_Iallreduce, c->send ? c->send : MPI_IN_PLACE, c->recv, c->count,
                      type, op);
    case RS_MPI_REDUCE:
        return EITHER(MPI_Reduce, MPI_Ireduce, c->send, c->recv, c->count, type, op, c->root);
    case RS_MPI_BROADCAST:
        return EITHER(MPI_Bcast, MPI_Ibcast, c->recv, c->count, type, c->root);
    case RS_MPI_ALL_GATHER:
        return EITHER(MPI_Allgather, MPI_Iallgather, c->send, c->count, type, c->recv, c->count, type);
    case RS_MPI_ALL_GATHERV:
        return EITHER(MPI_Allgatherv, MPI_Iallgatherv, c->send, c->send_counts[0], type, c->recv,
                      c->recv_counts, c->recv_offsets, type);
    case RS_MPI_REDUCE_SCATTER:
        return EITHER(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, c->send, c->recv, c->count, type,
                      op);
    case RS_MPI_REDUCE_SCATTERV:
        return EITHER(MPI_Reduce_scatter, MPI_Ireduce_scatter, c->send, c->recv, c->send_counts, type, op);
    case RS_MPI_SCATTER:
        return EITHER(MPI_Scatter, MPI_Iscatter, c->send, c->count, type, c->recv, c->count, type, c->root);
    case RS_MPI_ALLTOALL:
        return EITHER(MPI_Alltoall, MPI_Ialltoall, c->send, c->count, type, c->recv, c->count, type);
    case RS_MPI_ALLTOALLV:
        return EITHER(MPI_Alltoallv, MPI_Ialltoallv, c->send, c->send_counts, c->send_offsets, type, c->recv,
                      c->recv_counts, c->recv_offsets, type);
    }
    return MPI_ERR_ARG;
}

/* NULL when memory has run out. */
static MPI_Request *add_request(struct channel *channel)
{
    if (channel->count == channel->capacity) {
        int capacity = 2 * channel->capacity + 16;
        MPI_Request *grown = realloc(channel->requests, (size_t)capacity * sizeof *grown);
        if (!grown)
            return NULL;
        channel->requests = grown;
        channel->capacity = capacity;
    }
    channel->requests[channel->count] = MPI_REQUEST_NULL;
    return &channel->requests[channel->count++];
}

static int run(rs_mpi_channel channel, const rs_mpi_call *call)
{
    return dispatch(channels[channel].comm, call, NULL);
}

static int begin(rs_mpi_channel channel, const rs_mpi_call *call)
{
    MPI_Request *request = add_request(&channels[channel]);
    return request ? dispatch(channels[channel].comm, call, request) : MPI_ERR_NO_MEM;
}

static int begin_transfer(rs_mpi_channel channel, void *buffer, int bytes, int peer, bool sends)
{
    MPI_Request *request = add_request(&channels[channel]);
    if (!request)
        return MPI_ERR_NO_MEM;
    return sends ? MPI_Isend(buffer, bytes, MPI_BYTE, peer, 0, channels[channel].comm, request)
                 : MPI_Irecv(buffer, bytes, MPI_BYTE, peer, 0, channels[channel].comm, request);
}

static int test(rs_mpi_channel index, bool *is_done)
{
    struct channel *channel = &channels[index];
    int has_ended = 1, error = MPI_SUCCESS;
    while (!error && has_ended && channel->count) {
        error = MPI_Test(&channel->requests[channel->count - 1], &has_ended, MPI_STATUS_IGNORE);
        channel->count -= has_ended ? 1 : 0;
    }
    *is_done = !channel->count;
    return error;
}

extern const rs_mpi rs_mpi_1;
const rs_mpi rs_mpi_1 = {init,  finalize,       abort_job, explain,      set_own_op,     run,
                         begin, begin_transfer, test,      rs_mail_post, rs_mail_collect};
