/* The handlers under /v1/models, and the two ways in which they reach a model. */
#ifndef SERVER_API_HANDLERS_H
#define SERVER_API_HANDLERS_H

#include "server/api/api.h"
#include "server/models/draft.h"

http_handler api_model_list, api_model_put, api_model_show, api_model_patch, api_model_delete,
    api_model_rename;
http_handler api_train, api_recall, api_cluster, api_evaluate;
http_handler api_pattern_list, api_pattern_show, api_pattern_patch, api_pattern_delete,
    api_label_list, api_label_delete;
http_handler api_cluster_list, api_cluster_show, api_cluster_patch, api_cluster_delete;
http_handler api_topology, api_export, api_import;

/* A request about the model that its path names. */
struct exchange {
    const struct http_request *request;
    struct http_response *response;
    struct registry *registry;
    const struct model *model; /* as it stands; in a change, NULL if there is none */
    struct draft *draft;       /* only in a change */
};

typedef bool exchange_step(struct exchange *exchange, struct error *error);

/* Runs `step` on the current revision, and tags the reply with it. */
bool exchange_read(void *api, const struct http_request *request, struct http_response *response,
                   exchange_step *step, struct error *error);

/*
 * Opens a draft, checks If-Match, and runs `step`, which changes and prepares the draft and writes
 * the whole reply. Nothing can fail after the commit that follows, so an error means no change.
 */
bool exchange_change(void *api, const struct http_request *request, struct http_response *response,
                     exchange_step *step, struct error *error);

/* Each defines the http_handler `name` as one step. */
#define READ_HANDLER(name, step) EXCHANGE_HANDLER(name, exchange_read, step)
#define CHANGE_HANDLER(name, step) EXCHANGE_HANDLER(name, exchange_change, step)
#define EXCHANGE_HANDLER(name, run, step)                                                          \
    bool name(void *api, const struct http_request *request, struct http_response *response,       \
              struct error *error)                                                                 \
    {                                                                                              \
        return run(api, request, response, step, error);                                           \
    }

/* The parts of exchange_change, for a handler that needs more. It must always close the draft. */
bool exchange_begin(struct exchange *exchange, const char *second_name, struct error *error);
bool exchange_commit(struct exchange *exchange, const struct receipt_record *receipt,
                     struct error *error);

/* The two halves of exchange_begin. */
bool exchange_open(struct exchange *exchange, const char *second_name, struct error *error);
bool exchange_check_precondition(const struct exchange *exchange, struct error *error);

/* Gives the reply the model's revision as its ETag. */
void exchange_tag(struct http_response *response, const struct model *model);

/* Whether the header, a list of entity tags or "*", matches the model, which may be NULL. */
bool exchange_tag_matches(const char *header, const struct model *model);

/* Refuses a model that trains if `clusters` is true, and one that clusters if it is false. */
bool exchange_expect_kind(const struct model *model, bool clusters, struct error *error);

#endif
