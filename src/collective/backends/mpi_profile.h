/* mpi_profile.h: the MPI back end's calls as a trace in PyTorch's format, with a step for each size. */
#pragma once
#include "base/json_write.h"
#include "collective/backend.h"

#include <limits.h>

typedef struct {
    const char *operation;
    int64_t start_ns, end_ns;
    uint64_t bytes;
} rs_traced_call;

/* Zero-initialised it records nothing. */
typedef struct {
    char path[PATH_MAX];
    rs_json_writer out;
    int rank_count;
    RS_VEC(rs_traced_call) calls; /* of the current step: writing them must not be timed */
    int64_t step;
} rs_mpi_profile;

/* All ranks call it, whether they profile or not. Each run gets a folder of its own below
 * HCCL_TEST_PROFILING_PATH. */
bool rs_mpi_profile_open(rs_mpi_profile *profile, const rs_backend *backend, rs_error *err);
void rs_mpi_profile_end_step(rs_mpi_profile *profile);
bool rs_mpi_profile_close(rs_mpi_profile *profile, rs_error *err);

static inline bool rs_mpi_profile_is_on(const rs_mpi_profile *profile)
{
    return profile->out.file != NULL;
}
