#include "server/http/service.h"
#include "server/api/api.h"
#include "server/base/clock.h"
#include "server/http/request.h"
#include "server/models/maintenance.h"
#include "tests/bench/native.h"

#include <pthread.h>
#include <semaphore.h>

struct load {
    struct http_service *service;
    const char *target;
    const struct span *bodies;
    const struct span *replies;
    size_t count;
    size_t repeats;
};

static void check_reply(const struct load *load, size_t turn, const struct http_response *response)
{
    require(span_equals(buffer_span(&response->body.tail), load->replies[turn % load->count]),
            "a reply differs from the daemon's");
}

static void *call_repeatedly(void *argument)
{
    const struct load *load = argument;
    for (size_t turn = 0; turn < load->repeats; turn++) {
        struct http_call call = {"POST", load->target, NULL, load->bodies[turn % load->count]};
        struct http_response response;
        http_service_call(load->service, &call, &response);
        check_reply(load, turn, &response);
        http_response_reset(&response);
    }
    return NULL;
}

static void run_threads(struct load *load, size_t callers)
{
    pthread_t *threads = allocate(callers, sizeof *threads);
    for (size_t i = 0; i < callers; i++) {
        require(pthread_create(&threads[i], NULL, call_repeatedly, load) == 0, "no thread");
    }
    for (size_t i = 0; i < callers; i++) {
        pthread_join(threads[i], NULL);
    }
    free(threads);
}

/* A caller that has no thread: each answer sends the next request. */
struct chain {
    struct http_request request; /* first, so that a request is its chain */
    const struct load *load;
    size_t turn;
    sem_t ended;
};

static void take_answer(struct http_request *request);

static void send_next(struct chain *chain)
{
    const struct load *load = chain->load;
    struct http_request *request = &chain->request;
    service_begin(load->service, request);
    request->on_answer = take_answer;
    require(request_admit(request, "POST", load->target) &&
                request_receive(request, load->bodies[chain->turn % load->count]) &&
                service_dispatch(request),
            "a request was refused");
    service_wake(load->service);
}

static void take_answer(struct http_request *request)
{
    struct chain *chain = (struct chain *)request;
    check_reply(chain->load, chain->turn++, &request->response);
    service_count(request, request->response.status);
    request_free(request);
    if (chain->turn < chain->load->repeats) {
        send_next(chain);
    } else {
        sem_post(&chain->ended);
    }
}

static void run_chains(const struct load *load, size_t callers)
{
    struct chain *chains = allocate(callers, sizeof *chains);
    for (size_t i = 0; i < callers; i++) {
        chains[i].load = load;
        sem_init(&chains[i].ended, 0, 0);
        send_next(&chains[i]);
    }
    for (size_t i = 0; i < callers; i++) {
        require(sem_wait(&chains[i].ended) == 0, "interrupted");
        sem_destroy(&chains[i].ended);
    }
    free(chains);
}

double bench_service_run(const struct engram_kernels *kernels, const char *database, size_t workers,
                         const char *target, const struct span *bodies, const struct span *replies,
                         size_t count, size_t callers, size_t repeats, bool threaded)
{
    struct error error;
    struct registry_options models = {
        .database = database,
        .kernels = kernels,
        .write_queue = write_queue_create(&error),
        .threads = workers,
        .memory_limit = UINT64_MAX,
    };
    require(models.write_queue != NULL, error.message);
    struct api api = {.registry = registry_open(&models, &error)};
    api.maintenance = api.registry ? maintenance_start(api.registry, &error) : NULL;
    require(api.maintenance != NULL, error.message);
    struct http_service_options options = {
        .routes = api_routes,
        .context = &api,
        .write_error = api_write_error,
        .write_queue = models.write_queue,
        .workers = workers,
    };
    struct http_service *service = http_service_create(&options, &error);
    require(service != NULL, error.message);

    struct load load = {service, target, bodies, replies, count, repeats};
    double start = clock_now();
    if (threaded) {
        run_threads(&load, callers);
    } else {
        run_chains(&load, callers);
    }
    double seconds = clock_now() - start;
    http_service_destroy(service);
    maintenance_stop(api.maintenance);
    registry_close(api.registry);
    write_queue_destroy(models.write_queue);
    return seconds;
}
