/*
 * The parts of a whole multipart/form-data body (RFC 7578), without copying their content.
 *
 *     if (!multipart_open(&form, body, content_type, error)) ...
 *     while (!form.finished) {
 *         if (!multipart_next(&form, &part, error)) ...
 *     }
 *
 * The boundary comes from the body's first line. `content_type` may be NULL or wrong, and serves
 * only to get past a preamble. Every error is INVALID_MULTIPART.
 */
#ifndef SERVER_MEDIA_MULTIPART_H
#define SERVER_MEDIA_MULTIPART_H

#include "server/base/spool.h"

struct multipart {
    bool finished;             /* the closing delimiter has been passed */
    struct span delimiter;     /* "--" and the boundary */
    struct span rest;          /* from the next part's headers on */
    bool crlf;                 /* whether delimiter lines end in CR LF, or in LF alone */
    const struct spool *spool; /* may be set once it is open: the body's, to release as it passes */
};

/* The names are unescaped, but are whatever bytes the client sent: they need not be UTF-8. */
struct multipart_part {
    char name[256];
    char filename[1024]; /* a browser sends an empty one when no file was chosen */
    bool has_filename;
    struct span content; /* within the body */
};

/* Whether `body` starts as a multipart body does. */
bool multipart_detect(struct span body, const char *content_type);

/* `body` must outlive the form and its parts. There is nothing to close. */
bool multipart_open(struct multipart *form, struct span body, const char *content_type,
                    struct error *error);

/* Takes the next part of a form that is not finished. */
bool multipart_next(struct multipart *form, struct multipart_part *part, struct error *error);

#endif
