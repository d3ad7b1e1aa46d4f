#include "server/process/serve.h"

#include "server/api/api.h"
#include "server/api/jobs.h"
#include "server/base/budget.h"
#include "server/base/limits.h"
#include "server/base/log.h"
#include "server/base/pages.h"
#include "server/http/address.h"
#include "server/http/jobs.h"
#include "server/http/server.h"
#include "server/models/maintenance.h"
#include "server/process/capacity.h"
#include "server/process/resources.h"
#include "server/process/secrets.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

#define USUAL_MODEL_MEMORY (4096 * MEBIBYTE)

enum {
    WORKERS_PER_NETWORK_THREAD = 2 /* the network takes up to a third of a small recall */
};

struct daemon {
    const struct options *options;
    const struct engram_kernels *kernels;
    size_t workers;
    uint64_t memory; /* that the process may use */
    struct secrets secrets;
    struct address address;
    char spool_folder[PATH_MAX];
    int signals;
    struct write_queue *write_queue;
    struct api api;
    struct http_service *service;
    struct http_server *server;
};

static bool choose_kernels(struct daemon *daemon, struct error *error)
{
    const char *name = daemon->options->simd;
    daemon->kernels = name ? engram_kernels_named(name) : engram_kernels_best();
    return daemon->kernels ||
           FAIL(error, ERROR_INVALID_SETTING,
                "ENGRAM_SIMD or --simd asks for '%s', which is no kernel set that this CPU runs; "
                "its best is '%s', and 'scalar' always works",
                name, engram_kernels_name(engram_kernels_best()));
}

static bool check_exposure(const struct daemon *daemon, struct error *error)
{
    if (daemon->secrets.write_key || daemon->secrets.read_key || daemon->options->no_auth ||
        address_is_loopback(&daemon->address)) {
        return true;
    }
    return FAIL(error, ERROR_INVALID_SETTING,
                "anyone who can reach %s could change the models, since no key is set; set one, as "
                "in ENGRAM_API_KEY=$(openssl rand -hex 32) or `docker run -e ENGRAM_API_KEY=...`, "
                "or name a file in ENGRAM_API_KEY_FILE, or else pass --no-auth",
                daemon->options->listen);
}

/* The database's folder is on a real disk, unlike many a /tmp; but a replica's may be read-only. */
static bool choose_spool_folder(struct daemon *daemon, struct error *error)
{
    const char *folder = getenv("TMPDIR");
    char database[PATH_MAX];
    if (!folder || !folder[0]) {
        snprintf(database, sizeof database, "%s", daemon->options->database);
        folder = dirname(database);
        folder = access(folder, W_OK | X_OK) == 0 ? folder : P_tmpdir;
    } else if (access(folder, W_OK | X_OK) != 0) {
        return FAIL(error, ERROR_INVALID_SETTING, "cannot write in TMPDIR, %s: %s", folder,
                    strerror(errno));
    }
    snprintf(daemon->spool_folder, sizeof daemon->spool_folder, "%s", folder);
    return true;
}

/* Blocked signals reach even process 1, and the threads that start later inherit the mask. */
static bool catch_signals(struct daemon *daemon, struct error *error)
{
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    daemon->signals = signalfd(-1, &stops, SFD_NONBLOCK | SFD_CLOEXEC);
    return daemon->signals >= 0 ||
           FAIL(error, ERROR_INTERNAL, "cannot watch for signals: %s", strerror(errno));
}

static bool open_service(struct daemon *daemon, struct error *error)
{
    daemon->write_queue = write_queue_create(error);
    daemon->api.jobs = daemon->write_queue ? jobs_create(error) : NULL;
    struct http_service_options options = {
        .routes = api_routes,
        .context = &daemon->api,
        .write_error = api_write_error,
        .write_job = api_write_job,
        .write_queue = daemon->write_queue,
        .jobs = daemon->api.jobs,
        .workers = daemon->workers,
        .work_seconds = (double)daemon->options->work_seconds,
        .memory = daemon->memory,
        .spool_folder = daemon->spool_folder,
        .write_key = daemon->secrets.write_key,
        .read_key = daemon->secrets.read_key,
        .local_only = address_is_loopback(&daemon->address),
        .read_only = daemon->options->read_only,
        .writer_url = daemon->options->writer_url,
    };
    daemon->service = options.jobs ? http_service_create(&options, error) : NULL;
    return daemon->service != NULL;
}

static bool open_server(struct daemon *daemon, struct error *error)
{
    struct http_server_options options = {
        .service = daemon->service,
        .listener = address_listen(&daemon->address, error),
        .stop = daemon->signals,
        .threads = (daemon->workers + WORKERS_PER_NETWORK_THREAD - 1) / WORKERS_PER_NETWORK_THREAD,
        .tls_cert = daemon->secrets.tls_cert,
        .tls_key = daemon->secrets.tls_key,
        .on_rest = pages_trim,
    };
    daemon->server = options.listener >= 0 ? http_server_create(&options, error) : NULL;
    return daemon->server != NULL;
}

/* The other half is for requests, and for the second copy of a model that is being replaced. */
static uint64_t model_memory(const struct daemon *daemon)
{
    uint64_t given = (uint64_t)daemon->options->model_mebibytes * MEBIBYTE;
    uint64_t half = daemon->memory / 2 / MEBIBYTE * MEBIBYTE;
    return given ? given : half < USUAL_MODEL_MEMORY ? half : USUAL_MODEL_MEMORY;
}

static bool open_registry(struct daemon *daemon, struct error *error)
{
    struct registry_options options = {
        .database = daemon->options->database,
        .spool_folder = daemon->spool_folder,
        .kernels = daemon->kernels,
        .write_queue = daemon->write_queue,
        .threads = daemon->workers,
        .read_only = daemon->options->read_only,
        .memory_limit = model_memory(daemon),
        .fit_limit = daemon->memory,
        .heartbeat_seconds = (unsigned)daemon->options->heartbeat_seconds,
    };
    daemon->api.registry = registry_open(&options, error);
    daemon->api.maintenance =
        daemon->api.registry ? maintenance_start(daemon->api.registry, error) : NULL;
    return daemon->api.maintenance != NULL;
}

/* The database comes last, so that a daemon that cannot start leaves no file behind. */
static bool start(struct daemon *daemon, struct error *error)
{
    const struct options *options = daemon->options;
    daemon->workers = options->workers ? (size_t)options->workers : capacity_cpus();
    daemon->memory = capacity_memory();
    budget_configure(daemon->memory);
    return choose_kernels(daemon, error) && secrets_load(options, &daemon->secrets, error) &&
           address_parse(options->listen, &daemon->address, error) &&
           check_exposure(daemon, error) && choose_spool_folder(daemon, error) &&
           catch_signals(daemon, error) && open_service(daemon, error) &&
           open_server(daemon, error) && open_registry(daemon, error);
}

static void announce(const struct daemon *daemon)
{
    const struct options *options = daemon->options;
    log_info("engramd %s: database %s%s, %zu models, %zu workers, %s kernels", ENGRAM_VERSION,
             options->database, options->read_only ? " (read-only)" : "",
             registry_status(daemon->api.registry).model_count, daemon->workers,
             engram_kernels_name(daemon->kernels));
    if (model_memory(daemon) > daemon->memory) {
        log_warning("--model-memory is more than the %" PRIu64 " MiB that the process may use",
                    daemon->memory / MEBIBYTE);
    }
    if (daemon->secrets.read_key && !daemon->secrets.write_key && !options->read_only) {
        log_warning("only ENGRAM_READ_KEY is set, so nobody can change a model");
    }
    char address[ADDRESS_TEXT_BYTES];
    address_format(&daemon->address.any, address);
    log_message(LOG_ALWAYS, "listening on %s://%s", options->tls_cert ? "https" : "http", address);
}

bool serve(const struct options *options, struct error *error)
{
    resources_prepare();
    struct daemon daemon = {.options = options, .signals = -1};
    bool started = start(&daemon, error);
    if (started) {
        announce(&daemon);
        http_server_run(daemon.server);
    }
    http_service_destroy(daemon.service);
    http_server_destroy(daemon.server);
    jobs_destroy(daemon.api.jobs);
    maintenance_stop(daemon.api.maintenance);
    registry_close(daemon.api.registry);
    write_queue_destroy(daemon.write_queue);
    secrets_free(&daemon.secrets);
    if (daemon.signals >= 0) {
        close(daemon.signals);
    }
    if (started) {
        log_info("stopped");
    }
    return started;
}
