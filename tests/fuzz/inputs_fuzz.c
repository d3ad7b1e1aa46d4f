/* The input is a digit for the kind, a digit for the route, a query, a line feed, and the body. */
#include "tests/fuzz/service.h"

#include <jansson.h>

enum {
    LONGEST_QUERY = 500
};

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count, (void)arguments;
    service_open();
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        sample_teach(&instance, &samples[i], samples[i].kind);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *end = size > 2 ? memchr(data + 2, '\n', size - 2) : NULL;
    /* With no body, evaluate is the noise test, which may rightly take minutes. */
    if (!end || end - data > LONGEST_QUERY || end + 1 == data + size) {
        return 0;
    }
    const struct sample *sample = &samples[(uint8_t)(data[0] - '0') % COUNT_OF(samples)];
    bool is_slow_to_learn = strcmp(sample->kind, "photo") == 0; /* seconds, when instrumented */
    const char *const routes[] = {"/recall", "/evaluate",
                                  is_slow_to_learn ? "/evaluate" : sample->learn};
    const char *route = routes[(uint8_t)(data[1] - '0') % COUNT_OF(routes)];
    char rest[2 * LONGEST_QUERY];
    snprintf(rest, sizeof rest, "%s?%.*s", route, (int)(end - data - 2), (const char *)data + 2);

    struct span body = span_after(span_of(data, size), (size_t)(end + 1 - data));
    unsigned status = require_answer(model_call(&instance, "POST", sample->kind, rest, body));
    json_t *reply = json_loadb((const char *)instance.reply.data, instance.reply.size, 0, NULL);
    REQUIRE(json_is_object(reply) && (status == 200) == !json_object_get(reply, "error"));
    json_decref(reply);
    if (status == 200 && route == sample->learn) {
        sample_teach(&instance, sample, sample->kind);
    }
    return 0;
}
