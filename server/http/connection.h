/* The callbacks by which libmicrohttpd takes each connection through its requests. */
#ifndef SERVER_HTTP_CONNECTION_H
#define SERVER_HTTP_CONNECTION_H

#include "server/http/clients.h"
#include "server/http/linger.h"
#include "server/http/service.h"

#include <microhttpd.h>

struct exchange;

/* The context of every callback. The lanes' threads touch only `answered` and `wakeup`. */
struct connections {
    struct http_service *service;
    struct clients clients;
    struct lingerers lingerers;
    size_t open;                         /* counts those that are dropped, until they close */
    _Atomic(struct exchange *) answered; /* a stack of the requests that lanes have answered */
    int wakeup;                          /* an eventfd, written when that stack begins */
};

void connections_init(struct connections *connections, struct http_service *service, int wakeup);

/* Lets libmicrohttpd go on with the connections whose requests have been answered. */
void connections_resume(struct connections *connections);

/* Credits the clients that are taking a reply with what they have taken from the kernel. */
void connections_credit_downloads(struct connections *connections, double now);

/* Ends the uploads and reads whose clients have gone, which libmicrohttpd can miss. */
void connections_end_abandoned(struct connections *connections, double now);

void connection_on_change(void *context, struct MHD_Connection *handle, void **slot,
                          enum MHD_ConnectionNotificationCode change);
void *connection_on_target(void *context, const char *target, struct MHD_Connection *handle);
enum MHD_Result connection_on_request(void *context, struct MHD_Connection *handle,
                                      const char *path, const char *method, const char *version,
                                      const char *data, size_t *size, void **slot);
void connection_on_completion(void *context, struct MHD_Connection *handle, void **slot,
                              enum MHD_RequestTerminationCode reason);

#endif
