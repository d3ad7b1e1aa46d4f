#include "server/api/assets.h"

#include "server/base/embedded.h"

#include <stdio.h>

/*
 * The console loads nothing from elsewhere, has no inline script or style, and parses no markup.
 * It plays only the user's own files.
 */
#define CONSOLE_POLICY                                                                             \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "              \
    "media-src blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; "                   \
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

static const char *content_type_of(const char *path)
{
    static const struct {
        const char *extension;
        const char *type;
    } types[] = {
        {".css", "text/css; charset=utf-8"},
        {".gpx", "application/gpx+xml"},
        {".html", "text/html; charset=utf-8"},
        {".jpg", "image/jpeg"},
        {".js", "text/javascript; charset=utf-8"},
        {".mp4", "video/mp4"},
        {".png", "image/png"},
        {".svg", "image/svg+xml"},
        {".yaml", "application/yaml"},
    };
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(types); i++) {
        if (strcmp(extension, types[i].extension) == 0) {
            return types[i].type;
        }
    }
    return "application/octet-stream";
}

static bool reply_file(const char *path, struct http_response *response, struct error *error)
{
    const struct embedded_file *file = embedded_find(path);
    if (!file) {
        return FAIL(error, ERROR_NOT_FOUND, "the daemon holds no file %s", path);
    }
    response->content_type = content_type_of(path);
    http_add_header(response, "Content-Security-Policy", CONSOLE_POLICY);
    return spool_append(&response->body, file->content.data, file->content.size, error);
}

bool api_spec(void *context, const struct http_request *request, struct http_response *response,
              struct error *error)
{
    (void)context, (void)request;
    return reply_file("openapi.yaml", response, error);
}

bool api_console_page(void *context, const struct http_request *request,
                      struct http_response *response, struct error *error)
{
    (void)context, (void)request;
    return reply_file("server/console/index.html", response, error);
}

bool api_console_file(void *context, const struct http_request *request,
                      struct http_response *response, struct error *error)
{
    (void)context;
    const char *name = http_path_value(request, "path");
    bool example = span_starts_with(span_of_text(name), span_of_text("examples/"));
    char path[256];
    snprintf(path, sizeof path, "%s%s", example ? "" : "server/console/", name);
    return reply_file(path, response, error);
}
