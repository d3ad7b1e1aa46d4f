#include "server/http/address.h"

#include "server/base/span.h"
#include "tests/unit/support/unit.h"

#include <unistd.h>

static void addresses_are_read_and_written(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        bool loopback;
        const char *reachable;
    } cases[] = {
        {"127.0.0.2:80", true, "127.0.0.2:80"}, {"localhost:0", true, "127.0.0.1:0"},
        {"[::1]:65535", true, "[::1]:65535"},   {"0.0.0.0:8080", false, "127.0.0.1:8080"},
        {"[::]:8080", false, "127.0.0.1:8080"}, {"192.0.2.1:1", false, "192.0.2.1:1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct address address;
        struct error error;
        char text[ADDRESS_TEXT_BYTES];
        assert_true(address_parse(cases[i].text, &address, &error));
        assert_int_equal(address_is_loopback(&address), cases[i].loopback);
        address_make_reachable(&address);
        address_format(&address.any, text);
        assert_string_equal(text, cases[i].reachable);
    }
}

static void malformed_addresses_are_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {"",        "8080",    ":8080",           "::1:80",
                                        "[::1:80", "[::1]80", "127.0.0.1:65536", "127.0.0.1:http"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct address address;
        struct error error;
        assert_false(address_parse(texts[i], &address, &error));
        assert_non_null(strstr(error.message, "HOST:PORT"));
    }
}

static void only_literal_hosts_name_loopback(void **state)
{
    (void)state;
    assert_true(address_names_loopback("LocalHost"));
    assert_true(address_names_loopback("127.0.0.1:8080"));
    assert_true(address_names_loopback("[::1]:8080"));
    assert_false(address_names_loopback("localhost.example"));
    assert_false(address_names_loopback("127.0.0.1.example:8080"));
    assert_false(address_names_loopback("localhost:80@example"));
    assert_false(address_names_loopback(""));
}

static void a_port_in_use_is_reported(void **state)
{
    (void)state;
    struct address address;
    struct error error;
    assert_true(address_parse("127.0.0.1:0", &address, &error));
    int listener = address_listen(&address, &error);
    assert_true(listener >= 0 && address.v4.sin_port != 0);
    assert_true(address_listen(&address, &error) < 0);
    assert_non_null(strstr(error.message, "in use"));
    close(listener);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_are_read_and_written),
        cmocka_unit_test(malformed_addresses_are_refused),
        cmocka_unit_test(only_literal_hosts_name_loopback),
        cmocka_unit_test(a_port_in_use_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
