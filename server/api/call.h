/* One request to the API, and the ways in which its handler reaches a model and writes a reply. */
#ifndef SERVER_API_CALL_H
#define SERVER_API_CALL_H

#include "server/api/api.h"
#include "server/api/json_writer.h"
#include "server/base/metrics.h"
#include "server/models/draft.h"

struct report;

struct api_call {
    const struct http_request *request;
    struct http_response *response;
    struct registry *registry;
    struct maintenance *maintenance;
    const struct model *model; /* that the path names; in a change, NULL if there is none */
    struct lookup *lookup;     /* into that model */
    struct json_writer writer;

    /* Only in a change. */
    struct draft *draft;
    struct receipt_record receipt; /* if given a key, it is stored with the reply */
    enum metrics_counter counter;  /* gains `counted` once the change is made */
    size_t counted;
};

typedef bool api_step(struct api_call *call, struct error *error);

/* The fields of the JSON reply. What the step leaves open is closed for it. */
struct fields *call_reply(struct api_call *call);

/* Moves what has been written to the response, so that a long reply need not lie in memory. */
bool call_flush(struct api_call *call, struct error *error);

/* Ends the JSON reply at once, for a step that then gives it another content type. */
bool call_finish(struct api_call *call, struct error *error);

/* Adds to the reply what the request held that did not become an input. */
void call_report(struct api_call *call, const struct report *report);

/* Runs `step` with no model. */
bool call_plain(void *api, const struct http_request *request, struct http_response *response,
                api_step *step, struct error *error);

/* Runs `step` on the model as it stands, and tags the reply with its revision. */
bool call_read(void *api, const struct http_request *request, struct http_response *response,
               api_step *step, struct error *error);

/*
 * For a step of call_read that will use the lookup, before it looks at the model. If the database
 * has already forgotten part of that model, the call moves on to the model that follows it.
 */
bool call_align_with_database(struct api_call *call, struct error *error);

/* For a step of call_read that detects, before it looks at the model: see maintenance_await_fits.
 */
bool call_await_fits(struct api_call *call, struct error *error);

/*
 * Opens a draft, checks the request's conditions, and runs `step`, which changes and prepares the
 * draft and writes the reply. Nothing can fail after the commit that follows, so an error means
 * that nothing changed.
 */
bool call_change(void *api, const struct http_request *request, struct http_response *response,
                 api_step *step, struct error *error);

/* The same for a step that calls call_check_conditions itself. */
bool call_change_unchecked(void *api, const struct http_request *request,
                           struct http_response *response, api_step *step, struct error *error);

/* Checks If-Match and If-None-Match for a change. */
bool call_check_conditions(const struct api_call *call, struct error *error);

/* Whether a header, a list of entity tags or "*", is present and matches the model. */
bool call_tag_matches(const struct api_call *call, const char *header);

/* Defines the http_handler `name` as one of the above with `step`. */
#define API_HANDLER(name, run, step)                                                               \
    bool name(void *api, const struct http_request *request, struct http_response *response,       \
              struct error *error)                                                                 \
    {                                                                                              \
        return run(api, request, response, step, error);                                           \
    }

#endif
