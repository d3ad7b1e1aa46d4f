/* Where labels come from: the URL, a form's fields, a dataset, or the names of files. */
#ifndef SERVER_API_INPUTS_LABELLING_H
#define SERVER_API_INPUTS_LABELLING_H

#include "server/api/inputs/source.h"
#include "server/api/inputs/walk.h"
#include "server/base/string_set.h"
#include "server/datasets/dataset.h"

#include <stdatomic.h>

#define LABELLING_TWICE "both the URL and the form's label fields give labels; use one of them"

/* What ?label=, ?negative= and ?negative_label= say. A zeroed one gives no label. */
struct labelling {
    const char *label;          /* for the sources that have none */
    const char *negative_label; /* the label that marks an input as negative */
    bool all_negative;
    atomic_bool has_met_negative_label;
    struct string_set drawings; /* a folder's label under 1, 2... for each that `has_own_name` */
};

bool labelling_read(struct labelling *labelling, const struct http_request *request,
                    struct error *error);

/* Fails unless the source then has a label, is negative, or is annotated. For any thread. */
bool labelling_apply(struct labelling *labelling, struct source *source, struct error *error);

/* Sets `*is_negative` if `label` is the negative label. For any thread. */
bool labelling_match_negative(struct labelling *labelling, const char *label, bool *is_negative,
                              struct error *error);

/*
 * For each drawing that is taught, in order. Drawings with names of their own may share a folder
 * because it is a category, and no label: a few are counted in `notes`, and more are refused.
 */
bool labelling_count_drawing(struct labelling *labelling, const struct source *source,
                             size_t notes[NOTE_COUNT], struct error *error);

/* Fails if no input had the negative label: a misspelt one would teach background as a class. */
bool labelling_finish(const struct labelling *labelling, struct error *error);

struct input_reader;

/* What the name of a picture that the dataset does not label is good for. */
struct naming {
    enum {
        NAME_UNNEEDED,
        NAME_IS_LABEL,
        NAME_IS_NO_LABEL,
        NAME_LACKS_FOLDER, /* a folder was asked for */
    } use;
};

/* Reads the parameters that say how a request's files are to be taken. */
bool naming_read(struct naming *naming, const struct http_request *request,
                 const struct input_reader *reader, struct dataset_options *options,
                 struct error *error);

/* Labels a whole picture, unless the reader needs no label or has one for all. */
bool naming_label(const struct naming *naming, const struct walked_file *file,
                  const struct dataset_entry *entry, struct source *source, struct error *error);

#endif
