#include "server/api/scorecard.h"

#include "server/api/reply.h"

enum {
    MOST_CONFUSIONS = 20
};

/* Null where there is nothing to take a share of. */
static json_t *share(double part, size_t whole)
{
    return whole > 0 ? json_real(part / (double)whole) : json_null();
}

static json_t *with_share(json_t *object, const char *name, size_t part, size_t whole)
{
    return reply_with(object, name, share((double)part, whole));
}

static json_t *with_naming(json_t *object, const struct question *question, struct tally *tally,
                           double precision)
{
    double suggestion = 0;
    bool has_suggestion = tally_min_score_for(tally, precision, &suggestion);
    object =
        with_share(object, "top1_accuracy", tally->best_is_right, tally->count - tally->negatives);
    object = with_share(object, "precision", tally->named_rightly, tally->count - tally->unknown);
    object = reply_with(object, "min_score", json_real(question->min_score));
    object = reply_with(object, "suggested_min_score",
                        has_suggestion ? json_real(suggestion) : json_null());
    if (!question->model->settings.kind->restores) {
        return object;
    }
    object = reply_with(object, "mean_overlap", share(tally->overlap_sum, tally->overlaps));
    return with_share(object, "restored_rate", tally->restored, tally->overlaps);
}

static json_t *with_clusters(json_t *object, const struct model *model, struct tally *tally)
{
    size_t used = 0;
    size_t pure = tally_purity(tally, &used);
    object = reply_with(object, "cluster_count", reply_count(model_count(model)));
    object = reply_with(object, "clusters_used", reply_count(used));
    return with_share(object, "purity", pure, tally->clustered);
}

static json_t *confusions_json(struct tally *tally)
{
    struct confusion confusions[MOST_CONFUSIONS];
    size_t count = tally_confusions(tally, confusions, MOST_CONFUSIONS);
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *item = reply_with(json_object(), "label", reply_text_or_null(confusions[i].truth));
        item = reply_with(item, "predicted", json_string(confusions[i].named));
        array = reply_with_item(array, reply_with(item, "count", reply_count(confusions[i].count)));
    }
    return array;
}

static json_t *summary_json(const struct question *question, struct tally *tally, double precision)
{
    json_t *object = reply_with(json_object(), "count", reply_count(tally->count));
    object = with_share(object, "accuracy", tally->correct, tally->count);
    object = with_share(object, "unknown_rate", tally->unknown, tally->count);
    object = reply_with(object, "negative_count", reply_count(tally->negatives));
    object = with_share(object, "negative_unknown_rate", tally->correct - tally->named_rightly,
                        tally->negatives);
    object = kind_clusters(question->model->settings.kind)
                 ? with_clusters(object, question->model, tally)
                 : with_naming(object, question, tally, precision);
    return reply_with(object, "confusions", confusions_json(tally));
}

static json_t *label_json(const struct label_score *score)
{
    json_t *object = reply_with(json_object(), "label", json_string(score->label));
    object = reply_with(object, "count", reply_count(score->count));
    object = with_share(object, "accuracy", score->correct, score->count);
    object = with_share(object, "precision", score->correct, score->named);
    return with_share(object, "unknown_rate", score->unknown, score->count);
}

bool scorecard_begin(struct http_response *response, const struct question *question,
                     struct tally *tally, double precision, struct error *error)
{
    const struct label_score *scores = (const void *)tally->label_scores.data;
    size_t listed = 0;
    bool ok = reply_begin_list(response, summary_json(question, tally, precision), "labels", error);
    for (size_t i = 0; ok && i < tally->label_scores.size / sizeof *scores; i++) {
        ok = scores[i].count == 0 ||
             reply_append_item(response, listed++, label_json(&scores[i]), error);
    }
    return ok;
}
