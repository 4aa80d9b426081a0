/* comm.h: a communicator of all ranks. */
#pragma once
#include <mpi.h>

/* Open MPI duplicates or splits a communicator with a non-blocking collective on it, and then polls for those
 * in every call until that one is freed. So nothing is derived from the world, and a parent is freed at once.
 */
static inline int rs_copy_world(MPI_Comm *copy)
{
    MPI_Group all;
    MPI_Comm_group(MPI_COMM_WORLD, &all);
    int error = MPI_Comm_create_group(MPI_COMM_WORLD, all, 0, copy);
    MPI_Group_free(&all);
    return error ? error : MPI_Comm_set_errhandler(*copy, MPI_ERRORS_RETURN);
}
