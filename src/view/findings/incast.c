#include "view/findings/wording.h"

static const char *title(const rs_question *q, const rs_finding *finding, const char *ranks)
{
    return finding->evidence.at->detail
               ? RS_PHRASE(q, "Many-to-one traffic through switch %s, from %s", finding->evidence.at->detail,
                           ranks)
               : RS_PHRASE(q, "Many-to-one traffic to rank %d, from %s", finding->evidence.at->number, ranks);
}

static const char *advice(const rs_question *q, const rs_finding *finding, const char *place)
{
    (void)place;
    const rs_evidence *overload = finding->evidence.at;
    const char *remedy;
    if (!overload->detail)
        remedy = RS_PHRASE(q, "Let the senders take turns, or spread what rank %d receives over more cards.",
                           overload->number);
    else if (overload->of_several_groups)
        remedy = RS_PHRASE(
            q,
            "Keep these groups from sending at once, place each under one switch, or give %s more uplinks.",
            overload->detail);
    else
        remedy = RS_PHRASE(q, "Place the group's members under one switch, or give %s more uplinks.",
                           overload->detail);
    return RS_PHRASE(q,
                     "%s No link needs to be faulty for this. `ringside incast` lists the episodes, and "
                     "checks them against the ports' pause counters.",
                     remedy);
}

const rs_wording rs_incast_wording = {title, advice};
