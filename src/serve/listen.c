#include "serve/listen.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool rs_is_loopback_address(const char *host)
{
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, host, &v4) == 1)
        return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return inet_pton(AF_INET6, host, &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6);
}

/* -1, with errno set, on failure. */
static int open_socket(const struct addrinfo *address)
{
    const int on = 1;
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    /* Connections inherit this. Without it, the end of an answer can wait 40 ms for an acknowledgement. */
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

static bool describe(rs_listener *listener, rs_error *err)
{
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char host[256] = "", port[8];
    if (getsockname(listener->socket, (struct sockaddr *)&bound, &size) != 0 ||
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
        close(listener->socket);
        return rs_fail(err, RS_ERR_INPUT, "cannot tell which address the server listens on");
    }
    listener->is_loopback = rs_is_loopback_address(host);
    /* "Every address" is none that a browser can go to. */
    if (strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0)
        gethostname(host, sizeof host - 1);
    snprintf(listener->authority, sizeof listener->authority, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host,
             port);
    return true;
}

static bool listen_on(const char *host, int port, rs_listener *listener, rs_error *err)
{
    char service[16];
    snprintf(service, sizeof service, "%d", port);
    struct addrinfo *addresses, wanted = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    int fault = getaddrinfo(host, service, &wanted, &addresses);
    if (fault)
        return rs_fail(err, RS_ERR_USAGE, "--host: \"%s\" is no address: %s", host, gai_strerror(fault));
    listener->socket = -1;
    for (const struct addrinfo *address = addresses; address && listener->socket < 0;
         address = address->ai_next)
        listener->socket = open_socket(address);
    int cause = errno;
    freeaddrinfo(addresses);
    if (listener->socket < 0)
        return rs_fail(err, RS_ERR_INPUT, "cannot listen on %s, port %d: %s%s", host, port, strerror(cause),
                       cause == EADDRINUSE || cause == EACCES ? "; --port 0 picks a free one" : "");
    return describe(listener, err);
}

bool rs_listen(const char *host, int port, rs_listener *listener, rs_error *err)
{
    host = host ? host : "127.0.0.1";
    if (port != RS_PORT_UNSET)
        return listen_on(host, port, listener, err);
    return listen_on(host, RS_USUAL_PORT, listener, err) || listen_on(host, 0, listener, err);
}
