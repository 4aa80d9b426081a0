#include "serve/guard.h"

#include "serve/listen.h"
#include "serve/status.h"

#include <errno.h>
#include <event2/http.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <strings.h>
#include <sys/random.h>

bool rs_draw_secret(uint64_t *secret, rs_error *err)
{
    return getrandom(secret, sizeof *secret, 0) == sizeof *secret ||
           rs_fail(err, RS_ERR_INPUT, "cannot draw random bytes: %s", strerror(errno));
}

bool rs_guard_init(rs_guard *guard, bool is_loopback, bool wants_token, rs_error *err)
{
    uint64_t high, low;
    *guard = (rs_guard){.is_loopback = is_loopback};
    if (is_loopback && !wants_token)
        return true;
    if (!rs_draw_secret(&high, err) || !rs_draw_secret(&low, err))
        return false;
    snprintf(guard->token, sizeof guard->token, "%016" PRIx64 "%016" PRIx64, high, low);
    return true;
}

/* Any port will do, since a tunnel may end at another. */
static bool names_loopback(const char *host)
{
    bool bracketed = *host == '[';
    size_t length = strcspn(host + bracketed, bracketed ? "]" : ":");
    const char *rest = host + bracketed + length;
    if (bracketed && *rest++ != ']')
        return false;
    if (*rest == ':')
        rest += 1 + strspn(rest + 1, "0123456789");
    char name[INET6_ADDRSTRLEN] = "";
    if (*rest || length >= sizeof name)
        return false;
    memcpy(name, host + bracketed, length);
    return strcasecmp(name, "localhost") == 0 || rs_is_loopback_address(name);
}

static bool is_own_origin(const char *origin, const char *host)
{
    const char *scheme_end = strstr(origin, "://");
    return scheme_end && strcasecmp(scheme_end + strlen("://"), host) == 0;
}

/* It takes as long wherever the difference lies. */
static bool is_token(const rs_guard *guard, const char *offered)
{
    size_t length = strlen(guard->token);
    if (!offered || strlen(offered) != length)
        return false;
    volatile int difference = 0;
    for (size_t i = 0; i < length; i++)
        difference |= offered[i] ^ guard->token[i];
    return !difference;
}

static const char *bearer_of(const char *authorization)
{
    static const char scheme[] = "Bearer ";
    return authorization && rs_str_starts_nocase(rs_str_of(authorization), scheme)
               ? authorization + strlen(scheme)
               : NULL;
}

rs_refusal rs_guard_check(const rs_guard *guard, struct evhttp_request *request,
                          const rs_parameters *parameters)
{
    const struct evkeyvalq *headers = evhttp_request_get_input_headers(request);
    const char *host = evhttp_find_header(headers, "Host"), *origin = evhttp_find_header(headers, "Origin");
    /* A site can point its own name at loopback. Elsewhere the machine has names that we cannot know, and
     * the token keeps such a site out. */
    if (!host || (guard->is_loopback && !names_loopback(host)))
        return (rs_refusal){RS_HTTP_FORBIDDEN, "the Host header must name localhost or a loopback address"};
    if (origin && !is_own_origin(origin, host))
        return (rs_refusal){RS_HTTP_FORBIDDEN, "the Origin header names another site"};
    if (guard->token[0] && !is_token(guard, rs_parameter(parameters, "token")) &&
        !is_token(guard, bearer_of(evhttp_find_header(headers, "Authorization"))))
        return (rs_refusal){RS_HTTP_UNAUTHORIZED,
                            "the token is missing or wrong; use the URL that `ringside serve` printed"};
    return (rs_refusal){0};
}
