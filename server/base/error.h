/*
 * The one catalogue of errors. A server function that can fail returns false or NULL, and fills in
 * the `struct error` that is its last parameter.
 */
#ifndef SERVER_BASE_ERROR_H
#define SERVER_BASE_ERROR_H

#include <engram/status.h>

#include <stdbool.h>

/* X(constant, code in replies, HTTP status) */
#define ERROR_CATALOGUE(X)                                                                         \
    X(BAD_REQUEST, "bad_request", 400)                                                             \
    X(INVALID_JSON, "invalid_json", 400)                                                           \
    X(INVALID_PARAMETER, "invalid_parameter", 400)                                                 \
    X(INVALID_SETTING, "invalid_setting", 400)                                                     \
    X(INVALID_NAME, "invalid_name", 400)                                                           \
    X(INVALID_INPUT, "invalid_input", 400)                                                         \
    X(INVALID_LABEL, "invalid_label", 400)                                                         \
    X(INVALID_BOX, "invalid_box", 400)                                                             \
    X(INVALID_PICTURE, "invalid_picture", 400)                                                     \
    X(INVALID_VIDEO, "invalid_video", 400)                                                         \
    X(INVALID_ARCHIVE, "invalid_archive", 400)                                                     \
    X(INVALID_MULTIPART, "invalid_multipart", 400)                                                 \
    X(INVALID_TABLE, "invalid_table", 400)                                                         \
    X(INVALID_ANNOTATION, "invalid_annotation", 400)                                               \
    X(INVALID_EXPORT, "invalid_export", 400)                                                       \
    X(WRONG_LENGTH, "wrong_length", 400)                                                           \
    X(MISSING_LABEL, "missing_label", 400)                                                         \
    X(NO_INPUTS, "no_inputs", 400)                                                                 \
    X(UNAUTHORIZED, "unauthorized", 401)                                                           \
    X(FORBIDDEN, "forbidden", 403)                                                                 \
    X(FOREIGN_ORIGIN, "foreign_origin", 403)                                                       \
    X(READ_ONLY, "read_only", 403)                                                                 \
    X(NOT_FOUND, "not_found", 404)                                                                 \
    X(MODEL_NOT_FOUND, "model_not_found", 404)                                                     \
    X(METHOD_NOT_ALLOWED, "method_not_allowed", 405)                                               \
    X(NOT_ACCEPTABLE, "not_acceptable", 406)                                                       \
    X(MODEL_EXISTS, "model_exists", 409)                                                           \
    X(FIXED_SETTING, "fixed_setting", 409)                                                         \
    X(WRONG_KIND, "wrong_kind", 409)                                                               \
    X(EMPTY_MODEL, "empty_model", 409)                                                             \
    X(NO_DETECTOR, "no_detector", 409)                                                             \
    X(LABEL_CONFLICT, "label_conflict", 409)                                                       \
    X(MODEL_FULL, "model_full", 409)                                                               \
    X(JOB_UNFINISHED, "job_unfinished", 409)                                                       \
    X(CANCELLED, "cancelled", 409)                                                                 \
    X(REVISION_MISMATCH, "revision_mismatch", 412)                                                 \
    X(BODY_TOO_LARGE, "body_too_large", 413)                                                       \
    X(PICTURE_TOO_LARGE, "picture_too_large", 413)                                                 \
    X(ARCHIVE_TOO_LARGE, "archive_too_large", 413)                                                 \
    X(TOO_MANY_INPUTS, "too_many_inputs", 413)                                                     \
    X(REPLY_TOO_LARGE, "reply_too_large", 413)                                                     \
    X(URL_TOO_LONG, "url_too_long", 414)                                                           \
    X(UNSUPPORTED_FORMAT, "unsupported_format", 415)                                               \
    X(KEY_REUSED, "idempotency_key_reused", 422)                                                   \
    X(HEADERS_TOO_LARGE, "headers_too_large", 431)                                                 \
    X(INTERNAL, "internal", 500)                                                                   \
    X(STORAGE, "storage_error", 500)                                                               \
    X(NO_MEMORY, "out_of_memory", 503)                                                             \
    X(BUSY, "busy", 503)                                                                           \
    X(STOPPING, "stopping", 503)                                                                   \
    X(DISK_FULL, "disk_full", 507)

enum error_code {
    ERROR_NONE,
#define X(constant, name, status) ERROR_##constant,
    ERROR_CATALOGUE(X)
#undef X
};

struct error {
    enum error_code code;
    char message[1024]; /* one sentence: valid UTF-8 with no control characters */
};

/* Fills in `error`. The arguments may hold any bytes: what is not printable text is replaced. */
void error_set(struct error *error, enum error_code code, const char *format, ...)
    __attribute__((cold, format(printf, 3, 4)));

/* Puts "PREFIX: " before the message, to say where the fault is. */
void error_prefix(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Fills in `error` for a failure of the core. */
void error_set_status(struct error *error, enum engram_status status);

const char *error_name(enum error_code code);
unsigned error_http_status(enum error_code code);

/* For `return FAIL(error, ERROR_..., "...")`. A macro, so that analysers see the false. */
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)

/* Returns whether a call to the core succeeded, and fills in `error` if not. */
static inline bool error_check(struct error *error, enum engram_status status)
{
    if (status == ENGRAM_OK) {
        return true;
    }
    error_set_status(error, status);
    return false;
}

/* Always returns false. */
static inline bool error_no_memory(struct error *error)
{
    return error_check(error, ENGRAM_NO_MEMORY);
}

#endif
