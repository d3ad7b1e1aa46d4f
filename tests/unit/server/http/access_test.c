#include "tests/unit/server/http/fixture.h"

/* Calls an open, a reading and a writing route. */
static void assert_statuses(struct http_service_options options, const char *const *headers,
                            unsigned open, unsigned read, unsigned write)
{
    struct fixture fixture;
    fixture_open(&fixture, options);
    assert_int_equal(call(&fixture, "GET", "/open/a", headers), open);
    assert_int_equal(call(&fixture, "POST", "/read/a", headers), read);
    assert_int_equal(call(&fixture, "PUT", "/write/a", headers), write);
    assert_int_equal(http_response_header(&fixture.response, "WWW-Authenticate") != NULL,
                     write == 401);
    fixture_close(&fixture);
}

static void each_key_opens_its_own_routes(void **state)
{
    (void)state;
    struct http_service_options keys = {.write_key = "write", .read_key = "read"};
    assert_statuses(keys, NULL, 200, 401, 401);
    assert_statuses(keys, HEADERS("Authorization", "Bearer write"), 200, 200, 200);
    assert_statuses(keys, HEADERS("authorization", "bearer  read "), 200, 200, 403);
    assert_statuses(keys, HEADERS("Authorization", "Bearer writ"), 200, 401, 401);
    assert_statuses(keys, HEADERS("Authorization", "Bearer writes"), 200, 401, 401);
    assert_statuses(keys, HEADERS("Authorization", "Basic write"), 200, 401, 401);
    assert_statuses(keys, HEADERS("Authorization", "Bearer "), 200, 401, 401);
}

static void one_key_leaves_nothing_open(void **state)
{
    (void)state;
    struct http_service_options reader = {.read_key = "read"};
    assert_statuses(reader, NULL, 200, 401, 401);
    assert_statuses(reader, HEADERS("Authorization", "Bearer read"), 200, 200, 403);
    assert_statuses((struct http_service_options){.write_key = "write"}, NULL, 200, 401, 401);
}

static void foreign_pages_cannot_reach_a_daemon_with_no_key(void **state)
{
    (void)state;
    struct http_service_options local = {.local_only = true};
    const char *host = "localhost:8080";
    assert_statuses(local, HEADERS("Host", host, "Origin", "http://localhost:8080"), 200, 200, 200);
    assert_statuses(local, HEADERS("Host", host, "Origin", "http://localhost:81"), 403, 403, 403);
    assert_statuses(local, HEADERS("Host", host, "Origin", "null"), 403, 403, 403);
    assert_statuses(local, HEADERS("Host", "a.example", "Origin", "http://a.example"), 403, 403,
                    403);
    assert_statuses(local, HEADERS("Sec-Fetch-Site", "same-site"), 403, 403, 403);
    assert_statuses(local, HEADERS("Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "navigate"),
                    200, 403, 403);

    struct http_service_options exposed = {0};
    assert_statuses(exposed, HEADERS("Host", "a.example"), 200, 200, 200);
    assert_statuses(exposed, HEADERS("Host", host, "Origin", "http://a.example"), 403, 403, 403);
    assert_statuses(
        exposed,
        HEADERS("Host", host, "Origin", "http://a.example", "Sec-Fetch-Site", "same-origin"), 200,
        200, 200);
}

static void a_replica_names_its_writer(void **state)
{
    (void)state;
    struct fixture fixture;
    fixture_open(&fixture,
                 (struct http_service_options){.read_only = true, .writer_url = "http://writer"});
    assert_int_equal(call(&fixture, "POST", "/read/a", NULL), 200);
    assert_int_equal(call(&fixture, "PUT", "/write/a", NULL), 403);
    assert_non_null(strstr(reply_text(&fixture), "http://writer"));
    fixture_close(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_key_opens_its_own_routes),
        cmocka_unit_test(one_key_leaves_nothing_open),
        cmocka_unit_test(foreign_pages_cannot_reach_a_daemon_with_no_key),
        cmocka_unit_test(a_replica_names_its_writer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
