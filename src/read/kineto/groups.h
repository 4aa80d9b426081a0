/* groups.h: who wrote a PyTorch trace, and its process groups. */
#pragma once
#include "read/kineto/event.h"
#include "read/reader.h"

typedef struct {
    bool gloo, nccl;
} rs_backends;

/* Reads the value of "distributedInfo" into the reading's rank. */
void rs_kineto_read_distributed(rs_reading *reading, rs_json *json, rs_backends *backends);
/* Records the group that an event's arguments name, and returns its id or RS_NO_GROUP. */
uint64_t rs_kineto_note_group(rs_reading *reading, const rs_comm_args *args);
/* The global rank at `position` of an unnamed group: known when all groups of the rank that are large enough
 * agree. */
int32_t rs_kineto_peer_at(const rs_rank *rank, int32_t position);
