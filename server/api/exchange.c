#include "server/api/handlers.h"

#include <inttypes.h>
#include <stdio.h>

struct tag {
    char text[24];
};

static struct tag tag_of(const struct model *model)
{
    struct tag tag;
    snprintf(tag.text, sizeof tag.text, "\"%" PRId64 "\"", model->record.revision);
    return tag;
}

void exchange_tag(struct http_response *response, const struct model *model)
{
    http_add_header(response, "ETag", tag_of(model).text);
}

bool exchange_tag_matches(const char *header, const struct model *model)
{
    if (!model) {
        return false;
    }
    /* A shell often eats the quotes, and a proxy may mark the tag as weak. */
    static const char separators[] = ", \t\"W/";
    struct tag tag = tag_of(model);
    struct span revision = span_of(tag.text + 1, strlen(tag.text) - 2);
    for (header += strspn(header, separators); *header; header += strspn(header, separators)) {
        struct span word = span_of(header, strcspn(header, separators));
        if (span_equals(word, revision) || span_equals(word, span_of_text("*"))) {
            return true;
        }
        header += word.size;
    }
    return false;
}

bool exchange_read(void *api, const struct http_request *request, struct http_response *response,
                   exchange_step *step, struct error *error)
{
    struct registry *registry = ((struct api *)api)->registry;
    struct model *model = registry_acquire(registry, http_path_value(request, "name"), error);
    if (!model) {
        return false;
    }
    exchange_tag(response, model);
    bool ok = step(&(struct exchange){request, response, registry, model, NULL}, error);
    model_release(model);
    return ok;
}

bool exchange_check_precondition(const struct exchange *exchange, struct error *error)
{
    const char *expected = http_header(exchange->request, "If-Match");
    if (!expected || exchange_tag_matches(expected, exchange->model)) {
        return true;
    }
    if (!exchange->model) {
        return FAIL(error, ERROR_REVISION_MISMATCH, "If-Match names a model that does not exist");
    }
    return FAIL(error, ERROR_REVISION_MISMATCH,
                "the model is now at revision %" PRId64 ", which If-Match does not name; read it "
                "again before you change it",
                exchange->model->record.revision);
}

bool exchange_open(struct exchange *exchange, const char *second_name, struct error *error)
{
    if (!draft_open(exchange->draft, exchange->registry, http_path_value(exchange->request, "name"),
                    second_name, http_work(exchange->request), error)) {
        return false;
    }
    exchange->model = exchange->draft->base;
    return true;
}

bool exchange_begin(struct exchange *exchange, const char *second_name, struct error *error)
{
    return exchange_open(exchange, second_name, error) &&
           exchange_check_precondition(exchange, error);
}

bool exchange_commit(struct exchange *exchange, const struct receipt_record *receipt,
                     struct error *error)
{
    struct http_response *response = exchange->response;
    if (exchange->draft->next) {
        exchange_tag(response, exchange->draft->next);
    }
    struct span body; /* viewing it writes out a spooled reply while that may still fail */
    return (!response->headers.failed || error_no_memory(error)) &&
           spool_view(&response->body, &body, error) &&
           http_pass_point_of_no_return(exchange->request, error) &&
           draft_commit(exchange->draft, receipt, error);
}

bool exchange_change(void *api, const struct http_request *request, struct http_response *response,
                     exchange_step *step, struct error *error)
{
    struct draft draft;
    struct exchange exchange = {request, response, ((struct api *)api)->registry, NULL, &draft};
    bool ok = exchange_begin(&exchange, NULL, error) && step(&exchange, error) &&
              exchange_commit(&exchange, NULL, error);
    draft_close(&draft);
    return ok;
}

bool exchange_expect_kind(const struct model *model, bool clusters, struct error *error)
{
    const struct kind *kind = model->settings.kind;
    return kind_clusters(kind) == clusters ||
           FAIL(error, ERROR_WRONG_KIND, "\"%s\" is of the kind %s, which %s", model->record.name,
                kind->name,
                clusters ? "learns labelled patterns: use /train and /patterns, or create a model "
                           "of the kind art1 or art2 to cluster"
                         : "finds its own clusters: use /cluster and /clusters, or create a model "
                           "of the kind hopfield, hamming or photo to train");
}
