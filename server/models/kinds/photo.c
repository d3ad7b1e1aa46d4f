/* Camera crops, and the frames that they come from. */
#include "server/models/kinds/photo.h"

#include "server/models/result.h"
#include "server/models/scorecard.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_EXAMPLES = 400000
};

static const struct setting min_similarity = {
    .name = "min_score",
    .summary = "A crop that scores less is unknown; auto is calibrated from the examples.",
    .number = VALUE_REAL,
    .most = 1,
    .words = {"auto"},
    .change = SETTING_APPLIES,
};

static bool complete(struct settings *settings, struct error *error)
{
    (void)error;
    settings_default(settings, &min_similarity, value_text(min_similarity.words[0]));
    return true;
}

static size_t capacity(const struct settings *settings)
{
    (void)settings;
    return MOST_EXAMPLES;
}

static void describe(const struct model *model, struct fields *fields)
{
    fields_value(fields, "calibrated_min_score",
                 value_real(engram_photo_min_score(photo_memory_of(model))));
}

static double typicality(const struct model *model, size_t index)
{
    return engram_photo_typicality(photo_memory_of(model), index);
}

double photo_min_score(const struct model *model)
{
    struct value chosen = settings_get(&model->settings, &min_similarity);
    return chosen.type == VALUE_REAL ? chosen.real : engram_photo_min_score(photo_memory_of(model));
}

static double min_score_of(const struct model *model, const struct recall_options *options)
{
    return options->has_min_score ? options->min_score : photo_min_score(model);
}

static const char *why_unknown(double score, struct engram_photo_evidence evidence,
                               double min_score)
{
    if (engram_photo_is_like_negative(evidence) || score >= min_score * evidence.clearance) {
        return "it is like a negative example";
    }
    return engram_photo_unrivalled(evidence) >= min_score ? "two labels fit about equally well"
                                                          : "no label fits well enough";
}

static enum engram_status write_embedding(const struct engram_photo *photo,
                                          const struct engram_image *image, struct fields *fields)
{
    double embedding[ENGRAM_PHOTO_EMBEDDING] = {0};
    enum engram_status status = engram_photo_embed(photo, image, embedding);
    fields_open_list(fields, "embedding");
    for (size_t i = 0; i < ENGRAM_PHOTO_EMBEDDING; i++) {
        fields_real(fields, NULL, embedding[i]);
    }
    fields_close(fields);
    char fit[sizeof "0123456789abcdef"];
    snprintf(fit, sizeof fit, "%016" PRIx64, engram_photo_fingerprint(photo));
    fields_text(fields, "fit", fit);
    return status;
}

static enum engram_status recall_one(const struct model *model,
                                     const struct recall_options *options,
                                     const struct engram_image *image, struct result *result)
{
    const struct engram_photo *photo = photo_memory_of(model);
    double min_score = min_score_of(model, options);
    struct engram_match candidates[RECALL_MOST_CANDIDATES];
    struct engram_photo_evidence evidence;
    size_t found = 0;
    enum engram_status status = engram_photo_examine(photo, image, ENGRAM_PHOTO_WHOLE,
                                                     options->top_k, candidates, &found, &evidence);
    result_take_best(result, candidates, found, min_score);
    result_write_name(model, result, "pattern_id");
    if (!result->is_known) {
        fields_text(result->fields, "reason", why_unknown(result->score, evidence, min_score));
    }
    result_write_candidates(model, candidates, found, false, result->fields);
    return status == ENGRAM_OK && (options->include & INCLUDE_EMBEDDING)
               ? write_embedding(photo, image, result->fields)
               : status;
}

static enum engram_status recall(const struct model *model, const struct recall_options *options,
                                 const struct encoded_input *inputs, struct result *results,
                                 size_t count)
{
    enum engram_status status = ENGRAM_OK;
    for (size_t i = 0; i < count && status == ENGRAM_OK; i++) {
        struct engram_image image = encoder_pixels_image(inputs[i].data.data);
        status = recall_one(model, options, &image, &results[i]);
    }
    return status;
}

static void write_scores(const struct model *model, const struct recall_options *options,
                         struct scorecard *card, double precision, struct fields *fields)
{
    scorecard_write_naming(card, precision, min_score_of(model, options), fields);
}

static const struct train_task train = {
    .takes_negatives = true,
    .last_label_wins = true,
    .keeps_frames = true,
};

const struct kind kind_photo = {
    .name = "photo",
    .summary = "Names camera crops, and finds their subjects in whole frames.",
    .entries = &entries_patterns,
    .settings = (const struct setting *const[]){&min_similarity, NULL},
    .complete = complete,
    .encoder = &encoder_pixels,
    .distrusts_file_names = true,
    .takes_drawings = true,
    .refuses_blanks = true,
    .capacity = capacity,
    .when_full = "forget some, or divide them among several models",
    .states = {[PHOTO_MEMORY] = &photo_memory_state, [PHOTO_DETECTOR] = &photo_detector_state},
    .describe = describe,
    .typicality = typicality,
    .tasks.train = &train,
    .tasks.detect = &photo_detect_task,
    .tasks.survey = &(const struct survey_task){photo_find},
    .tasks.recall = &(const struct recall_task){true, INCLUDE_EMBEDDING, recall},
    .tasks.audit = &photo_audit_task,
    .tasks.discover = &photo_discover_task,
    .tasks.evaluate = &(const struct evaluate_task){.write_scores = write_scores},
};
