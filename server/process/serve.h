/* The daemon: puts the parts together, serves until it is told to stop, and takes them apart. */
#ifndef SERVER_PROCESS_SERVE_H
#define SERVER_PROCESS_SERVE_H

#include "server/process/options.h"

/* Returns true after a clean stop. What the operator set wrongly is ERROR_INVALID_SETTING. */
bool serve(const struct options *options, struct error *error);

#endif
