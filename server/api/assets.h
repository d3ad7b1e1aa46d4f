/* The files that are compiled into the binary: the spec and the console. */
#ifndef SERVER_API_ASSETS_H
#define SERVER_API_ASSETS_H

#include "server/http/message.h"

http_handler api_spec;         /* /openapi.yaml */
http_handler api_console_page; /* / */
http_handler api_console_file; /* /console/{path...} */

#endif
