#include "server/http/router.h"

#include "server/http/pairs.h"
#include "server/http/url.h"

const struct http_route *router_find(const struct http_route *routes, const char *method,
                                     struct span path)
{
    const char *wanted = strcmp(method, "HEAD") == 0 ? "GET" : method;
    for (const struct http_route *route = routes; route->method; route++) {
        if (strcmp(route->method, wanted) == 0 && url_matches(path, route->pattern)) {
            return route;
        }
    }
    return NULL;
}

void router_list_methods(const struct http_route *routes, struct span path, struct buffer *out)
{
    for (const struct http_route *route = routes; route->method; route++) {
        if (router_find(routes, route->method, path) == route) {
            buffer_printf(out, "%s%s%s", out->size > 0 ? ", " : "", route->method,
                          strcmp(route->method, "GET") == 0 ? ", HEAD" : "");
        }
    }
}

/* Returns where `name` ends in a route's list of parameters, or NULL if it is not listed. */
static const char *find_parameter(const char *list, const char *name)
{
    while (*list) {
        size_t length = strcspn(list, " *");
        if (span_equals(span_of(list, length), span_of_text(name))) {
            return list + length;
        }
        list += length + strspn(list + length, " *");
    }
    return NULL;
}

static bool refuse_unknown(const char *list, const char *name, struct error *error)
{
    struct buffer known = {0};
    while (*list) {
        size_t length = strcspn(list, " *");
        buffer_printf(&known, "%s%.*s", known.size > 0 ? ", " : "", (int)length, list);
        list += length + strspn(list + length, " *");
    }
    if (known.failed) {
        error_no_memory(error);
    } else {
        error_set(error, ERROR_INVALID_PARAMETER,
                  "unknown query parameter '%.100s'; this route takes %s", name,
                  known.data ? (const char *)known.data : "none");
    }
    buffer_free(&known);
    return false;
}

bool router_check_query(const struct http_route *route, const struct buffer *query,
                        struct error *error)
{
    const char *list = route->parameters ? route->parameters : "";
    if (strcmp(list, "*") == 0) {
        return true;
    }
    for (struct pair pair = {0}; pairs_next(query, &pair);) {
        const char *end = find_parameter(list, pair.name);
        if (!end) {
            return refuse_unknown(list, pair.name, error);
        }
        if (*end != '*' && pairs_find(query, pair.name, 1)) {
            return FAIL(error, ERROR_INVALID_PARAMETER,
                        "the query parameter '%s' is repeated; give it once", pair.name);
        }
    }
    return true;
}
