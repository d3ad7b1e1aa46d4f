#include "server/http/connection.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/base/metrics.h"
#include "server/http/address.h"
#include "server/http/send.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>

enum {
    /* These two are for the log and the metrics only, as nginx has them. */
    STATUS_CLIENT_TOO_SLOW = 408,
    STATUS_CLIENT_LEFT = 499,
    /* Before we look whether a client has gone. Some close their side as soon as they have sent. */
    QUIET_SECONDS = 1,
};

enum stage {
    STAGE_HEAD,
    STAGE_BODY,
    STAGE_DISCARDING, /* the rest of the body of a refused request */
    STAGE_IN_LANE,
    STAGE_LOGGED,
};

struct connection {
    struct client client;
    struct connections *connections;
    struct MHD_Connection *handle;
    int socket;
    char peer[ADDRESS_TEXT_BYTES];
    bool dropped;   /* and so no longer among the clients */
    bool cut_short; /* it was answered while it may still have been sending */
    struct connection *next_answered;

    /* The current request, from connection_on_target until connection_on_completion. */
    enum stage stage;
    struct buffer target;
    uint64_t body_bytes;
    struct http_request request;
};

static void log_once(struct connection *connection, unsigned status)
{
    if (connection->stage != STAGE_LOGGED) {
        connection->stage = STAGE_LOGGED;
        service_count(&connection->request, status);
        request_log(&connection->request, "request", status, "client", connection->peer);
    }
}

static enum MHD_Result answer(struct connection *connection)
{
    log_once(connection, connection->request.response.status);
    client_enter(&connection->client, CLIENT_REPLY, clock_now());
    bool last = connection->connections->clients.stopping;
    return send_response(connection->handle, &connection->request, &connection->client, last)
               ? MHD_YES
               : MHD_NO;
}

static void drop(struct client *client)
{
    struct connection *connection = CONTAINER_OF(client, struct connection, client);
    metrics_add(METRIC_CONNECTIONS_DROPPED, client->phase != CLIENT_IDLE);
    connection->dropped = true;
    shutdown(connection->socket, SHUT_RDWR);
}

void connections_init(struct connections *connections, struct http_service *service, int wakeup)
{
    *connections = (struct connections){.service = service, .clients.drop = drop, .wakeup = wakeup};
}

/* Runs on a lane's thread. */
static void hand_back(struct http_request *request)
{
    struct connection *connection = CONTAINER_OF(request, struct connection, request);
    struct connections *connections = connection->connections;
    struct connection *top = connections->answered;
    do {
        connection->next_answered = top;
    } while (!atomic_compare_exchange_weak(&connections->answered, &top, connection));
    if (!top) {
        eventfd_write(connections->wakeup, 1);
    }
}

void connections_resume(struct connections *connections)
{
    log_hold();
    for (struct connection *at = atomic_exchange(&connections->answered, NULL); at;
         at = at->next_answered) {
        log_once(at, at->request.response.status);
        MHD_resume_connection(at->handle);
    }
    log_release();
}

/* libmicrohttpd does not watch a suspended connection, and can miss the end of an upload. */
static void review(struct connection *connection, double now)
{
    struct client *client = &connection->client;
    bool is_quiet = now - client->paid_until > QUIET_SECONDS;
    struct pollfd peer = {.fd = connection->socket, .events = POLLRDHUP};
    int backlog;
    char byte;
    if (client->phase == CLIENT_REPLY && ioctl(connection->socket, TIOCOUTQ, &backlog) == 0) {
        client_note_backlog(client, (size_t)backlog, now);
    } else if (is_quiet && client->phase == CLIENT_WAITING && poll(&peer, 1, 0) > 0) {
        connection->request.work.client_left = true;
    } else if (is_quiet && (client->phase == CLIENT_HEAD || client->phase == CLIENT_BODY) &&
               recv(connection->socket, &byte, 1, MSG_PEEK | MSG_DONTWAIT) == 0) {
        shutdown(connection->socket, SHUT_RDWR);
    }
}

void connections_review(struct connections *connections, double now)
{
    for (struct client *at = LIST_FIRST(&connections->clients.all); at; at = LIST_NEXT(at, link)) {
        review(CONTAINER_OF(at, struct connection, client), now);
    }
    clients_drop_overdue(&connections->clients, now);
}

static struct connection *open_connection(struct connections *connections,
                                          struct MHD_Connection *handle)
{
    int socket = MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    struct connection *connection = malloc(sizeof *connection);
    if (!connection) {
        shutdown(socket, SHUT_RDWR);
        return NULL;
    }
    *connection =
        (struct connection){.connections = connections, .handle = handle, .socket = socket};
    const struct sockaddr *peer =
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    address_format(peer, connection->peer);
    clients_add(&connections->clients, &connection->client, clock_now());
    connections->open++;
    return connection;
}

static void close_connection(struct connection *connection)
{
    struct connections *connections = connection->connections;
    if (!connection->dropped) {
        clients_remove(&connections->clients, &connection->client);
    }
    if (!connection->dropped && connection->cut_short) {
        linger_add(&connections->lingerers, connection->socket, clock_now());
    }
    connections->open--;
    buffer_free(&connection->target);
    free(connection);
}

void connection_on_change(void *context, struct MHD_Connection *handle, void **slot,
                          enum MHD_ConnectionNotificationCode change)
{
    if (change == MHD_CONNECTION_NOTIFY_STARTED) {
        *slot = open_connection(context, handle);
    } else if (*slot) {
        close_connection(*slot);
    }
}

void *connection_on_target(void *context, const char *target, struct MHD_Connection *handle)
{
    const struct connections *connections = context;
    struct connection *connection =
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!connection) {
        return NULL;
    }
    buffer_truncate(&connection->target, 0);
    if (!buffer_append(&connection->target, target, target ? strlen(target) : 0)) {
        return NULL;
    }
    connection->stage = STAGE_HEAD;
    connection->body_bytes = 0;
    service_begin(connections->service, &connection->request);
    connection->request.on_answer = hand_back;
    client_enter(&connection->client, CLIENT_HEAD, connection->request.summary.started_at);
    return connection;
}

static enum MHD_Result add_header(void *request, enum MHD_ValueKind kind, const char *name,
                                  const char *value)
{
    (void)kind;
    request_add_header(request, name, value ? value : "");
    return MHD_YES;
}

static enum MHD_Result take_head(struct connection *connection, const char *method)
{
    struct http_request *request = &connection->request;
    MHD_get_connection_values(connection->handle, MHD_HEADER_KIND, add_header, request);
    client_enter(&connection->client, CLIENT_BODY, clock_now());
    if (request_admit(request, method, (const char *)connection->target.data)) {
        connection->stage = STAGE_BODY;
        return MHD_YES;
    }
    /* A response that is queued this early closes the connection, so a short body is read first. */
    if (request->length <= LIMIT_SMALL_BODY_BYTES && !http_header(request, "Expect")) {
        connection->stage = STAGE_DISCARDING;
        return MHD_YES;
    }
    connection->cut_short = true;
    return answer(connection);
}

/* A response cannot be queued in the middle of a body, so a refusal waits for its end. */
static enum MHD_Result take_bytes(struct connection *connection, struct span bytes)
{
    client_credit(&connection->client, bytes.size, clock_now());
    connection->body_bytes += bytes.size;
    if (connection->stage == STAGE_BODY && !request_receive(&connection->request, bytes)) {
        connection->stage = STAGE_DISCARDING;
    }
    return connection->body_bytes <= LIMIT_EXPORT_BYTES ? MHD_YES : MHD_NO;
}

/* A lane may answer before the suspension, but only this thread resumes, and so only after it. */
static enum MHD_Result take_end(struct connection *connection)
{
    if (connection->stage != STAGE_BODY || !service_dispatch(&connection->request)) {
        return answer(connection);
    }
    connection->stage = STAGE_IN_LANE;
    client_enter(&connection->client, CLIENT_WAITING, clock_now());
    MHD_suspend_connection(connection->handle);
    return MHD_YES;
}

enum MHD_Result connection_on_request(void *context, struct MHD_Connection *handle,
                                      const char *path, const char *method, const char *version,
                                      const char *data, size_t *size, void **slot)
{
    (void)context, (void)handle, (void)path, (void)version;
    struct connection *connection = *slot;
    if (!connection || connection->dropped) {
        return MHD_NO;
    }
    if (connection->stage == STAGE_HEAD) {
        return take_head(connection, method);
    }
    struct span bytes = span_of(data, *size);
    *size = 0;
    return bytes.size > 0 ? take_bytes(connection, bytes) : take_end(connection);
}

void connection_on_completion(void *context, struct MHD_Connection *handle, void **slot,
                              enum MHD_RequestTerminationCode reason)
{
    (void)context, (void)handle, (void)reason;
    struct connection *connection = *slot;
    if (!connection) {
        return;
    }
    if (connection->stage != STAGE_HEAD) {
        log_once(connection, connection->dropped ? STATUS_CLIENT_TOO_SLOW : STATUS_CLIENT_LEFT);
    }
    client_enter(&connection->client, CLIENT_IDLE, clock_now());
    request_free(&connection->request);
    *slot = NULL;
}
