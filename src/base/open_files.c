#include "base/open_files.h"

#include <stdatomic.h>
#include <sys/resource.h>

/* The first thread writes all the tables of a CSV export at once. A further one needs the most in archives
 * within archives. */
enum { OF_FIRST_THREAD = 48, OF_FURTHER_THREAD = 10, MOST_WANTED = 1 << 16 };

static atomic_int spare = MOST_WANTED;

bool rs_claim_open_files(rs_error *err)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= MOST_WANTED)
        return true;
    struct rlimit raised = {limit.rlim_max < MOST_WANTED ? limit.rlim_max : MOST_WANTED, limit.rlim_max};
    int allowed = (int)(setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised : limit).rlim_cur;
    spare = allowed - OF_FIRST_THREAD;
    return allowed >= OF_FIRST_THREAD ||
           rs_fail(err, RS_ERR_INPUT,
                   "only %d files may be open at once, and %d are needed; raise `ulimit -n`", allowed,
                   OF_FIRST_THREAD);
}

bool rs_reserve_files_of_thread(void)
{
    if (atomic_fetch_sub(&spare, OF_FURTHER_THREAD) >= OF_FURTHER_THREAD)
        return true;
    rs_release_files_of_thread();
    return false;
}

void rs_release_files_of_thread(void)
{
    spare += OF_FURTHER_THREAD;
}
