#include "server/api/noise_test.h"

#include "server/api/query.h"

#include <stdlib.h>

#define DEFAULT_NOISE 0.3
#define MOST_BIT_COMPARISONS 1e13 /* about a minute of one core */

enum {
    DEFAULT_TRIALS = 20,
    MOST_NOISY_COPIES = 1000000,
    WINDOW = 256,
};

struct noise_test {
    double noise;
    int64_t trials;
    int64_t seed;

    /* The copies that are scored together. */
    struct source sources[WINDOW];
    struct input inputs[WINDOW];
    size_t originals[WINDOW];
};

static bool read_parameters(struct noise_test *test, const struct model *model,
                            const struct http_request *request, struct error *error)
{
    test->noise = DEFAULT_NOISE;
    test->trials = DEFAULT_TRIALS;
    test->seed = 1;
    if (!model_check_task(model, TASK_NOISE_TEST, error)) {
        error->code = ERROR_NO_INPUTS;
        return false;
    }
    if (!query_forbid(request,
                      NAMES("label", "label_from", "negative", "negative_label", "box", "charset"),
                      "is for labelled inputs, and the body is empty", error) ||
        !query_share(request, "noise", &test->noise, error) ||
        !query_integer(request, "trials", 1, MOST_NOISY_COPIES, &test->trials, error) ||
        !query_integer(request, "seed", 0, INT64_MAX, &test->seed, error)) {
        return false;
    }
    double patterns = (double)model_count(model);
    double copies = patterns * (double)test->trials;
    return (copies <= MOST_NOISY_COPIES &&
            copies * patterns * (double)model->settings.shape.length <= MOST_BIT_COMPARISONS) ||
           FAIL(error, ERROR_TOO_MANY_INPUTS,
                "a noise test of %.0f copies against %.0f patterns is too long; lower trials, or "
                "send a labelled sample",
                copies, patterns);
}

/* Makes copy `number` of the whole test, at its place in the window. */
static bool make_copy(struct noise_test *test, const struct model *model, size_t number,
                      struct engram_random *random, struct error *error)
{
    size_t place = number % WINDOW;
    size_t original = number / (size_t)test->trials;
    struct span clean = model_data(model, original);
    struct input *input = &test->inputs[place];
    test->originals[place] = original;
    test->sources[place].index = number;
    input->source = &test->sources[place];
    input->label = model_label(model, original);
    buffer_truncate(&input->data, 0);
    if (!buffer_append(&input->data, clean.data, clean.size)) {
        return error_no_memory(error);
    }
    model->settings.kind->tasks.noise_test->add_noise(model, input->data.data, test->noise, random);
    return true;
}

bool noise_test_run(const struct model *model, const struct http_request *request,
                    noisy_copy_consumer *consume, void *context, struct error *error)
{
    struct noise_test *test = calloc(1, sizeof *test);
    if (!test) {
        return error_no_memory(error);
    }
    bool ok = read_parameters(test, model, request, error);
    size_t total = model_count(model) * (size_t)test->trials;
    struct engram_random random = {(uint64_t)test->seed};
    for (size_t done = 0; ok && done < total;) {
        size_t count = 0;
        for (; ok && count < WINDOW && done < total; count++, done++) {
            ok = make_copy(test, model, done, &random, error);
        }
        ok = ok && consume(context, test->inputs, test->originals, count, error) &&
             (engram_work_proceed(http_work(request), "recalling", done, total) ||
              error_check(error, ENGRAM_CANCELLED));
    }
    for (size_t i = 0; i < WINDOW; i++) {
        buffer_free(&test->inputs[i].data);
    }
    free(test);
    return ok;
}
