/* host.h: what the operating system tells about this machine. */
#pragma once
#include "base/error.h"

#include <stdint.h>

/* The same for all processes under one kernel; 0 when it is unknown. */
uint64_t rs_host_machine(void);
/* What can still be had without swapping, within the control group's limit. UINT64_MAX when it is unknown. */
uint64_t rs_host_free_memory(void);
/* Whether a value of HCCL_SOCKET_IFNAME leaves HCCL an interface here. */
bool rs_host_check_interfaces(const char *filter, rs_error *err);
