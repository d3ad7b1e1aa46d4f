#include "server/http/upload.h"

#include "server/http/headers.h"
#include "server/http/limits.h"
#include "server/http/pairs.h"
#include "server/media/format.h"
#include "server/media/multipart.h"

#include <inttypes.h>
#include <strings.h>

static const uint64_t class_limits[] = {
    [HTTP_BODY_NONE] = 0,
    [HTTP_BODY_SMALL] = LIMIT_SMALL_BODY_BYTES,
    [HTTP_BODY_INPUTS] = LIMIT_ARCHIVE_BYTES,
    [HTTP_BODY_EXPORT] = LIMIT_EXPORT_BYTES,
};

static bool check_size(const struct upload *upload, uint64_t size, struct error *error)
{
    if (size <= upload->limit && upload->declared <= upload->limit) {
        return true;
    }
    switch (upload->class) {
    case HTTP_BODY_NONE:
        return FAIL(error, ERROR_BAD_REQUEST, "this route takes no body; send none");
    case HTTP_BODY_SMALL:
        return FAIL(error, ERROR_BODY_TOO_LARGE,
                    "the body is larger than the %" PRIu64 " KiB that this route takes",
                    LIMIT_SMALL_BODY_BYTES / 1024);
    case HTTP_BODY_INPUTS:
        return FAIL(error, ERROR_BODY_TOO_LARGE,
                    "the body is too large: the limit is %" PRIu64 " MiB, or %" PRIu64
                    " MiB for an archive, a form or a video; split it into several requests",
                    LIMIT_BODY_BYTES / MEBIBYTE, LIMIT_ARCHIVE_BYTES / MEBIBYTE);
    default:
        return FAIL(error, ERROR_BODY_TOO_LARGE,
                    "the body is larger than the %" PRIu64 " MiB that an exported model may be",
                    LIMIT_EXPORT_BYTES / MEBIBYTE);
    }
}

/* Zeros are a tar too, but one that ends at once, and so has no claim to an archive's limit. */
static bool starts_archive(struct span start)
{
    return format_is_archive(format_detect(start)) && start.data[0] != 0;
}

/* A form is known by its first boundary. Its other files are held to their limits when read. */
static bool may_hold_video(struct span start)
{
    return format_is_video(format_detect(start)) || multipart_detect(start, NULL);
}

/* Some clients name the gzip of a .tar.gz as an encoding, so an archive may have one. */
static bool examine(struct upload *upload, struct error *error)
{
    upload->examined = true;
    bool inputs = upload->class == HTTP_BODY_INPUTS;
    struct span start;
    if (!spool_view(&upload->spool, &start, error)) {
        return false;
    }
    if (inputs && (starts_archive(start) || (!upload->encoded && may_hold_video(start)))) {
        return true;
    }
    if (upload->encoded && start.size > 0) {
        return FAIL(error, ERROR_UNSUPPORTED_FORMAT,
                    "a body with a Content-Encoding is not supported; send it uncompressed");
    }
    upload->limit = inputs ? LIMIT_BODY_BYTES : upload->limit;
    return check_size(upload, start.size, error);
}

/* Clients of the Open Inference Protocol compress their bodies, and its handlers unpack them. */
static bool takes_encoding(const struct http_route *route, const char *encoding)
{
    return !encoding || !encoding[0] || strcasecmp(encoding, "identity") == 0 ||
           (strcasecmp(encoding, "deflate") == 0 && strncmp(route->pattern, "/v2/", 4) == 0);
}

bool upload_begin(struct upload *upload, const struct http_route *route, uint64_t length,
                  const struct buffer *headers, struct error *error)
{
    upload->class = route->body;
    upload->declared = length == HEADERS_UNKNOWN_LENGTH ? 0 : length;
    upload->limit = class_limits[route->body];
    upload->encoded = !takes_encoding(route, pairs_find_any_case(headers, "Content-Encoding"));
    /* A camera frame should need no disk, which is slow and may be full. */
    upload->spool.memory_limit = upload->declared <= LIMIT_BODY_BYTES ? LIMIT_BODY_BYTES : 0;
    return check_size(upload, 0, error);
}

bool upload_append(struct upload *upload, struct span bytes, struct error *error)
{
    return check_size(upload, upload->spool.size + bytes.size, error) &&
           spool_append(&upload->spool, bytes.data, bytes.size, error) &&
           (upload->examined || upload->spool.size < FORMAT_PREFIX_BYTES || examine(upload, error));
}

bool upload_end(struct upload *upload, struct error *error)
{
    return upload->examined || examine(upload, error);
}
