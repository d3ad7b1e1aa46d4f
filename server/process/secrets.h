/* The keys and the TLS files. No message here ever quotes one. */
#ifndef SERVER_PROCESS_SECRETS_H
#define SERVER_PROCESS_SECRETS_H

#include "server/process/options.h"

/* Each is NULL if it was not given. */
struct secrets {
    char *write_key;
    char *read_key;
    char *tls_cert; /* PEM text */
    char *tls_key;
};

/* After a failure too, call secrets_free. */
bool secrets_load(const struct options *options, struct secrets *secrets, struct error *error);

void secrets_free(struct secrets *secrets);

#endif
