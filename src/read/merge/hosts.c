#include "base/names.h"
#include "base/sort.h"
#include "read/merge/placement.h"

typedef struct {
    int64_t boot_ns;
    rs_rank *rank;
} boot;

void rs_place_on_hosts(rs_cluster *cluster)
{
    /* The ranks of one host agree on its boot time within microseconds. */
    enum { SAME_BOOT_NS = 1000000 };
    rs_arena scratch = {0};
    rs_names ids = {.arena = &scratch};
    RS_VEC(boot) boots = {0};
    bool some_lack_boot = false;
    RS_EACH (rs_rank, rank, cluster->ranks) {
        if (rank->host_id)
            rank->host = (int32_t)rs_names_add(&ids, rs_str_of(rank->host_id));
        if (rs_known(rank->boot_ns))
            RS_PUSH(boots, (boot){rank->boot_ns, rank});
        some_lack_boot |= rank->host_id && !rs_known(rank->boot_ns);
    }
    RS_SORT_BY_KEY(boots);
    int32_t next = (int32_t)ids.texts.count;
    for (size_t first = 0, last; first < boots.count; first = last) {
        int32_t host = boots.at[first].rank->host;
        for (last = first + 1;
             last < boots.count && boots.at[last].boot_ns - boots.at[last - 1].boot_ns <= SAME_BOOT_NS;
             last++)
            host = host == RS_NO_RANK ? boots.at[last].rank->host : host;
        /* A host known only by its id may be this same one. */
        if (host == RS_NO_RANK && !some_lack_boot)
            host = next++;
        for (size_t i = first; i < last; i++)
            if (boots.at[i].rank->host == RS_NO_RANK)
                boots.at[i].rank->host = host;
    }
    RS_FREE(boots);
    rs_names_free(&ids);
    rs_arena_free(&scratch);
}
