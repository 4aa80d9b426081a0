#include "support/unit.h"

int main(void)
{
    return test_intervals() + test_rank_lists() + test_groups() + test_containers() + test_text() ? 1 : 0;
}
