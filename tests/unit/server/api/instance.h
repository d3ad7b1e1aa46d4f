/* The whole daemon but its sockets, for tests and fuzz targets. What cannot be set up aborts. */
#ifndef TESTS_UNIT_SERVER_API_INSTANCE_H
#define TESTS_UNIT_SERVER_API_INSTANCE_H

#include "server/api/api.h"
#include "server/http/service.h"
#include "server/models/maintenance.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct instance {
    struct api api;
    struct http_service *service;
    struct http_response response; /* to the last call */
    struct span reply;             /* its body */
};

/* A folder for one database. */
struct home {
    char folder[PATH_MAX / 2];
    char database[PATH_MAX];
    struct write_queue *write_queue;
};

static inline void home_create(struct home *home)
{
    /* Memory spares thousands of changes their fsync. */
    const char *parent = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : P_tmpdir;
    snprintf(home->folder, sizeof home->folder, "%s/engram-test-XXXXXX", parent);
    struct error error;
    home->write_queue = write_queue_create(&error);
    if (!home->write_queue || !mkdtemp(home->folder)) {
        abort();
    }
    snprintf(home->database, sizeof home->database, "%s/engram.db", home->folder);
}

/* Its instances must have been closed. */
static inline void home_remove(const struct home *home)
{
    write_queue_destroy(home->write_queue);
    unlink(home->database);
    rmdir(home->folder);
}

static inline struct registry_options home_options(const struct home *home, bool read_only)
{
    return (struct registry_options){
        .database = home->database,
        .spool_folder = home->folder,
        .kernels = engram_kernels_best(),
        .write_queue = home->write_queue,
        .threads = 1,
        .read_only = read_only,
        .memory_limit = UINT64_C(1) << 28,
    };
}

static inline void instance_open(struct instance *instance, const struct home *home, bool read_only)
{
    struct error error;
    struct registry_options registry = home_options(home, read_only);
    *instance = (struct instance){.api.registry = registry_open(&registry, &error)};
    struct http_service_options service = {
        .routes = api_routes,
        .context = &instance->api,
        .write_error = api_write_error,
        .write_queue = home->write_queue,
        .workers = 1,
        .spool_folder = home->folder,
        .read_only = read_only,
    };
    instance->api.maintenance =
        instance->api.registry ? maintenance_start(instance->api.registry, &error) : NULL;
    instance->service = instance->api.maintenance ? http_service_create(&service, &error) : NULL;
    if (!instance->service) {
        fprintf(stderr, "%s\n", error.message);
        abort();
    }
}

static inline void instance_close(struct instance *instance)
{
    http_response_reset(&instance->response);
    http_service_destroy(instance->service);
    maintenance_stop(instance->api.maintenance);
    registry_close(instance->api.registry);
}

/* Returns the status. */
static inline unsigned instance_send(struct instance *instance, struct http_call call)
{
    struct error error;
    http_response_reset(&instance->response);
    http_service_call(instance->service, &call, &instance->response);
    if (!spool_view(&instance->response.body, &instance->reply, &error)) {
        abort();
    }
    return instance->response.status;
}

static inline unsigned instance_call(struct instance *instance, const char *method,
                                     const char *target, const char *body)
{
    return instance_send(instance, (struct http_call){method, target, NULL, span_of_text(body)});
}

#endif
