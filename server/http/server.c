#include "server/http/server.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/http/limits.h"
#include "server/http/network.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    RESERVED_DESCRIPTORS = 256, /* for the database, the jobs, and sockets that linger */
    EXCESS_CONNECTIONS = 8,     /* that a full network thread may have been handed */
    TICK_MILLISECONDS = 1000,
    CATCH_UP_MILLISECONDS = 1,  /* for a network thread to drop its excess */
    REFUSED_MILLISECONDS = 200, /* after the system has refused us a connection */
};

struct http_server {
    struct http_server_options options;
    size_t connections_each;
    size_t network_count;
    struct network *networks[];
};

/* Each connection may need a second descriptor, for its spool. */
static size_t affordable_connections(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    rlim_t count = files.rlim_cur / 2 > RESERVED_DESCRIPTORS
                       ? (files.rlim_cur - RESERVED_DESCRIPTORS) / 2
                       : files.rlim_cur / 4;
    return count < LIMIT_CONNECTIONS ? count : LIMIT_CONNECTIONS;
}

struct http_server *http_server_create(const struct http_server_options *options,
                                       struct error *error)
{
    struct http_server *server =
        calloc(1, sizeof *server + options->threads * sizeof(struct network *));
    if (!server) {
        close(options->listener);
        error_no_memory(error);
        return NULL;
    }
    server->options = *options;
    server->connections_each = (affordable_connections() + options->threads - 1) / options->threads;
    while (server->network_count < options->threads) {
        struct network *network = network_start(options, server->connections_each, error);
        if (!network) {
            http_server_destroy(server);
            return NULL;
        }
        server->networks[server->network_count++] = network;
    }
    return server;
}

void http_server_destroy(struct http_server *server)
{
    if (!server) {
        return;
    }
    for (size_t i = 0; i < server->network_count; i++) {
        network_destroy(server->networks[i]);
    }
    if (server->options.listener >= 0) {
        close(server->options.listener);
    }
    free(server);
}

static struct network *least_loaded(const struct http_server *server)
{
    struct network *least = server->networks[0];
    for (size_t i = 1; i < server->network_count; i++) {
        if (network_load(server->networks[i]) < network_load(least)) {
            least = server->networks[i];
        }
    }
    return least;
}

/* Returns 0, or the errno value with which it failed. */
static int accept_client(struct http_server *server)
{
    struct address peer = {.size = sizeof peer.v6};
    int socket =
        accept4(server->options.listener, &peer.any, &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0) {
        return errno;
    }
    network_adopt(least_loaded(server), socket, &peer);
    return 0;
}

/* Returns the milliseconds for which to accept no other. */
static int accept_within_limits(struct http_server *server)
{
    if (network_load(least_loaded(server)) >= server->connections_each + EXCESS_CONNECTIONS) {
        return CATCH_UP_MILLISECONDS;
    }
    int failure = accept_client(server);
    if (failure != EMFILE && failure != ENFILE && failure != ENOBUFS && failure != ENOMEM) {
        return 0;
    }
    log_warning("cannot accept a connection: %s", strerror(failure));
    for (size_t i = 0; i < server->network_count; i++) {
        network_adopt(server->networks[i], -1, &(struct address){0});
    }
    return REFUSED_MILLISECONDS;
}

static void accept_until_stopped(struct http_server *server)
{
    const struct http_server_options *options = &server->options;
    double last_tick = 0;
    int pause = 0;
    for (;;) {
        struct pollfd watched[] = {{.fd = options->stop, .events = POLLIN},
                                   {.fd = pause ? -1 : options->listener, .events = POLLIN}};
        poll(watched, COUNT_OF(watched), pause ? pause : TICK_MILLISECONDS);
        if (watched[0].revents) {
            return;
        }
        pause = watched[1].revents ? accept_within_limits(server) : 0;
        double now = clock_now();
        if (now - last_tick >= TICK_MILLISECONDS / 1000.0) {
            last_tick = now;
            if (service_tick(options->service, now) && options->on_rest) {
                options->on_rest();
            }
        }
    }
}

void http_server_run(struct http_server *server)
{
    accept_until_stopped(server);
    http_service_stop(server->options.service);
    log_info("stopping");
    /* Connections that the kernel has completed look accepted to their clients. */
    for (size_t i = 0; i < SOMAXCONN && accept_client(server) == 0; i++) {
    }
    close(server->options.listener);
    server->options.listener = -1;
    for (size_t i = 0; i < server->network_count; i++) {
        network_stop(server->networks[i]);
    }
    for (size_t i = 0; i < server->network_count; i++) {
        network_join(server->networks[i]);
    }
}
