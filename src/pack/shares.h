/* shares.h: gives each capture to one of the processes that see it. Nobody says which file systems are
 * common: the processes compare what they found. */
#pragma once
#include "pack/team.h"

typedef RS_VEC(const rs_capture *) rs_share;

/* All processes call it. The share is this one's, with the largest capture first. Free it either way. */
bool rs_agree_on_shares(rs_team *team, const rs_discovery *found, rs_share *share, rs_error *err);
