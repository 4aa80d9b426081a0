/* The least that times a collective: `bare_loop COLLECTIVE BYTES WARM_UPS ITERATIONS` prints rank 0's mean in
 * microseconds. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void call(const char *collective, const float *send, float *recv, int count, int ranks)
{
    if (strcmp(collective, "all_reduce") == 0)
        MPI_Allreduce(send, recv, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    else
        MPI_Allgather(send, count / ranks, MPI_FLOAT, recv, count / ranks, MPI_FLOAT, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    long bytes = strtol(argv[2], NULL, 10), warm_ups = strtol(argv[3], NULL, 10),
         iterations = strtol(argv[4], NULL, 10);
    int count = (int)(bytes / (long)sizeof(float));
    float *send = aligned_alloc(4096, (size_t)bytes), *recv = aligned_alloc(4096, (size_t)bytes);
    for (int i = 0; i < count; i++)
        send[i] = recv[i] = 1;
    for (long i = 0; i < warm_ups; i++)
        call(argv[1], send, recv, count, ranks);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (long i = 0; i < iterations; i++)
        call(argv[1], send, recv, count, ranks);
    if (rank == 0)
        printf("%.3f\n", (MPI_Wtime() - start) * 1e6 / (double)iterations);
    free(send);
    free(recv);
    MPI_Finalize();
    return 0;
}
