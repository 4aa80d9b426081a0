#include "cli/progress_bar.h"

#include "cli/terminal.h"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

enum { FIRST_DELAY_MS = 300, DELAY_MS = 100, CELLS = 14, LINE_WIDTH = 39 };

struct rs_progress_bar {
    rs_progress *progress;
    pthread_t thread;
    int stop[2]; /* a pipe, whose closing ends the wait at once */
};

static void draw(rs_progress *progress)
{
    rs_arena scratch = {0};
    rs_terminal term = {.arena = &scratch};
    int64_t total = atomic_load(&progress->total), done = rs_min(atomic_load(&progress->done), total);
    double share = total > 0 ? (double)done / (double)total : 0;
    const char *line =
        total > 0 ? rs_arena_format(&scratch, "Reading [%-*.*s] %3d%% %s", CELLS, (int)(share * CELLS),
                                    "##############", (int)(share * 100), rs_show_bytes(&term, done))
                  : "Looking for profiles";
    fprintf(stderr, "\r%-*s", LINE_WIDTH, line);
    rs_arena_free(&scratch);
}

static void *animate(void *argument)
{
    rs_progress_bar *bar = argument;
    struct pollfd stop = {.fd = bar->stop[0], .events = POLLIN};
    bool drawn = false;
    for (; poll(&stop, 1, drawn ? DELAY_MS : FIRST_DELAY_MS) == 0; drawn = true)
        draw(bar->progress);
    if (drawn)
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
    return NULL;
}

rs_progress_bar *rs_progress_bar_start(rs_progress *progress)
{
    int stop[2];
    if (!isatty(STDERR_FILENO) || pipe(stop) != 0)
        return NULL;
    rs_progress_bar *bar = rs_alloc(1, sizeof *bar);
    *bar = (rs_progress_bar){.progress = progress, .stop = {stop[0], stop[1]}};
    if (pthread_create(&bar->thread, NULL, animate, bar) == 0)
        return bar;
    close(stop[0]);
    close(stop[1]);
    free(bar);
    return NULL;
}

void rs_progress_bar_stop(rs_progress_bar *bar)
{
    if (!bar)
        return;
    close(bar->stop[1]);
    pthread_join(bar->thread, NULL);
    close(bar->stop[0]);
    free(bar);
}
