#include "collective/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_bool is_interrupted;

/* The alarm ends a rank whose row never does. */
static void note(int signal_number)
{
    enum { GRACE_S = 10 };
    (void)signal_number;
    is_interrupted = true;
    alarm(GRACE_S);
}

static void handle_with(void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

void rs_catch_interrupts(void)
{
    handle_with(note);
}

bool rs_is_interrupted(void)
{
    return is_interrupted;
}

void rs_stop_catching_interrupts(void)
{
    handle_with(SIG_DFL);
    alarm(0);
}
