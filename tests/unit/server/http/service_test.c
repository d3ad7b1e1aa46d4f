#include "server/http/limits.h"
#include "tests/unit/server/http/fixture.h"

static struct fixture fixture;
static uint8_t large[LIMIT_BODY_BYTES + 1];

static int open_fixture(void **state)
{
    (void)state;
    fixture_open(&fixture, (struct http_service_options){0});
    return 0;
}

static int close_fixture(void **state)
{
    (void)state;
    fixture_close(&fixture);
    return 0;
}

static unsigned post(const char *const *headers, const char *start, size_t size)
{
    memcpy(large, start, 4);
    return send_call(&fixture, (struct http_call){"POST", "/read/a", headers, {large, size}});
}

static void requests_find_their_routes(void **state)
{
    (void)state;
    assert_int_equal(call(&fixture, "HEAD", "/open/a%20b?any=1&any=2", NULL), 200);
    assert_string_equal(http_response_header(&fixture.response, "name"), "a b");
    assert_int_equal(call(&fixture, "GET", "/nowhere", NULL), 404);
    assert_int_equal(call(&fixture, "POST", "/open/a", NULL), 405);
    assert_string_equal(http_response_header(&fixture.response, "Allow"), "GET, HEAD");
}

static void parameters_are_never_ignored(void **state)
{
    (void)state;
    assert_int_equal(call(&fixture, "POST", "/read/a?box=1&top_k=1&box=2", NULL), 200);
    assert_int_equal(call(&fixture, "POST", "/read/a?top_k=1&top_k=1", NULL), 400);
    assert_int_equal(call(&fixture, "PUT", "/write/a?=1", NULL), 400);
    assert_int_equal(call(&fixture, "POST", "/read/a?top=1", NULL), 400);
    assert_string_equal(reply_text(&fixture),
                        "unknown query parameter 'top'; this route takes top_k, box");
}

static void ambiguous_framing_is_refused(void **state)
{
    (void)state;
    assert_int_equal(post(HEADERS("Content-Length", "1", "content-length", "2"), "text", 1), 400);
    assert_int_equal(
        post(HEADERS("Content-Length", "1", "Transfer-Encoding", "chunked"), "text", 1), 400);
    assert_int_equal(post(HEADERS("Transfer-Encoding", "gzip"), "text", 1), 400);
    assert_int_equal(post(HEADERS("Content-Length ", "1"), "text", 1), 400);
    assert_int_equal(post(HEADERS("Content-Length", "+1"), "text", 1), 400);
}

static void only_an_archive_may_be_large_or_encoded(void **state)
{
    (void)state;
    static const char zip[] = "PK\3\4";
    assert_int_equal(post(NULL, "text", LIMIT_BODY_BYTES), 200);
    assert_int_equal(post(NULL, "text", sizeof large), 413);
    assert_int_equal(post(NULL, "\0\0\0\0", sizeof large), 413);
    assert_int_equal(post(NULL, zip, sizeof large), 200);
    assert_int_equal(fixture.response.body.size, sizeof large);
    assert_int_equal(post(HEADERS("Content-Length", "4294967297"), zip, 4), 413);
    assert_int_equal(post(HEADERS("Content-Encoding", "identity"), "text", 4), 200);
    assert_int_equal(post(HEADERS("Content-Encoding", "br"), "text", 4), 415);
    assert_int_equal(post(HEADERS("Content-Encoding", "gzip"), "\x1f\x8b\x08\x00", 100), 200);
}

static void other_routes_take_little_or_nothing(void **state)
{
    (void)state;
    struct http_call put = {"PUT", "/write/a", NULL, {large, LIMIT_SMALL_BODY_BYTES}};
    assert_int_equal(send_call(&fixture, put), 200);
    put.body.size++;
    assert_int_equal(send_call(&fixture, put), 413);
    assert_int_equal(send_call(&fixture, (struct http_call){"GET", "/open/a", NULL, {large, 1}}),
                     400);
}

static void any_failed_allocation_is_a_503(void **state)
{
    (void)state;
    bool failed = true;
    for (long successes = 0; failed; successes++) {
        struct http_call call = {"POST", "/read/a?box=1", HEADERS("A", "b"), span_of_text("text")};
        allocation_fail_after(successes);
        unsigned status = send_call(&fixture, call);
        failed = allocation_restore();
        assert_int_equal(status, failed ? 503 : 200);
    }
}

static void metrics_count_by_pattern(void **state)
{
    (void)state;
    call(&fixture, "DELETE", "/first", NULL);
    struct buffer text = {0};
    http_service_write_metrics(fixture.service, &text);
    const char *metrics = (const char *)text.data;
    assert_non_null(strstr(metrics, "{method=\"GET\",route=\"/open/{name}\",status=\"200\"} 1\n"));
    assert_non_null(strstr(metrics, "{method=\"other\",route=\"other\",le=\"+Inf\"} 3\n"));
    assert_non_null(strstr(metrics, "engram_http_held_bytes 0\n"));
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(requests_find_their_routes),
        cmocka_unit_test(parameters_are_never_ignored),
        cmocka_unit_test(ambiguous_framing_is_refused),
        cmocka_unit_test(only_an_archive_may_be_large_or_encoded),
        cmocka_unit_test(other_routes_take_little_or_nothing),
        cmocka_unit_test(any_failed_allocation_is_a_503),
        cmocka_unit_test(metrics_count_by_pattern),
    };
    return cmocka_run_group_tests(tests, open_fixture, close_fixture);
}
