/* Takes in a request's body, and refuses it as early as it can be seen to be unfit. */
#ifndef SERVER_HTTP_UPLOAD_H
#define SERVER_HTTP_UPLOAD_H

#include "server/http/message.h"

/* It starts with only `spool.folder` and its payer set. */
struct upload {
    struct spool spool;
    enum http_body_class class;
    uint64_t declared; /* its length, or 0 if it comes in chunks */
    uint64_t limit;    /* may fall once the first bytes are seen */
    bool encoded;      /* whether it has a Content-Encoding that its handler does not undo */
    bool examined;     /* whether the first bytes have been seen */
};

/* `length` is as headers_read_length gives it. */
bool upload_begin(struct upload *upload, const struct http_route *route, uint64_t length,
                  const struct buffer *headers, struct error *error);
bool upload_append(struct upload *upload, struct span bytes, struct error *error);
bool upload_end(struct upload *upload, struct error *error);

#endif
