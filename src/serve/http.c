#include "serve/http.h"

#include "base/buffer.h"
#include "base/temp_space.h"
#include "serve/experts_routes.h"
#include "serve/status.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <unistd.h>

/* Up to MOST_BUFFERED, a refusal is ours and in JSON. Beyond it libevent stops reading, and refuses. */
enum { LONGEST_URL = 512 << 10, LONGEST_BODY = 1 << 10, MOST_BUFFERED = 1 << 20, IDLE_SECONDS = 300 };

_Static_assert((int)RS_LONGEST_PIECE <= MOST_BUFFERED, "a piece of an upload must get through");

static const char json_type[] = "application/json";

typedef struct {
    struct evhttp_request *request;
    struct evkeyvalq parameters;
    const rs_api_route *route;
    rs_exchange exchange;
    rs_buffer text;
    FILE *download; /* a million rows are better off on disk */
    int status;
    rs_error err;
} call;

static void add_header(const call *c, const char *name, const char *value)
{
    evhttp_add_header(evhttp_request_get_output_headers(c->request), name, value);
}

/* Ends the call. */
static void send_reply(call *c, int status, const char *type)
{
    add_header(c, "Content-Type", type);
    add_header(c, "Cache-Control", "no-store");
    add_header(c, "X-Content-Type-Options", "nosniff");
    add_header(c, "X-Frame-Options", "DENY");
    add_header(c, "Referrer-Policy", "same-origin");
    add_header(c, "Cross-Origin-Resource-Policy", "same-origin");
    if (status == RS_HTTP_UNAUTHORIZED)
        add_header(c, "WWW-Authenticate", "Bearer");
    evhttp_send_reply(c->request, status, NULL, NULL);
    evhttp_clear_headers(&c->parameters);
    rs_buffer_free(&c->text);
    if (c->download)
        fclose(c->download);
    free(c);
}

static void send_text(call *c, int status, const char *type, rs_str text)
{
    if (evhttp_request_get_command(c->request) != EVHTTP_REQ_HEAD)
        evbuffer_add(evhttp_request_get_output_buffer(c->request), text.at, text.len);
    send_reply(c, status, type);
}

static void refuse(call *c, int status, const char *reason)
{
    rs_error_json(reason, c->text.stream);
    send_text(c, status, json_type, rs_buffer_text(&c->text));
}

static void send_download(call *c)
{
    char disposition[sizeof c->exchange.download_name + 32];
    int fd = dup(fileno(c->download));
    if (fd < 0 ||
        evbuffer_add_file(evhttp_request_get_output_buffer(c->request), fd, 0, ftello(c->download)) != 0) {
        refuse(c, RS_HTTP_FAILED, "cannot read the download's temporary file");
        return;
    }
    snprintf(disposition, sizeof disposition, "attachment; filename=\"%s\"", c->exchange.download_name);
    add_header(c, "Content-Disposition", disposition);
    send_reply(c, RS_HTTP_OK, "text/csv; charset=utf-8");
}

static int cannot_keep_download(call *c)
{
    rs_error_set(
        &c->err, RS_ERR_INPUT,
        "cannot write the download to a temporary file: %s. Make room, or set TMPDIR to another folder",
        strerror(errno));
    return RS_HTTP_FAILED;
}

static int answer(call *c)
{
    if (c->route->is_download && !(c->download = rs_temp_file()))
        return cannot_keep_download(c);
    c->exchange.body = c->download ? c->download : c->text.stream;
    if (!rs_answer_route(c->route, &c->exchange, &c->err))
        return c->err.kind == RS_ERR_USAGE ? RS_HTTP_BAD_REQUEST : RS_HTTP_NOT_IN_PROFILE;
    return c->download && (fflush(c->download) != 0 || ferror(c->download)) ? cannot_keep_download(c)
                                                                            : RS_HTTP_OK;
}

static void work(void *task)
{
    call *c = task;
    c->status = answer(c);
}

static void finish(void *task)
{
    call *c = task;
    if (c->status != RS_HTTP_OK)
        refuse(c, c->status, c->err.message);
    else if (c->download)
        send_download(c);
    else
        send_text(c, RS_HTTP_OK, json_type, rs_buffer_text(&c->text));
}

static void start_route(rs_site *site, call *c)
{
    rs_profile_state state = site->profile->state;
    struct evbuffer *sent = evhttp_request_get_input_buffer(c->request);
    c->exchange = (rs_exchange){.profile = site->profile,
                                .parameters = &c->parameters,
                                .sent = {(const char *)evbuffer_pullup(sent, -1), evbuffer_get_length(sent)}};
    if (state == RS_READING)
        refuse(c, RS_HTTP_UNAVAILABLE,
               "the profile is still being read; " RS_API_PREFIX "status says how far");
    else if (state == RS_FAILED)
        refuse(c, RS_HTTP_UNAVAILABLE, site->profile->failure.message);
    else if (!rs_workers_start(site->workers, work, finish, c))
        refuse(c, RS_HTTP_UNAVAILABLE, "too many questions are being answered; ask again in a moment");
}

static const char *method_of(const struct evhttp_request *request)
{
    enum evhttp_cmd_type method = evhttp_request_get_command(request);
    return method == EVHTTP_REQ_GET      ? "GET"
           : method == EVHTTP_REQ_PUT    ? "PUT"
           : method == EVHTTP_REQ_DELETE ? "DELETE"
                                         : "";
}

static void dispatch(rs_site *site, call *c, rs_str path)
{
    const char *method = method_of(c->request);
    bool is_get = strcmp(method, "GET") == 0, is_page = rs_str_is(path, "/"),
         is_status = rs_str_is(path, RS_API_PREFIX "status"), exists = is_page || is_status;
    for (const rs_api_route *route = rs_routes; route->name && rs_str_starts(path, RS_API_PREFIX); route++) {
        if (!rs_str_is(rs_str_after(path, strlen(RS_API_PREFIX)), route->name))
            continue;
        exists = true;
        c->route = strcmp(route->method, method) == 0 ? route : c->route;
    }
    if (c->route) {
        start_route(site, c);
    } else if (is_get && is_page) {
        send_text(c, RS_HTTP_OK, "text/html; charset=utf-8", site->page);
    } else if (is_get && is_status) {
        rs_status_json(site->profile, c->text.stream);
        send_text(c, RS_HTTP_OK, json_type, rs_buffer_text(&c->text));
    } else if (exists) {
        refuse(c, RS_HTTP_BAD_METHOD, "this route does not take that method");
    } else {
        refuse(c, RS_HTTP_NOT_FOUND,
               "there is no such route; the page is at / and the API under " RS_API_PREFIX);
    }
}

static rs_refusal admit(const rs_site *site, call *c, rs_str path)
{
    const char *query = evhttp_uri_get_query(evhttp_request_get_evhttp_uri(c->request));
    if (strlen(evhttp_request_get_uri(c->request)) > LONGEST_URL)
        return (rs_refusal){RS_HTTP_URL_TOO_LONG, "the URL is longer than 512 KiB"};
    if (evbuffer_get_length(evhttp_request_get_input_buffer(c->request)) > LONGEST_BODY &&
        !rs_str_is(path, RS_API_PREFIX RS_UPLOAD_ROUTE))
        return (rs_refusal){RS_HTTP_BODY_TOO_LARGE, "this route takes no body; parameters go in the query"};
    if (query && evhttp_parse_query_str(query, &c->parameters) != 0)
        return (rs_refusal){RS_HTTP_BAD_REQUEST, "the query is not of the form name=value&name=value"};
    return rs_guard_check(&site->guard, c->request, &c->parameters);
}

static void on_request(struct evhttp_request *request, void *site)
{
    call *c = rs_alloc(1, sizeof *c);
    c->request = request;
    rs_buffer_open(&c->text);
    const char *given = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    rs_str path = rs_str_of(given ? given : "");
    rs_refusal refusal = admit(site, c, path);
    if (refusal.status)
        refuse(c, refusal.status, refusal.reason);
    else
        dispatch(site, c, path);
}

void rs_http_attach(struct evhttp *http, rs_site *site)
{
    evhttp_set_allowed_methods(http, EVHTTP_REQ_GET | EVHTTP_REQ_PUT | EVHTTP_REQ_DELETE | EVHTTP_REQ_POST |
                                         EVHTTP_REQ_HEAD | EVHTTP_REQ_OPTIONS | EVHTTP_REQ_PATCH);
    evhttp_set_max_headers_size(http, MOST_BUFFERED);
    evhttp_set_max_body_size(http, MOST_BUFFERED);
    evhttp_set_timeout(http, IDLE_SECONDS);
    evhttp_set_gencb(http, on_request, site);
}
