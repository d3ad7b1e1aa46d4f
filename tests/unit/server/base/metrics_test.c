#include "server/base/metrics.h"

#include "tests/unit/support/unit.h"

static void label_values_are_escaped(void **state)
{
    (void)state;
    struct buffer out = {0};
    metrics_write_sample(&out, "size", METRICS_LABELS("a", "x\"\\\ny", "b", ""), 12345678901.0);
    assert_string_equal(out.data, "size{a=\"x\\\"\\\\\\ny\",b=\"\"} 12345678901\n");
    buffer_free(&out);
}

static void counters_add_up(void **state)
{
    (void)state;
    struct buffer out = {0};
    metrics_add(METRIC_UNKNOWNS, 2);
    metrics_add(METRIC_UNKNOWNS, 3);
    metrics_write_counters(&out);
    assert_non_null(strstr((char *)out.data,
                           "# TYPE engram_unknowns_total counter\nengram_unknowns_total 5\n"));
    buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(label_values_are_escaped),
        cmocka_unit_test(counters_add_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
