/* plugin.h: all that ringside asks of MPI. Each MPI's own compiler builds it into a shared library, because
 * their handles differ, so no MPI type appears here. It uses MPI 3.1 only. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* The version is in the name, so that a plug-in from another build is not found. */
#define RS_MPI_ENTRY "rs_mpi_1"

/* How second threads reach each other. Messages need MPI_THREAD_MULTIPLE, whose locks slow every call; memory
 * needs all ranks on one node. */
typedef enum { RS_NO_MAIL, RS_MAIL_BY_MEMORY, RS_MAIL_BY_MESSAGE } rs_mpi_mail;

enum { RS_MPI_LETTER_BYTES = 64 };

typedef struct {
    int rank, size;
    int node_leader; /* the first rank of this rank's node */
    bool has_mail;
    bool is_mpich_over_ucx;
    char host[256];
    char library[128];
} rs_mpi_facts;

typedef enum {
    RS_MPI_ALL_REDUCE,
    RS_MPI_REDUCE,
    RS_MPI_BROADCAST,
    RS_MPI_ALL_GATHER,
    RS_MPI_ALL_GATHERV,
    RS_MPI_REDUCE_SCATTER,
    RS_MPI_REDUCE_SCATTERV,
    RS_MPI_SCATTER,
    RS_MPI_ALLTOALL,
    RS_MPI_ALLTOALLV
} rs_mpi_kind;

typedef enum { RS_MPI_UNSIGNED, RS_MPI_SIGNED, RS_MPI_REAL } rs_mpi_number;
typedef enum { RS_MPI_SUM, RS_MPI_PROD, RS_MPI_MAX, RS_MPI_MIN, RS_MPI_OWN_OP } rs_mpi_op;
typedef void rs_mpi_combine_fn(const void *context, const void *from, void *into, size_t count);

typedef struct {
    rs_mpi_kind kind;
    rs_mpi_number number;
    size_t width;
    rs_mpi_op op;
    const void *send; /* NULL makes an all-reduce work in place */
    void *recv;       /* a broadcast's only buffer */
    int count, root;
    const int *send_counts, *send_offsets, *recv_counts, *recv_offsets;
} rs_mpi_call;

/* Each has its own communicator, so that one can hang while another is used. */
typedef enum { RS_MPI_DATA, RS_MPI_CONTROL, RS_MPI_CHANNEL_COUNT } rs_mpi_channel;

/* Those that return int give MPI's error code, 0 for success. */
typedef struct {
    int (*init)(rs_mpi_mail mail, rs_mpi_facts *facts);
    void (*finalize)(void);
    void (*abort)(int exit_code);
    void (*explain)(int error, char *text, size_t size);
    /* What RS_MPI_OWN_OP does. */
    void (*set_own_op)(rs_mpi_combine_fn *combine, const void *context);

    int (*run)(rs_mpi_channel channel, const rs_mpi_call *call);
    /* These two only begin. `test` tells whether all that was begun on the channel is done. */
    int (*begin)(rs_mpi_channel channel, const rs_mpi_call *call);
    int (*begin_transfer)(rs_mpi_channel channel, void *buffer, int bytes, int peer, bool sends);
    int (*test)(rs_mpi_channel channel, bool *is_done);

    /* Letters of up to RS_MPI_LETTER_BYTES, where `has_mail`. The bytes that are posted must last. */
    void (*post)(const void *letter, int bytes, int peer);
    bool (*collect)(void *letter, int bytes, int *peer);
} rs_mpi;
