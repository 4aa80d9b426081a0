/* control.c: what a test tells the libraries, and what they tell it. */
#include "sim.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int64_t sim_setting(const char *name, int64_t otherwise)
{
    const char *text = getenv(name);
    return text ? strtoll(text, NULL, 10) : otherwise;
}

const char *sim_folder(void)
{
    const char *folder = getenv("STUB_DIR");
    REQUIRE(folder);
    return folder;
}

static int launcher_rank(void)
{
    return (int)sim_setting("PMI_RANK", sim_setting("OMPI_COMM_WORLD_RANK", 0));
}

void sim_note(const char *format, ...)
{
    static FILE *notes;
    if (!notes) {
        char path[4096];
        snprintf(path, sizeof path, "%s/calls.%d", sim_folder(), launcher_rank());
        notes = fopen(path, "a");
        REQUIRE(notes);
    }
    va_list args;
    va_start(args, format);
    vfprintf(notes, format, args);
    va_end(args);
    fputc('\n', notes);
    fflush(notes);
}

void sim_refuse(const char *call, const char *rule)
{
    fprintf(stderr, "stub misused on rank %d: %s requires %s\n", launcher_rank(), call, rule);
    _exit(70);
}

/* What follows `call` in the variable, if it begins with that. */
static const char *order_for(const char *variable, const char *call)
{
    const char *text = getenv(variable);
    size_t length = strlen(call);
    return text && strncmp(text, call, length) == 0 && text[length] == ' ' ? text + length : NULL;
}

static bool is_for_this_rank(const char *rank)
{
    return !*rank || strtol(rank, NULL, 10) == launcher_rank();
}

int sim_fault(const char *call)
{
    const char *hang = order_for("STUB_HANG", call), *failure = order_for("STUB_FAIL", call);
    while (hang && is_for_this_rank(hang))
        pause();
    if (!failure)
        return 0;
    char *rank;
    long code = strtol(failure, &rank, 10);
    return is_for_this_rank(rank) ? (int)code : 0;
}
