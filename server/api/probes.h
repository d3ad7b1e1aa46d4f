/* What an operator's tools ask: /healthz, /readyz and /metrics. */
#ifndef SERVER_API_PROBES_H
#define SERVER_API_PROBES_H

#include "server/http/message.h"

http_handler api_health;
http_handler api_ready;
http_handler api_metrics;

#endif
