#include "read/ascend/db_port.h"

#include "base/sort.h"

enum { TIME, DEVICE, FIRST_COUNTER };

static rs_query select_samples(rs_db *db)
{
    /* The counters are in the order of rs_port_counter. */
    return rs_db_select(db, "NETDEV_STATS",
                        "?timestampNs, ?deviceId, ?macRxPfcPkt, ?macTxPfcPkt, ?roceRxCnpPkt, ?roceTxCnpPkt, "
                        "?roceNewPktRty, NULL",
                        NULL);
}

static bool samples_one_device(rs_db *db)
{
    int64_t device = RS_UNKNOWN;
    bool one = true;
    for (rs_query row = select_samples(db); rs_query_next(&row);) {
        int64_t own = rs_query_number(&row, DEVICE, 0);
        one &= !rs_known(device) || own == device;
        device = own;
    }
    return one;
}

/* NULL for a device that is another rank's. Where the database names no device, a lone one is the rank's. */
static rs_facts *owner_of(rs_reading *reading, int32_t device, bool is_alone)
{
    bool names_devices = false;
    RS_EACH (rs_facts *, facts, reading->sheet.all) {
        if ((*facts)->key == device)
            return *facts;
        names_devices |= (*facts)->key != RS_NO_RANK;
    }
    return is_alone && !names_devices ? rs_reading_facts(reading, RS_NO_RANK) : NULL;
}

void rs_read_db_port(rs_reading *reading, rs_db *db)
{
    bool is_alone = samples_one_device(db);
    for (rs_query row = select_samples(db); rs_query_next(&row);) {
        rs_port_sample sample = {.time_ns = rs_query_number(&row, TIME, 0)};
        rs_facts *owner = owner_of(reading, rs_as_rank(rs_query_number(&row, DEVICE, 0)), is_alone);
        if (!owner || !rs_known(sample.time_ns))
            continue;
        for (int counter = 0; counter < RS_PORT_COUNTERS; counter++) {
            int64_t total = rs_query_number(&row, FIRST_COUNTER + counter, 0);
            sample.totals[counter] = total >= 0 ? total : RS_UNKNOWN;
        }
        RS_PUSH(owner->rank.port, sample);
        owner->rank.parts |= RS_PART_PORT;
    }
    RS_EACH (rs_facts *, facts, reading->sheet.all)
        RS_SORT_BY_KEY((*facts)->rank.port);
}
