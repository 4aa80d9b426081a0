#include "mpi/mail.h"

#include "mpi/comm.h"

#include <stdatomic.h>
#include <string.h>

enum { BOX_LETTERS = 4 };

/* From one rank to another. */
typedef struct {
    atomic_uint posted, taken;
    char letters[BOX_LETTERS][RS_MPI_LETTER_BYTES];
} box;

static MPI_Comm comm;
static MPI_Win window;
static bool is_open;
static box *boxes; /* by receiver, then sender; NULL when letters are messages */
static int rank, size;

/* MPI may cut a host into nodes, whatever its launcher says. */
static bool is_one_node(void)
{
    MPI_Comm node;
    int node_size = 0;
    if (MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node) != MPI_SUCCESS)
        return false;
    MPI_Comm_size(node, &node_size);
    MPI_Comm_free(&node);
    return node_size == size;
}

static bool share_boxes(void)
{
    MPI_Aint bytes = (MPI_Aint)sizeof(box) * size * size;
    void *own;
    int unit;
    if (MPI_Win_allocate_shared(rank ? 0 : bytes, 1, MPI_INFO_NULL, comm, &own, &window) != MPI_SUCCESS ||
        MPI_Win_shared_query(window, 0, &bytes, &unit, &boxes) != MPI_SUCCESS)
        return false;
    memset(boxes + rank * size, 0, sizeof(box) * (size_t)size);
    return MPI_Barrier(comm) == MPI_SUCCESS;
}

bool rs_mail_open(rs_mpi_mail kind)
{
    is_open = kind != RS_NO_MAIL && rs_copy_world(&comm) == MPI_SUCCESS;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (!is_open || kind == RS_MAIL_BY_MESSAGE)
        return is_open;
    bool is_shared = is_one_node() && share_boxes();
    MPI_Comm_free(&comm);
    is_open = false;
    return is_shared;
}

void rs_mail_close(void)
{
    if (boxes)
        MPI_Win_free(&window);
    if (is_open)
        MPI_Comm_free(&comm);
}

void rs_mail_post(const void *letter, int bytes, int peer)
{
    if (boxes) {
        box *to = &boxes[peer * size + rank];
        if (to->posted - to->taken == BOX_LETTERS)
            return;
        memcpy(to->letters[to->posted % BOX_LETTERS], letter, (size_t)bytes);
        to->posted++;
        return;
    }
    MPI_Request request;
    if (MPI_Isend(letter, bytes, MPI_BYTE, peer, 0, comm, &request) == MPI_SUCCESS)
        MPI_Request_free(&request);
} // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): the peer may never take it

static bool collect_message(void *letter, int bytes, int *peer)
{
    int has_come = 0;
    MPI_Status status;
    /* A probe may only bring in what the next one finds. */
    for (int tries = 0; tries < 3 && !has_come; tries++)
        if (MPI_Iprobe(MPI_ANY_SOURCE, 0, comm, &has_come, &status) != MPI_SUCCESS)
            return false;
    if (!has_come)
        return false;
    *peer = status.MPI_SOURCE;
    return MPI_Recv(letter, bytes, MPI_BYTE, *peer, 0, comm, MPI_STATUS_IGNORE) == MPI_SUCCESS;
}

bool rs_mail_collect(void *letter, int bytes, int *peer)
{
    if (!boxes)
        return collect_message(letter, bytes, peer);
    for (*peer = 0; *peer < size; ++*peer) {
        box *from = &boxes[rank * size + *peer];
        if (from->posted == from->taken)
            continue;
        memcpy(letter, from->letters[from->taken % BOX_LETTERS], (size_t)bytes);
        from->taken++;
        return true;
    }
    return false;
}
