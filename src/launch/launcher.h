/* launcher.h: who started this process, and the MPI plug-in that suits it. */
#pragma once
#include "base/error.h"
#include "mpi/plugin.h"

/* This process's rank as its launcher tells it, before MPI is there; 0 without a launcher. */
int rs_launcher_rank(void);
/* True also under a launcher that does not tell how many it started. */
bool rs_launcher_started_several(void);
/* Once it has passed on a signal, MPICH 4.0's launcher may return 0 however the ranks end. It keeps the code
 * of an abort. */
bool rs_launcher_may_lose_codes(void);
/* By memory when the launcher tells that a small job is on one node. */
rs_mpi_mail rs_launcher_mail(void);
/* NULL on failure. The plug-in stays loaded. */
const rs_mpi *rs_launcher_load_mpi(rs_error *err);
/* Under another MPI's launcher, each process takes itself for a whole job. This refuses that. */
bool rs_launcher_check(const rs_mpi_facts *facts, rs_error *err);
/* All processes call it together. */
void rs_launcher_finalize(const rs_mpi *mpi, const rs_mpi_facts *facts, bool spans_nodes);
/* Ends the whole job, or this process alone when `mpi` is NULL. */
_Noreturn void rs_launcher_abort(const rs_mpi *mpi, int exit_code);

/* How long a rank holds back, so that of many with the same news only one or two speak. */
static inline double rs_turn_s(int rank)
{
    return rank > 0 ? 0.5 * (32 - __builtin_clz((unsigned)rank)) : 0;
}
