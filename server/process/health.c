#include "server/process/health.h"

#include "server/base/span.h"
#include "server/http/address.h"

#include <errno.h>
#include <gnutls/gnutls.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    TIMEOUT_SECONDS = 3,
    REPLY_BYTES = 1024,
};

/* With no Host, which HTTP/1.0 allows, the guard against foreign hosts has nothing to refuse. */
static const char request[] = "GET /readyz HTTP/1.0\r\n\r\n";

/* Each sends the request, and returns the size of the reply's start, or a negative number. */
typedef ssize_t asker(int socket, char *reply, size_t capacity);

static ssize_t ask_plainly(int socket, char *reply, size_t capacity)
{
    return send(socket, request, strlen(request), MSG_NOSIGNAL) < 0
               ? -1
               : recv(socket, reply, capacity, 0);
}

static ssize_t ask_in_session(gnutls_session_t session, char *reply, size_t capacity)
{
    if (gnutls_handshake(session) < 0 ||
        gnutls_record_send(session, request, strlen(request)) < 0) {
        return -1;
    }
    ssize_t size;
    do {
        size = gnutls_record_recv(session, reply, capacity);
    } while (size == GNUTLS_E_AGAIN);
    return size;
}

/* The certificate is not checked: it is for another name than loopback, and no secret is sent. */
static ssize_t ask_over_tls(int socket, char *reply, size_t capacity)
{
    gnutls_certificate_credentials_t credentials;
    gnutls_session_t session;
    ssize_t size = -1;
    if (gnutls_certificate_allocate_credentials(&credentials) < 0) {
        return -1;
    }
    if (gnutls_init(&session, GNUTLS_CLIENT | GNUTLS_NO_SIGNAL) == 0) {
        gnutls_set_default_priority(session);
        gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, credentials);
        gnutls_transport_set_int(session, socket);
        gnutls_handshake_set_timeout(session, TIMEOUT_SECONDS * 1000);
        gnutls_record_set_timeout(session, TIMEOUT_SECONDS * 1000);
        size = ask_in_session(session, reply, capacity);
        gnutls_deinit(session);
    }
    gnutls_certificate_free_credentials(credentials);
    return size;
}

/* Gives the reply's status line, or "" if what came was not HTTP. Fails if nothing listens. */
static bool ask(const struct address *address, asker *ask_by, char line[REPLY_BYTES],
                struct error *error)
{
    const struct timeval timeout = {.tv_sec = TIMEOUT_SECONDS};
    int client = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (client < 0) {
        return FAIL(error, ERROR_INTERNAL, "%s", strerror(errno));
    }
    setsockopt(client, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    bool connected = connect(client, &address->any, address->size) == 0 ||
                     FAIL(error, ERROR_INTERNAL, "%s", strerror(errno));
    ssize_t size = connected ? ask_by(client, line, REPLY_BYTES - 1) : 0;
    close(client);
    line[size > 0 ? size : 0] = '\0';
    line[strncmp(line, "HTTP/1.", strlen("HTTP/1.")) == 0 ? strcspn(line, "\r\n") : 0] = '\0';
    return connected;
}

/* The daemon may have been given its certificate by a flag, which a health check does not see. */
static bool check(const struct address *address, struct error *error)
{
    char line[REPLY_BYTES];
    if (!ask(address, ask_plainly, line, error) ||
        (!line[0] && !ask(address, ask_over_tls, line, error))) {
        return false;
    }
    return strstr(line, " 200 ") ||
           FAIL(error, ERROR_INTERNAL, "it answered %s", line[0] ? line : "nothing in time");
}

bool health_check(const char *listen, struct error *error)
{
    struct address address;
    if (!address_parse(listen, &address, error)) {
        return false;
    }
    address_make_reachable(&address);
    if (check(&address, error)) {
        return true;
    }
    error_prefix(error, "no daemon is ready at %s", listen);
    return false;
}
