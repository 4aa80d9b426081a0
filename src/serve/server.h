/* server.h: the serve layer's one entry: the page and its API over one profile. docs/server.md has the
 * routes. */
#pragma once
#include "base/error.h"
#include "base/log.h"
#include "model/fabric_inputs.h"
#include "serve/listen.h"
#include "store/benchmarks.h"

typedef struct {
    const rs_request *request;
    const rs_bench_request *benchmarks;
    const rs_strings *unbalanced, *balanced; /* dumps of expert load */
    const rs_fabric_inputs *fabric;
    rs_log *fabric_log;           /* of reading those; its entries move to those of the profile */
    const char *strategy, *order; /* as typed, or NULL */
    const char *host;
    int port; /* these two as for rs_listen */
    bool wants_token;
    /* Told once the profile is read, on the thread that runs the server. `failure` is NULL if it could be. */
    void (*on_read)(const rs_log *log, const rs_error *failure, const void *context);
    const void *context;
} rs_server_settings;

typedef struct rs_server rs_server;

/* Listens and starts to read. NULL on failure. */
rs_server *rs_server_open(const rs_server_settings *settings, rs_error *err);
const char *rs_server_url(const rs_server *server);
/* Answers until SIGINT or SIGTERM. False when the profile could not be read. */
bool rs_server_run(rs_server *server);
/* False when threads are still at work. They cannot be interrupted and hold nothing that needs saving, so the
 * caller ends the process at once, freeing nothing. */
bool rs_server_close(rs_server *server);
