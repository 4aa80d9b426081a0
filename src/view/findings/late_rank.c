#include "view/findings/wording.h"

static const char *title(const rs_question *q, const rs_finding *finding, const char *ranks)
{
    if (finding->form == RS_PLACE_UNCLEAR)
        return RS_PHRASE(q, "A late rank, or a slow link, among uncaptured %s", ranks);
    return RS_PHRASE(
        q, finding->form == RS_USUAL_FORM ? "Late arrival of uncaptured %s" : "Late arrival of %s", ranks);
}

static const char *advice(const rs_question *q, const rs_finding *finding, const char *place)
{
    return RS_PHRASE(
        q,
        finding->form != RS_CAUSE_UNCLEAR
            ? "Capture %s too, to see why it is late. Meanwhile check its device, its host's load and its "
              "link."
            : "Add the kernels or the step table of %s, to see whether it computes longer or idles.",
        place);
}

const rs_wording rs_late_rank_wording = {title, advice};
