/* engramd. Exits with 0 on success, 2 if it was called wrongly, and 1 on any other failure. */
#include "server/base/log.h"
#include "server/process/health.h"
#include "server/process/options.h"
#include "server/process/serve.h"
#include "server/store/backup.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    EXIT_USAGE = 2
};

static bool run(const struct options *options, struct error *error)
{
    switch (options->command) {
    case COMMAND_SERVE:
        return serve(options, error);
    case COMMAND_BACKUP:
        return store_backup(options->database, options->backup_target, error);
    case COMMAND_HEALTH:
        return health_check(options->listen, error);
    case COMMAND_HELP:
        options_print_help(stdout);
        return true;
    default:
        puts("engramd " ENGRAM_VERSION);
        return true;
    }
}

int main(int count, char **arguments)
{
    umask(S_IRWXG | S_IRWXO);
    /* A closed pipe and a file-size limit are errors to report, and no reason to die. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    struct options options;
    struct error error;
    if (!options_parse((const char *const *)arguments + (count > 0), &options, &error)) {
        fprintf(stderr, "engramd: %s\nSee 'engramd --help'.\n", error.message);
        return EXIT_USAGE;
    }
    log_configure((enum log_level)options.log_level, (enum log_format)options.log_format);
    if (!run(&options, &error)) {
        log_error("%s", error.message);
        return error.code == ERROR_INVALID_SETTING ? EXIT_USAGE : EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
