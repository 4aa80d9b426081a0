#include "read/later_transits.h"

void rs_load_transits(const rs_request *first, const rs_cluster *known, rs_cluster *transits, rs_log *log)
{
    rs_ranks wanted = {0};
    RS_EACH (const rs_rank, rank, known->ranks)
        if (rank->format != RS_FORMAT_KINETO && rank->comm_ops.count)
            RS_PUSH(wanted, rank->id);
    rs_request request = *first;
    request.parts = RS_PART_TRANSITS;
    request.only_ranks = &wanted;
    request.progress = NULL;
    rs_log all = {0};
    rs_error err;
    *transits = (rs_cluster){0};
    if (wanted.count && !rs_load(&request, transits, &all, &err))
        rs_warn(log, NULL, "the profile could not be read again for its packets: %s", err.message);
    RS_EACH (const rs_log_entry, warning, all.warnings)
        if (warning->path)
            rs_warn(log, warning->path, "%s", warning->message);
    /* The first reading has them already. */
    RS_EACH (rs_rank, rank, transits->ranks)
        RS_FREE(rank->comm_ops);
    rs_log_free(&all);
    RS_FREE(wanted);
}
