/* http.h: takes each request past the guard to its route, and sends the answer. It runs on the event loop. */
#pragma once
#include "serve/guard.h"
#include "serve/profile.h"
#include "serve/workers.h"

struct evhttp;

typedef struct {
    rs_profile *profile;
    rs_workers *workers;
    rs_guard guard;
    rs_str page;
} rs_site;

/* `site` must outlive `http`. */
void rs_http_attach(struct evhttp *http, rs_site *site);
