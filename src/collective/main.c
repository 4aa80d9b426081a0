/* It is compiled once for each program, with RS_PROGRAM as its name. */
#include "base/str.h"
#include "collective/run.h"

int main(int argc, char **argv)
{
    for (const rs_collective *c = rs_collectives; c < rs_collectives + RS_COLLECTIVE_COUNT; c++)
        if (rs_str_starts(RS_STR(RS_PROGRAM), c->name) && strcmp(&RS_PROGRAM[strlen(c->name)], "_test") == 0)
            return rs_run_main(&rs_sweep_program, RS_PROGRAM, c, argc, argv);
    return rs_run_main(&rs_scan_program, RS_PROGRAM, NULL, argc, argv);
}
