/* The changes that a draft makes to patterns and clusters. */
#include "server/models/draft.h"

#include "server/store/snapshot.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

/* A node of draft->added_digests. */
struct added {
    struct digest digest;
    uint32_t label; /* 0 where a second label is refused, so that any label finds it */
    size_t index;
};

static int compare_added(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(struct added, label) + sizeof(uint32_t));
}

/* The search for an entry that a new pattern repeats or contradicts. */
struct twin_search {
    const struct model *model;
    const struct label *label;
    const struct model_entry *twin;
    const struct model_entry *latest; /* with that data, which is the one that recall finds */
};

static void consider(struct twin_search *search, size_t index)
{
    const struct model_entry *entry = model_entry(search->model, index);
    search->latest = entry;
    if (!search->twin &&
        (entry->label == search->label || search->model->settings.kind->one_label_per_data)) {
        search->twin = entry;
    }
}

static bool consider_stored(void *context, const struct entry_record *record, struct error *error)
{
    struct twin_search *search = context;
    size_t index = model_seek(search->model, record->id);
    if (index == model_count(search->model)) {
        return FAIL(error, ERROR_STORAGE,
                    "another program has changed the database; restart engramd");
    }
    consider(search, index);
    return true;
}

static bool find_twin(struct draft *draft, const struct added *key, struct twin_search *search,
                      struct error *error)
{
    const struct added *const *added = tfind(key, &draft->added_digests, compare_added);
    if (added) {
        consider(search, (*added)->index);
    }
    if (added || !draft->base || model_count(draft->base) == 0) {
        return true;
    }
    struct snapshot *snapshot = draft_snapshot(draft, error);
    return snapshot && snapshot_entries_like(snapshot, draft->base->record.id, &key->digest,
                                             consider_stored, search, error);
}

static bool remember(struct draft *draft, const struct added *key, struct error *error)
{
    struct added *node = malloc(sizeof *node);
    if (!node || !tsearch(memcpy(node, key, sizeof *node), &draft->added_digests, compare_added)) {
        free(node);
        return error_no_memory(error);
    }
    return true;
}

static bool check_growth(struct draft *draft, struct error *error)
{
    return registry_reserve(draft->registry, &draft->claim, draft->base ? draft->base->bytes : 0,
                            model_measure(draft->next), error);
}

static bool append(struct draft *draft, const struct entry_record *record, struct error *error)
{
    struct model *model = draft->next;
    const struct kind *kind = model->settings.kind;
    if (model_count(model) >= kind->capacity(&model->settings)) {
        return FAIL(error, ERROR_MODEL_FULL, "this %s model holds at most %zu %ss; %s", kind->name,
                    model_count(model), kind_entry_noun(kind), kind->when_full);
    }
    model->record.next_entry = record->id + 1;
    draft->has_changed = true;
    draft->owes_weights = true;
    return model_add_entry(model, record, error) &&
           (kind->data || examples_add(&draft->added, record->data, error)) &&
           check_growth(draft, error);
}

bool draft_train(struct draft *draft, const char *label, struct span data, struct taught *taught,
                 struct error *error)
{
    struct model *model = draft->next;
    const struct kind *kind = model->settings.kind;
    if (!label && !kind->takes_negatives) {
        return FAIL(error, ERROR_WRONG_KIND,
                    "a %s model takes no negative examples; raise its min_score instead",
                    kind->name);
    }
    struct twin_search search = {.model = model};
    if (!labels_intern(model->labels, label, &search.label)) {
        return error_no_memory(error);
    }
    struct added key = {
        .digest = digest_of(data),
        .label = kind->one_label_per_data ? 0 : label_number(search.label),
        .index = model_count(model),
    };
    if (!find_twin(draft, &key, &search, error)) {
        return false;
    }
    if (search.twin && search.twin->label != search.label) {
        return FAIL(error, ERROR_LABEL_CONFLICT,
                    "the same bits cannot be both \"%s\" and \"%s\"; keep one label, or use a "
                    "larger input size that tells the two apart",
                    label_text(search.twin->label), label);
    }
    if (search.twin) {
        bool is_overruled = search.latest->label != search.label;
        *taught = (struct taught){search.twin->id, is_overruled ? search.latest->id : 0};
        return true;
    }
    *taught = (struct taught){model->record.next_entry, 0};
    return append(draft, &(struct entry_record){taught->id, label, 1, data}, error) &&
           remember(draft, &key, error);
}

bool draft_restore(struct draft *draft, const struct entry_record *record, struct error *error)
{
    struct model *model = draft->next;
    const struct kind *kind = model->settings.kind;
    if (record->id < model->record.next_entry) {
        return FAIL(error, ERROR_INVALID_EXPORT, "the id %" PRId64 " is out of order", record->id);
    }
    if (!kind->encoding->is_valid(&model->settings.shape, record->data)) {
        return FAIL(error, ERROR_INVALID_EXPORT, "the data does not fit the model's settings");
    }
    if (!kind->one_label_per_data) {
        bool ok = append(draft, record, error);
        /* The core calls a prototype that it could never have learned an invalid argument. */
        return ok || (error->code == ERROR_INTERNAL &&
                      FAIL(error, ERROR_INVALID_EXPORT, "the data is not a possible prototype"));
    }
    struct taught taught = {0};
    model->record.next_entry = record->id;
    return draft_train(draft, record->label, record->data, &taught, error) &&
           (taught.id == record->id ||
            FAIL(error, ERROR_INVALID_EXPORT, "it repeats pattern %" PRId64, taught.id));
}

bool draft_cluster(struct draft *draft, struct inquiry *inquiry, struct error *error)
{
    struct model *model = draft->next;
    if (!inquiry_prepare(inquiry)) {
        return error_no_memory(error);
    }
    if (!error_check(error, model->settings.kind->learn(model->memory, inquiry)) ||
        !(inquiry_is_whole(inquiry) || error_no_memory(error))) {
        return false;
    }
    const struct engram_art_result *result = &inquiry->outcomes[0].cluster;
    if (result->reason != ENGRAM_ART_FOUND) {
        return true;
    }
    draft->has_changed = true;
    if (result->created) {
        struct entry_record record = {.id = model->record.next_entry++, .count = 1};
        return model_list_entry(model, &record, error) && check_growth(draft, error);
    }
    struct model_entry *entry = engram_rows_edit(&model->entries, result->index);
    if (!entry || !buffer_append(&draft->relearned, &result->index, sizeof result->index)) {
        return error_no_memory(error);
    }
    entry->count++;
    return true;
}

bool draft_relabel(struct draft *draft, size_t index, const char *label, struct error *error)
{
    struct model *model = draft->next;
    const struct kind *kind = model->settings.kind;
    if (!label && !kind_clusters(kind) && !kind->takes_negatives) {
        return FAIL(error, ERROR_MISSING_LABEL, "a pattern of a %s model needs a label",
                    kind->name);
    }
    const struct label *interned;
    struct model_entry *entry = engram_rows_edit(&model->entries, index);
    if (!entry || !labels_intern(model->labels, label, &interned)) {
        return error_no_memory(error);
    }
    if (entry->label == interned) {
        return true;
    }
    entry->label = interned;
    draft->has_changed = true;
    draft->owes_weights |= kind->derivation && kind->derivation->uses_labels;
    if (!buffer_append(&draft->relabelled, &index, sizeof index)) {
        return error_no_memory(error);
    }
    return !kind->relabel ||
           error_check(error, kind->relabel(model->memory, index, label_number(interned)));
}

bool draft_remove(struct draft *draft, const size_t *ascending, size_t count, struct error *error)
{
    struct model *model = draft->next;
    if (count == 0) {
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        buffer_append(&draft->removed, &model_entry(model, ascending[i])->id, sizeof(int64_t));
    }
    draft->has_changed = true;
    draft->owes_weights = true;
    return (!draft->removed.failed || error_no_memory(error)) &&
           error_check(error, engram_rows_remove(&model->entries, ascending, count)) &&
           error_check(error, model->settings.kind->remove(model->memory, ascending, count));
}
