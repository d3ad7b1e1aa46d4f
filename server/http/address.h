/* Socket addresses, written as 127.0.0.1:8080, [::1]:8080 or localhost:8080. */
#ifndef SERVER_HTTP_ADDRESS_H
#define SERVER_HTTP_ADDRESS_H

#include "server/base/error.h"

#include <netinet/in.h>

enum {
    ADDRESS_TEXT_BYTES = 80
};

struct address {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    };
    socklen_t size;
};

/* Resolves HOST:PORT. Where a name has addresses of both families, the IPv4 one is taken. */
bool address_parse(const char *text, struct address *address, struct error *error);

void address_format(const struct sockaddr *address, char text[ADDRESS_TEXT_BYTES]);

bool address_is_loopback(const struct address *address);

/* Whether a Host header can only mean this machine. Looks nothing up. */
bool address_names_loopback(const char *host);

/* Turns 0.0.0.0 or [::], on which one listens, into an address that one can connect to. */
void address_make_reachable(struct address *address);

/* Returns a non-blocking socket that listens, or -1. Fills in the port if it was 0. */
int address_listen(struct address *address, struct error *error);

#endif
