#include "serve/server.h"

#include "base/buffer.h"
#include "export/page.h"
#include "serve/http.h"
#include "view/baseline.h"

#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <signal.h>
#include <unistd.h>

static const int stop_signals[] = {SIGINT, SIGTERM};

struct rs_server {
    rs_server_settings settings;
    rs_profile profile;
    rs_site site;
    rs_buffer page;
    const char *url;
    struct event_base *loop;
    struct evhttp *http;
    struct event *on_stop[RS_COUNT(stop_signals)];
};

static void read_profile(void *task)
{
    rs_profile_read(&((rs_server *)task)->profile);
}

static void include_baseline(rs_log *log, rs_profile *baseline)
{
    rs_scene *scene = rs_profile_scene(baseline);
    rs_warn_of_baseline(log, baseline->request.paths.at[0], &baseline->log);
    rs_warn_of_baseline(log, baseline->request.paths.at[0], &scene->log);
    rs_scene_release(scene);
}

static void report_reading(void *task)
{
    rs_server *server = task;
    rs_profile *profile = &server->profile;
    bool is_ready = profile->state == RS_READY;
    rs_scene *scene = profile->has_cluster ? rs_profile_scene(profile) : NULL;
    rs_log log = {0};
    rs_log_include(&log, &profile->log);
    if (scene)
        rs_log_include(&log, &scene->log);
    RS_EACH (rs_profile *const, baseline, profile->baselines)
        include_baseline(&log, *baseline);
    rs_log_include(&log, &profile->benchmark_log);
    rs_served_experts_tell(&profile->experts, &log);
    rs_check_page(&log);
    server->settings.on_read(&log, is_ready ? NULL : &profile->failure, server->settings.context);
    rs_log_free(&log);
    rs_scene_release(scene);
}

static void stop(evutil_socket_t number, short events, void *loop)
{
    (void)number;
    (void)events;
    event_base_loopbreak(loop);
}

static void resume_accepting(evutil_socket_t unused, short events, void *listener)
{
    (void)unused;
    (void)events;
    evconnlistener_enable(listener);
}

/* Without a descriptor for it, a connection stays pending, and libevent would try again without a pause. */
static void pause_accepting(struct evconnlistener *listener, void *unused)
{
    (void)unused;
    const struct timeval rest = {.tv_usec = 100000};
    if (event_base_once(evconnlistener_get_base(listener), -1, EV_TIMEOUT, resume_accepting, listener,
                        &rest) == 0)
        evconnlistener_disable(listener);
}

static bool accept_on(rs_server *server, int socket)
{
    struct evhttp_bound_socket *bound = evhttp_accept_socket_with_handle(server->http, socket);
    if (bound)
        evconnlistener_set_error_cb(evhttp_bound_socket_get_listener(bound), pause_accepting);
    return bound != NULL;
}

static bool start_loop(rs_server *server)
{
    if (!(server->loop = event_base_new()) || !(server->http = evhttp_new(server->loop)) ||
        !(server->site.workers = rs_workers_new(server->loop)))
        return false;
    /* A browser may hang up in the middle of an answer. */
    signal(SIGPIPE, SIG_IGN);
    for (size_t i = 0; i < RS_COUNT(stop_signals); i++) {
        server->on_stop[i] = evsignal_new(server->loop, stop_signals[i], stop, server->loop);
        if (!server->on_stop[i] || event_add(server->on_stop[i], NULL) != 0)
            return false;
    }
    rs_http_attach(server->http, &server->site);
    return true;
}

static bool start(rs_server *server, rs_error *err)
{
    const rs_server_settings *settings = &server->settings;
    rs_site *site = &server->site;
    rs_listener listener;
    uint64_t nonce;
    if (!rs_profile_open(&server->profile, settings->request, settings->benchmarks, settings->fabric,
                         settings->strategy, settings->order, err) ||
        !rs_draw_secret(&nonce, err) || !rs_listen(settings->host, settings->port, &listener, err))
        return false;
    if (!start_loop(server) || !accept_on(server, listener.socket)) {
        close(listener.socket);
        return rs_fail(err, RS_ERR_INPUT,
                       "cannot start the server: too few file descriptors or too little memory");
    }
    if (!rs_guard_init(&site->guard, listener.is_loopback, settings->wants_token, err))
        return false;
    rs_log_adopt(&server->profile.log, settings->fabric_log);
    rs_write_page(rs_buffer_open(&server->page), nonce, (rs_str){0});
    site->page = rs_buffer_text(&server->page);
    site->profile = &server->profile;
    server->profile.experts.unbalanced = *settings->unbalanced;
    server->profile.experts.balanced = *settings->balanced;
    server->url = rs_arena_format(&server->profile.arena, "http://%s/%s%s", listener.authority,
                                  site->guard.token[0] ? "?token=" : "", site->guard.token);
    return rs_workers_start(site->workers, read_profile, report_reading, server) ||
           rs_fail(err, RS_ERR_INPUT, "cannot start a thread to read the profile");
}

rs_server *rs_server_open(const rs_server_settings *settings, rs_error *err)
{
    rs_server *server = rs_alloc(1, sizeof *server);
    server->settings = *settings;
    if (start(server, err))
        return server;
    rs_server_close(server);
    return NULL; // NOLINT(clang-analyzer-unix.Malloc): no thread has started, so closing frees it
}

const char *rs_server_url(const rs_server *server)
{
    return server->url;
}

bool rs_server_run(rs_server *server)
{
    event_base_dispatch(server->loop);
    return server->profile.state != RS_FAILED;
}

bool rs_server_close(rs_server *server)
{
    if (server->site.workers && !rs_workers_drain(server->site.workers))
        return false;
    if (server->site.workers)
        rs_workers_free(server->site.workers);
    for (size_t i = 0; i < RS_COUNT(stop_signals); i++)
        if (server->on_stop[i])
            event_free(server->on_stop[i]);
    if (server->http)
        evhttp_free(server->http);
    if (server->loop)
        event_base_free(server->loop);
    rs_buffer_free(&server->page);
    rs_profile_close(&server->profile);
    free(server);
    return true;
}
