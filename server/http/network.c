/*
 * We run libmicrohttpd's loop ourselves. That lets one thread also watch for new connections, the
 * lanes' answers and the clock.
 */
#include "server/http/network.h"

#include "server/base/clock.h"
#include "server/http/connection.h"
#include "server/http/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define TLS_PRIORITIES "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"

enum {
    STACK_BYTES = 2 << 20,
    ARRIVALS_AT_ONCE = 64,
    TICK_MILLISECONDS = 250,
    STOPPING_TICK_MILLISECONDS = 50,
};

enum watched {
    WATCHED_DAEMON,
    WATCHED_WAKEUP,
    WATCHED_ARRIVALS,
    WATCHED_LINGERING, /* the first of them */
};

struct arrival {
    int socket;
    struct address peer;
};

struct network {
    struct MHD_Daemon *daemon;
    struct connections connections;
    size_t connection_limit;
    int arrivals[2]; /* a pipe of struct arrival, whose end tells the thread to stop */
    atomic_size_t unseen_arrivals;
    pthread_t thread;
    bool has_thread;
    char complaint[200]; /* the first thing that libmicrohttpd said */
};

/* Once it runs, it speaks only of clients' faults, with which any client could flood the log. */
static void keep_complaint(void *context, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

static void keep_complaint(void *context, const char *format, va_list arguments)
{
    struct network *network = context;
    if (!network->complaint[0]) {
        vsnprintf(network->complaint, sizeof network->complaint, format, arguments);
        network->complaint[strcspn(network->complaint, "\n")] = '\0';
    }
}

static bool start_daemon(struct network *network, const struct http_server_options *options,
                         struct error *error)
{
    struct connections *context = &network->connections;
    bool tls = options->tls_cert != NULL;
    struct MHD_OptionItem tls_options[] = {
        {tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, (void *)options->tls_cert},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)options->tls_key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, TLS_PRIORITIES},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME |
                     MHD_USE_ERROR_LOG | (tls ? MHD_USE_TLS : 0);
    // clang-format off
    network->daemon = MHD_start_daemon(flags, 0, NULL, NULL, connection_on_request, context,
        MHD_OPTION_EXTERNAL_LOGGER, keep_complaint, network,
        MHD_OPTION_NOTIFY_CONNECTION, connection_on_change, context,
        MHD_OPTION_URI_LOG_CALLBACK, connection_on_target, context,
        MHD_OPTION_NOTIFY_COMPLETED, connection_on_completion, context,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)(LIMIT_CONNECTIONS + SOMAXCONN),
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)LIMIT_CONNECTION_BYTES,
        MHD_OPTION_ARRAY, tls_options,
        MHD_OPTION_END);
    // clang-format on
    if (!network->daemon && tls) {
        return FAIL(
            error, ERROR_INVALID_SETTING,
            "--tls-cert and --tls-key must be a PEM certificate and its unencrypted key: %s",
            network->complaint);
    }
    return network->daemon ||
           FAIL(error, ERROR_INTERNAL, "cannot start the HTTP server: %s", network->complaint);
}

static void take_arrival(struct network *network, const struct arrival *arrival)
{
    struct clients *clients = &network->connections.clients;
    if (arrival->socket < 0) {
        clients_drop_slowest(clients);
    } else if (clients->count < network->connection_limit || clients_drop_slowest(clients)) {
        MHD_add_connection(network->daemon, arrival->socket, &arrival->peer.any,
                           arrival->peer.size);
    } else {
        close(arrival->socket);
    }
    network->unseen_arrivals--;
}

static void take_arrivals(struct network *network, double now)
{
    struct arrival arrivals[ARRIVALS_AT_ONCE];
    ssize_t size = read(network->arrivals[0], arrivals, sizeof arrivals);
    if (size == 0) {
        clients_stop(&network->connections.clients, now);
    }
    for (ssize_t i = 0; i < size / (ssize_t)sizeof *arrivals; i++) {
        take_arrival(network, &arrivals[i]);
    }
}

static int tick_milliseconds(const struct network *network)
{
    return network->connections.clients.stopping ? STOPPING_TICK_MILLISECONDS : TICK_MILLISECONDS;
}

static void wait_for_events(struct network *network, struct pollfd *watched)
{
    const struct connections *connections = &network->connections;
    const int descriptors[] = {
        [WATCHED_DAEMON] = MHD_get_daemon_info(network->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd,
        [WATCHED_WAKEUP] = connections->wakeup,
        [WATCHED_ARRIVALS] = connections->clients.stopping ? -1 : network->arrivals[0],
    };
    for (size_t i = 0; i < COUNT_OF(descriptors); i++) {
        watched[i] = (struct pollfd){.fd = descriptors[i], .events = POLLIN};
    }
    linger_watch(&connections->lingerers, watched + WATCHED_LINGERING);
    /* With no timeouts of its own, libmicrohttpd asks for one only when it has work left. */
    MHD_UNSIGNED_LONG_LONG zero;
    bool has_work = MHD_get_timeout(network->daemon, &zero) == MHD_YES;
    bool has_deadlines = connections->open + connections->lingerers.count > 0;
    int timeout = has_deadlines ? tick_milliseconds(network) : -1;
    poll(watched, WATCHED_LINGERING + connections->lingerers.count, has_work ? 0 : timeout);
}

static void *serve(void *argument)
{
    struct network *network = argument;
    struct connections *connections = &network->connections;
    double last_tick = 0;
    pthread_setname_np(pthread_self(), "network");
    while (!connections->clients.stopping || connections->open > 0) {
        struct pollfd watched[WATCHED_LINGERING + LINGER_SOCKETS];
        wait_for_events(network, watched);
        double now = clock_now();
        linger_serve(&connections->lingerers, watched + WATCHED_LINGERING, now);
        if (watched[WATCHED_ARRIVALS].revents) {
            take_arrivals(network, now);
        }
        if (watched[WATCHED_WAKEUP].revents) {
            eventfd_t count;
            eventfd_read(connections->wakeup, &count);
        }
        connections_resume(connections);
        MHD_run(network->daemon);
        if (connections->open > 0) { /* a server that never ran outlives its service */
            service_wake(connections->service);
        }
        if (now - last_tick >= tick_milliseconds(network) / 1000.0) {
            last_tick = now;
            connections_review(connections, now);
        }
    }
    return NULL;
}

static bool fail_to_start(int cause, struct error *error)
{
    return FAIL(error, ERROR_INTERNAL, "cannot start the HTTP server: %s", strerror(cause));
}

static bool start_thread(struct network *network, struct error *error)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int failure = pthread_create(&network->thread, &attributes, serve, network);
    pthread_attr_destroy(&attributes);
    network->has_thread = failure == 0;
    return network->has_thread || fail_to_start(failure, error);
}

struct network *network_start(const struct http_server_options *options, size_t connection_limit,
                              struct error *error)
{
    struct network *network = malloc(sizeof *network);
    if (!network) {
        error_no_memory(error);
        return NULL;
    }
    *network = (struct network){.connection_limit = connection_limit, .arrivals = {-1, -1}};
    int wakeup = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    connections_init(&network->connections, options->service, wakeup);
    bool has_descriptors =
        (wakeup >= 0 && pipe2(network->arrivals, O_CLOEXEC) == 0) || fail_to_start(errno, error);
    if (!has_descriptors || !start_daemon(network, options, error) ||
        !start_thread(network, error)) {
        network_destroy(network);
        return NULL;
    }
    return network;
}

void network_adopt(struct network *network, int socket, const struct address *peer)
{
    struct arrival arrival = {socket, *peer};
    network->unseen_arrivals++;
    if (write(network->arrivals[1], &arrival, sizeof arrival) < 0) {
        network->unseen_arrivals--;
        close(socket);
    }
}

size_t network_load(const struct network *network)
{
    return network->unseen_arrivals + network->connections.open;
}

static void close_once(int *descriptor)
{
    if (*descriptor >= 0) {
        close(*descriptor);
        *descriptor = -1;
    }
}

void network_stop(struct network *network)
{
    close_once(&network->arrivals[1]);
}

void network_join(struct network *network)
{
    network_stop(network);
    if (network->has_thread) {
        pthread_join(network->thread, NULL);
        network->has_thread = false;
    }
}

void network_destroy(struct network *network)
{
    network_join(network);
    if (network->daemon) {
        MHD_stop_daemon(network->daemon);
    }
    close_once(&network->arrivals[0]);
    close_once(&network->connections.wakeup);
    linger_close(&network->connections.lingerers);
    free(network);
}
