/* guard.h: who may ask. A profile is private, and any site that the user visits can send requests to
 * loopback. */
#pragma once
#include "serve/parameters.h"

struct evhttp_request;

typedef struct {
    bool is_loopback;
    char token[33]; /* empty when none is needed */
} rs_guard;

/* The status is 0 when the request may go on. */
typedef struct {
    int status;
    const char *reason;
} rs_refusal;

/* Off loopback there is always a token. */
bool rs_guard_init(rs_guard *guard, bool is_loopback, bool wants_token, rs_error *err);
rs_refusal rs_guard_check(const rs_guard *guard, struct evhttp_request *request,
                          const rs_parameters *parameters);
/* Bits that nobody can guess. */
bool rs_draw_secret(uint64_t *secret, rs_error *err);
