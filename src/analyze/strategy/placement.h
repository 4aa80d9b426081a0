/* placement.h: stages and roles, from the cluster's settled strategy or else from its traffic. */
#pragma once
#include "analyze/strategy/evidence.h"

void rs_place_by_strategy(rs_cluster *cluster, const rs_evidence *evidence);
