#include "server/http/access.h"

#include "server/http/address.h"
#include "server/http/headers.h"
#include "server/http/pairs.h"

#include <nettle/memops.h>
#include <nettle/sha2.h>
#include <strings.h>

static void hash(const char *text, uint8_t digest[SHA256_DIGEST_SIZE])
{
    struct sha256_ctx context;
    sha256_init(&context);
    sha256_update(&context, strlen(text), (const uint8_t *)text);
    sha256_digest(&context, SHA256_DIGEST_SIZE, digest);
}

/* Compares digests, so that the time taken tells neither a key's bytes nor its length. */
static bool is_key(const char *given, const char *key)
{
    if (!given || !key) {
        return false;
    }
    uint8_t given_digest[SHA256_DIGEST_SIZE];
    uint8_t key_digest[SHA256_DIGEST_SIZE];
    hash(given, given_digest);
    hash(key, key_digest);
    return memeql_sec(given_digest, key_digest, SHA256_DIGEST_SIZE);
}

static bool check_key(const struct http_service_options *options, const struct buffer *headers,
                      enum http_access needed, bool *may_write, struct error *error)
{
    const char *given = headers_bearer(headers);
    *may_write = is_key(given, options->write_key);
    if (*may_write || needed == HTTP_ACCESS_OPEN || is_key(given, options->read_key)) {
        return true;
    }
    return FAIL(error, ERROR_UNAUTHORIZED, "%s; send the header 'Authorization: Bearer KEY'",
                given ? "the key is wrong" : "this route needs a key");
}

static bool origin_is_host(const char *origin, const char *host)
{
    const char *authority = strstr(origin, "://");
    return host && authority && strcasecmp(authority + 3, host) == 0;
}

static bool comes_from_foreign_page(const struct buffer *headers, const char *host,
                                    enum http_access needed, bool local_only)
{
    const char *origin = pairs_find_any_case(headers, "Origin");
    const char *site = pairs_find_any_case(headers, "Sec-Fetch-Site");
    bool same_origin = site && strcmp(site, "same-origin") == 0;
    /* Beyond loopback a proxy may have rewritten Host, so the browser's own word is enough. */
    if (origin && !origin_is_host(origin, host) && (local_only || !same_origin)) {
        return true;
    }
    if (!site || same_origin || strcmp(site, "none") == 0) {
        return false;
    }
    bool follows_link = headers_list_has(headers, "Sec-Fetch-Mode", "navigate");
    return !(follows_link && needed == HTTP_ACCESS_OPEN);
}

static bool check_sender(const struct buffer *headers, enum http_access needed, bool local_only,
                         struct error *error)
{
    /* A page whose own name was made to resolve to 127.0.0.1 gives itself away only here. */
    const char *host = pairs_find_any_case(headers, "Host");
    if (local_only && host && !address_names_loopback(host)) {
        return FAIL(error, ERROR_FOREIGN_ORIGIN,
                    "the Host '%.200s' is not this machine; call the daemon as localhost, or start "
                    "it with ENGRAM_API_KEY",
                    host);
    }
    if (comes_from_foreign_page(headers, host, needed, local_only)) {
        return FAIL(error, ERROR_FOREIGN_ORIGIN,
                    "a web page of another origin may not call a daemon that has no key; start it "
                    "with ENGRAM_API_KEY");
    }
    return true;
}

bool access_check(const struct http_service_options *options, const struct buffer *headers,
                  enum http_access needed, bool *may_write, struct error *error)
{
    *may_write = true;
    bool admitted = options->write_key || options->read_key
                        ? check_key(options, headers, needed, may_write, error)
                        : check_sender(headers, needed, options->local_only, error);
    if (!admitted || needed != HTTP_ACCESS_WRITE) {
        return admitted;
    }
    if (options->read_only) {
        return FAIL(error, ERROR_READ_ONLY, "this daemon is read-only; send changes to %s",
                    options->writer_url ? options->writer_url : "the daemon that writes");
    }
    if (!*may_write) {
        return FAIL(error, ERROR_FORBIDDEN, "the read key cannot change anything; %s",
                    options->write_key ? "send the key of ENGRAM_API_KEY"
                                       : "start the daemon with ENGRAM_API_KEY, and send that key");
    }
    return true;
}
