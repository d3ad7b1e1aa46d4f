/* The limits of the transport. docs/limits.md states them for users. */
#ifndef SERVER_HTTP_LIMITS_H
#define SERVER_HTTP_LIMITS_H

#include "server/base/limits.h"

#define LIMIT_SMALL_BODY_BYTES (MEBIBYTE / 16)
#define LIMIT_REQUEST_ID_BYTES 128

#define LIMIT_CONNECTIONS 2048
#define LIMIT_TARGET_BYTES (MEBIBYTE / 32)
#define LIMIT_HEADER_BYTES (MEBIBYTE / 32)
/* For libmicrohttpd to hold a head with 1,000 boxes. It clears all of this after each request. */
#define LIMIT_CONNECTION_BYTES (96 * 1024)
#define LIMIT_IDLE_SECONDS 75 /* longer than proxies keep an idle connection */
#define LIMIT_HEAD_SECONDS 15
#define LIMIT_STALL_SECONDS 30 /* that a body or a reply may fall behind the slowest rate */
#define LIMIT_SLOWEST_BYTES_PER_SECOND 1024

/* Once the daemon is stopping. */
#define LIMIT_STOP_IDLE_SECONDS 0.25
#define LIMIT_STOP_STALL_SECONDS 3
#define LIMIT_STOP_WORK_SECONDS 5 /* for uploads and handlers */
#define LIMIT_STOP_REPLY_SECONDS 20

#define LIMIT_BRIEF_BODY_BYTES MEBIBYTE /* with a larger one, a request is long from its start */

/* Of the jobs that have ended. */
#define LIMIT_JOBS_KEPT 1000
#define LIMIT_JOBS_KEPT_BYTES (64 * MEBIBYTE) /* the last to end is kept whatever its size */
#define LIMIT_JOBS_KEPT_SECONDS 3600

#endif
