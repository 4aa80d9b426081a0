/* mail.h: letters between the ranks' second threads. One thread of a rank uses them. */
#pragma once
#include "mpi/plugin.h"

/* All ranks call these two. False when there will be no mail. */
bool rs_mail_open(rs_mpi_mail kind);
void rs_mail_close(void);

/* It never waits. A letter to a rank that has stopped reading may be lost. */
void rs_mail_post(const void *letter, int bytes, int peer);
bool rs_mail_collect(void *letter, int bytes, int *peer);
