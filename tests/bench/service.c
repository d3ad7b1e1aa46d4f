#include "server/http/service.h"
#include "server/api/api.h"
#include "server/http/clock.h"
#include "server/models/registry.h"
#include "tests/bench/native.h"

#include <pthread.h>

struct load {
    struct http_service *service;
    const char *target;
    const struct span *bodies;
    const struct span *replies;
    size_t count;
    size_t repeats;
};

static void *call_repeatedly(void *argument)
{
    const struct load *load = argument;
    for (size_t i = 0; i < load->repeats; i++) {
        struct http_call call = {"POST", load->target, NULL, load->bodies[i % load->count]};
        struct http_response response;
        http_service_call(load->service, &call, &response);
        require(span_equals(buffer_span(&response.body.tail), load->replies[i % load->count]),
                "a reply differs from the daemon's");
        http_response_reset(&response);
    }
    return NULL;
}

static double time_callers(struct load *load, size_t callers)
{
    pthread_t *threads = allocate(callers, sizeof *threads);
    double start = clock_now();
    for (size_t i = 0; i < callers; i++) {
        require(pthread_create(&threads[i], NULL, call_repeatedly, load) == 0, "no thread");
    }
    for (size_t i = 0; i < callers; i++) {
        pthread_join(threads[i], NULL);
    }
    free(threads);
    return clock_now() - start;
}

double bench_service_run(const struct engram_kernels *kernels, const char *database, size_t workers,
                         const char *target, const struct span *bodies, const struct span *replies,
                         size_t count, size_t callers, size_t repeats)
{
    struct error error;
    struct registry_options models = {
        .database = database,
        .kernels = kernels,
        .threads = workers,
        .memory_limit = UINT64_MAX,
    };
    struct api api = {.registry = registry_open(&models, &error)};
    require(api.registry != NULL, error.message);
    struct http_service_options options = {
        .routes = api_routes,
        .context = &api,
        .write_error = api_write_error,
        .workers = workers,
    };
    struct http_service *service = http_service_create(&options, &error);
    require(service != NULL, error.message);

    struct load load = {service, target, bodies, replies, count, repeats};
    double seconds = time_callers(&load, callers);
    http_service_destroy(service);
    registry_close(api.registry);
    return seconds;
}
