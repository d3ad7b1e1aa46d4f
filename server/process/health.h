/* `engramd health`: asks a daemon whether it is ready, in an image that has no curl. */
#ifndef SERVER_PROCESS_HEALTH_H
#define SERVER_PROCESS_HEALTH_H

#include "server/base/error.h"

/* `listen` is as the daemon was given it. It may speak HTTP or HTTPS. */
bool health_check(const char *listen, struct error *error);

#endif
