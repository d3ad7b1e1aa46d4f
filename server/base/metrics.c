#include "server/base/metrics.h"

#include <stdatomic.h>

static struct {
    const char *name;
    const char *help;
    _Atomic uint64_t value;
} counters[] = {
#define X(constant, name, help) [METRIC_##constant] = {name, help, 0},
    METRICS_COUNTERS(X)
#undef X
};

void metrics_add(enum metrics_counter counter, uint64_t amount)
{
    atomic_fetch_add_explicit(&counters[counter].value, amount, memory_order_relaxed);
}

void metrics_write_counters(struct buffer *out)
{
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        metrics_write_family(out, counters[i].name, "counter", counters[i].help);
        metrics_write_sample(out, counters[i].name, NULL, (double)counters[i].value);
    }
}

void metrics_write_family(struct buffer *out, const char *name, const char *type, const char *help)
{
    buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_escaped(struct buffer *out, const char *text)
{
    while (*text) {
        size_t plain = strcspn(text, "\\\"\n");
        buffer_append(out, text, plain);
        text += plain;
        if (*text) {
            buffer_printf(out, "\\%c", *text == '\n' ? 'n' : *text);
            text++;
        }
    }
}

void metrics_write_sample(struct buffer *out, const char *name, const char *const *labels,
                          double value)
{
    buffer_printf(out, "%s", name);
    for (size_t i = 0; labels && labels[i]; i += 2) {
        buffer_printf(out, "%c%s=\"", i == 0 ? '{' : ',', labels[i]);
        write_escaped(out, labels[i + 1]);
        buffer_printf(out, "\"%s", labels[i + 2] ? "" : "}");
    }
    buffer_printf(out, " %.15g\n", value);
}

void metrics_write_gauge(struct buffer *out, const char *name, const char *help, double value)
{
    metrics_write_family(out, name, "gauge", help);
    metrics_write_sample(out, name, NULL, value);
}
