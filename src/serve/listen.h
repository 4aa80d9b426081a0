/* listen.h: the listening socket, and the address to reach it at. */
#pragma once
#include "base/error.h"

enum { RS_USUAL_PORT = 7464, RS_PORT_UNSET = -1 };

typedef struct {
    int socket;
    bool is_loopback;
    char authority[300]; /* "host:port", as in a URL */
} rs_listener;

/* `host` may be NULL for loopback. Port 0 is any free one; RS_PORT_UNSET is the usual one if that is free. */
bool rs_listen(const char *host, int port, rs_listener *listener, rs_error *err);
/* Whether `host` is a numeric loopback address, of either family. */
bool rs_is_loopback_address(const char *host);
