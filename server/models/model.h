/*
 * One revision of a model. Once the registry has published it, it never changes, and any thread
 * that holds a reference may read it.
 */
#ifndef SERVER_MODELS_MODEL_H
#define SERVER_MODELS_MODEL_H

#include "server/models/kind.h"
#include "server/models/labels.h"
#include "server/store/records.h"

#include <stdatomic.h>

/* A pattern or a cluster. */
struct model_entry {
    int64_t id;
    int64_t count;
    const struct label *label; /* NULL on a negative example and on an unnamed cluster */
};

struct model {
    atomic_size_t owners;
    struct model_record record;
    struct settings settings;
    struct engram_rows entries; /* by id, and in the same order as in `memory` */
    struct labels *labels;      /* those of the entries, and perhaps some no longer used */
    void *memory;               /* the kind's */
    bool stale;                 /* its derived weights are older than its entries */
    uint64_t derivations;       /* how often they have been derived since it was loaded */
    size_t bytes;               /* what model_measure gave when it was finished */
};

/* Refuses what cannot be the name of a model. */
bool model_check_name(const char *name, struct error *error);

/* Makes a model with no entries and nothing derived. The settings must be complete. */
struct model *model_create(const struct settings *settings, const struct engram_kernels *kernels,
                           struct error *error);

/* Makes a copy to change, which shares the bulk of `model`. */
struct model *model_fork(const struct model *model, struct error *error);

struct model *model_retain(struct model *model);

/* Accepts NULL. */
void model_release(struct model *model);

static inline size_t model_count(const struct model *model)
{
    return model->entries.count;
}

static inline const struct model_entry *model_entry(const struct model *model, size_t index)
{
    return engram_rows_at(&model->entries, index);
}

/* The index of the first entry whose id is at least `id`, or the count if there is none. */
size_t model_seek(const struct model *model, int64_t id);

/* The data of an entry, if the kind keeps it in memory. */
struct span model_data(const struct model *model, size_t index);

/* About how many bytes it holds. Reads the labels, so it is only for a model in the making. */
size_t model_measure(const struct model *model);

/* The score below which an input is unknown; 0 on a kind that clusters. */
double model_min_score(const struct model *model);

/* Refuses a model that has nothing to recall. */
bool model_check_taught(const struct model *model, struct error *error);

/* Answers `inquiry`, which the caller then frees, whether or not this succeeded. */
bool model_recall(const struct model *model, struct inquiry *inquiry, struct error *error);

/* The rest are for a model in the making, which after a failure can only be released. */

/* Adds an entry to the list alone. Its id must be above all others. */
bool model_list_entry(struct model *model, const struct entry_record *record, struct error *error);

/* Also adds its data, which must be valid and aligned, if the kind keeps data in memory. */
bool model_add_entry(struct model *model, const struct entry_record *record, struct error *error);

/* Drops the labels that no entry uses, if they have come to outnumber the rest. */
bool model_tidy_labels(struct model *model, struct error *error);

#endif
