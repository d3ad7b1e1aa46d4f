#include "server/http/address.h"

#include "server/base/text.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

/* Copies the host of HOST[:PORT], less any brackets. Returns what follows it, or NULL. */
static const char *split_host(const char *text, char host[NI_MAXHOST])
{
    bool bracketed = text[0] == '[';
    const char *start = text + bracketed;
    size_t length = strcspn(start, bracketed ? "]" : ":");
    if (length == 0 || length >= NI_MAXHOST || (bracketed && start[length] != ']')) {
        return NULL;
    }
    memcpy(host, start, length);
    host[length] = '\0';
    return start + length + bracketed;
}

static bool is_port(const char *text)
{
    int64_t port;
    return text[0] == ':' && text_to_integer(text + 1, &port) && port >= 0 && port <= UINT16_MAX;
}

bool address_parse(const char *text, struct address *address, struct error *error)
{
    char host[NI_MAXHOST];
    const char *port = split_host(text, host);
    if (!port || !is_port(port)) {
        return FAIL(error, ERROR_INVALID_SETTING,
                    "'%s' is not HOST:PORT, as in 127.0.0.1:8080, 0.0.0.0:8080 or [::1]:8080",
                    text);
    }
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found;
    /* That name always means loopback (RFC 6761), and a bare root has no /etc/hosts to say so. */
    const char *name = strcasecmp(host, "localhost") == 0 ? "127.0.0.1" : host;
    int failure = getaddrinfo(name, port + 1, &hints, &found);
    if (failure) {
        return FAIL(error, ERROR_INVALID_SETTING, "cannot find the host '%s': %s", host,
                    gai_strerror(failure));
    }
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next) {
        chosen = chosen->ai_next;
    }
    chosen = chosen->ai_family == AF_INET ? chosen : found;
    *address = (struct address){.size = chosen->ai_addrlen};
    memcpy(&address->v6, chosen->ai_addr, chosen->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

void address_format(const struct sockaddr *address, char text[ADDRESS_TEXT_BYTES])
{
    char host[INET6_ADDRSTRLEN];
    if (address->sa_family == AF_INET) {
        const struct sockaddr_in *v4 = (const struct sockaddr_in *)address;
        inet_ntop(AF_INET, &v4->sin_addr, host, sizeof host);
        snprintf(text, ADDRESS_TEXT_BYTES, "%s:%u", host, ntohs(v4->sin_port));
    } else {
        const struct sockaddr_in6 *v6 = (const struct sockaddr_in6 *)address;
        inet_ntop(AF_INET6, &v6->sin6_addr, host, sizeof host);
        snprintf(text, ADDRESS_TEXT_BYTES, "[%s]:%u", host, ntohs(v6->sin6_port));
    }
}

bool address_is_loopback(const struct address *address)
{
    if (address->any.sa_family == AF_INET) {
        return ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    }
    return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
}

bool address_names_loopback(const char *host)
{
    char name[NI_MAXHOST];
    const char *port = split_host(host, name);
    if (!port || (port[0] && !is_port(port))) {
        return false;
    }
    struct address address = {0};
    if (inet_pton(AF_INET, name, &address.v4.sin_addr) == 1) {
        address.any.sa_family = AF_INET;
    } else if (inet_pton(AF_INET6, name, &address.v6.sin6_addr) == 1) {
        address.any.sa_family = AF_INET6;
    } else {
        return strcasecmp(name, "localhost") == 0;
    }
    return address_is_loopback(&address);
}

void address_make_reachable(struct address *address)
{
    bool v4 = address->any.sa_family == AF_INET;
    if (v4 ? address->v4.sin_addr.s_addr == htonl(INADDR_ANY)
           : IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr)) {
        /* A listener on [::] takes IPv4 too, and a container may have no IPv6 loopback. */
        address->v4 = (struct sockaddr_in){
            .sin_family = AF_INET,
            .sin_port = v4 ? address->v4.sin_port : address->v6.sin6_port,
            .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
        };
        address->size = sizeof address->v4;
    }
}

static bool bind_and_listen(int listener, struct address *address)
{
    const int on = 1;
    const int off = 0;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (address->any.sa_family == AF_INET6) {
        setsockopt(listener, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
    }
    return bind(listener, &address->any, address->size) == 0 && listen(listener, SOMAXCONN) == 0 &&
           getsockname(listener, &address->any, &address->size) == 0;
}

int address_listen(struct address *address, struct error *error)
{
    int listener = socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener >= 0 && bind_and_listen(listener, address)) {
        return listener;
    }
    const char *cause = strerror(errno);
    char text[ADDRESS_TEXT_BYTES];
    address_format(&address->any, text);
    error_set(error, ERROR_INTERNAL, "cannot listen on %s: %s; choose another with --listen", text,
              cause);
    if (listener >= 0) {
        close(listener);
    }
    return -1;
}
