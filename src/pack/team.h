/* team.h: the processes that pack together, and the messages between the first of them and the others.
 * Without a launcher the team is this process alone, and MPI is not loaded. */
#pragma once
#include "base/error.h"
#include "mpi/plugin.h"
#include "store/pack.h"

typedef struct {
    const rs_mpi *mpi; /* NULL when alone */
    rs_mpi_facts self;
    bool is_broken; /* a message was lost, so nobody may be waited for */
} rs_team;

typedef rs_pack_record rs_message;

bool rs_team_join(rs_team *team, bool stays_alone, rs_error *err);
/* Ends the whole job when the team is broken. */
void rs_team_leave(rs_team *team, const rs_error *err);
/* Both wait for the peer, mostly asleep, since it may need the core. `message` is replaced. */
bool rs_team_send(rs_team *team, int peer, const rs_message *message, rs_error *err);
bool rs_team_receive(rs_team *team, int peer, rs_message *message, rs_error *err);

/* A message is a run of numbers and byte strings, in an order that its two ends agree on. */
void rs_message_put(rs_message *message, uint64_t number);
void rs_message_put_bytes(rs_message *message, rs_str bytes);
/* Past the end, these give 0 and nothing. */
uint64_t rs_message_take(rs_str *rest);
rs_str rs_message_take_bytes(rs_str *rest);

static inline rs_str rs_bytes_of(const rs_message *message)
{
    return (rs_str){message->at, message->count};
}
