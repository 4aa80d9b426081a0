#include "support/unit.h"

int main(void)
{
    return test_intervals() + test_rank_lists() + test_groups() + test_containers() + test_text() +
                   test_changing_files()
               ? 1
               : 0;
}
