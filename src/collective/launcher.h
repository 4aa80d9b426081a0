/* launcher.h: who started this process, and the MPI plug-in that suits it. */
#pragma once
#include "base/error.h"
#include "mpi/plugin.h"

/* This process's rank as its launcher tells it, before MPI is there; 0 without a launcher. */
int rs_launcher_rank(void);
/* By memory when the launcher tells that a small job is on one node. */
rs_mpi_mail rs_launcher_mail(void);
/* NULL on failure. The plug-in stays loaded. */
const rs_mpi *rs_launcher_load_mpi(rs_error *err);
/* Under another MPI's launcher, each process takes itself for a whole job. This refuses that. */
bool rs_launcher_check(const rs_mpi_facts *facts, rs_error *err);
