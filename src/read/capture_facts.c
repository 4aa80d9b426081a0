#include "read/capture_facts.h"

int32_t rs_capture_facts_rank(const rs_capture_facts *facts)
{
    RS_EACH (const rs_source_facts, source, facts->sources)
        RS_EACH (const rs_facts, each, source->facts)
            if (each->key == RS_NO_RANK && each->rank.id != RS_NO_RANK)
                return each->rank.id;
    return RS_NO_RANK;
}

void rs_capture_facts_free(rs_capture_facts *facts)
{
    RS_EACH (rs_source_facts, source, facts->sources) {
        RS_EACH (rs_facts, each, source->facts)
            rs_rank_free(&each->rank);
        RS_FREE(source->facts);
        rs_log_free(&source->log);
    }
    RS_FREE(facts->sources);
    rs_arena_free(&facts->arena);
}
