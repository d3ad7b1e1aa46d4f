#include "server/models/checksum.h"

/* FNV-1a, of each value's type, size and bytes. It finds accidents, and no more. */
#define FNV_OFFSET UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

static uint64_t checksum_of(const struct value *values, size_t count)
{
    uint64_t hash = FNV_OFFSET;
    for (const struct value *value = values; value < values + count; value++) {
        struct span bytes = value->type == VALUE_NONE   ? span_of_text("")
                            : value->type == VALUE_TEXT ? span_of_text(value->text)
                            : value->type == VALUE_BYTES
                                ? value->bytes
                                : span_of(&value->integer, sizeof(int64_t));
        hash = (((hash ^ value->type) * FNV_PRIME) ^ bytes.size) * FNV_PRIME;
        for (size_t i = 0; i < bytes.size; i++) {
            hash = (hash ^ bytes.data[i]) * FNV_PRIME;
        }
    }
    /* Without this, the changes to two rows would often cancel in the sum. */
    hash = (hash ^ hash >> 32) * FNV_PRIME;
    return hash ^ hash >> 29;
}

#define CHECKSUM_OF(...)                                                                           \
    checksum_of((const struct value[]){__VA_ARGS__},                                               \
                COUNT_OF(((const struct value[]){__VA_ARGS__})))

static uint64_t checksum_of_entry(const struct model *model, size_t index)
{
    const struct model_entry *entry = model_entry(model, index);
    /* Only the data of a cluster ever changes. That of a pattern has a digest of its own. */
    bool may_change = model->settings.kind->entries->counts_inputs;
    return CHECKSUM_OF(value_integer(entry->id), value_text(label_text(entry->label)),
                       value_integer(entry->count), value_integer(entry->batch),
                       may_change ? value_bytes(model_data(model, index)) : value_text(NULL));
}

static uint64_t checksum_of_frame(const struct model *model, size_t index)
{
    const struct model_frame *frame = model_frame(model, index);
    return CHECKSUM_OF(value_integer(frame->id), value_integer(frame->batch),
                       value_bytes(digest_span(&frame->content)));
}

static uint64_t checksum_of_headings(const struct headings *headings)
{
    return headings ? CHECKSUM_OF(value_integer(headings->first_entry), value_text(headings->text))
                    : 0;
}

struct updating {
    const struct model *before;
    struct model *after;
    uint64_t (*checksum_of_row)(const struct model *model, size_t index);
};

static bool update_row(void *context, struct row_change change, struct error *error)
{
    (void)error;
    const struct updating *updating = context;
    uint64_t *sum = &updating->after->rows_checksum;
    *sum -= change.before ? updating->checksum_of_row(updating->before, change.before_index) : 0;
    *sum += change.after ? updating->checksum_of_row(updating->after, change.after_index) : 0;
    return true;
}

void checksum_update(const struct model *before, struct model *after)
{
    after->rows_checksum = before ? before->rows_checksum : 0;
    const struct headings *former = before ? before->headings : NULL;
    if (former != after->headings) {
        after->rows_checksum +=
            checksum_of_headings(after->headings) - checksum_of_headings(former);
    }
    id_rows_compare(before ? &before->entries : NULL, &after->entries, update_row,
                    &(struct updating){before, after, checksum_of_entry}, NULL);
    id_rows_compare(before ? &before->frames : NULL, &after->frames, update_row,
                    &(struct updating){before, after, checksum_of_frame}, NULL);
}

uint64_t checksum_of_setting(const char *name, struct value value)
{
    /* SQLite keeps no sign on a real that is zero. */
    return CHECKSUM_OF(value_text(name),
                       value.type == VALUE_REAL ? value_real(value.real + 0.0) : value);
}

uint64_t checksum_of_fit(const struct fit_record *fit)
{
    return CHECKSUM_OF(value_text(fit->state), value_integer(fit->number),
                       value_integer(fit->is_stale), value_bytes(digest_span(&fit->digest)));
}

int64_t checksum_of_model(const struct model *model, uint64_t sum)
{
    const struct model_record *record = &model->record;
    sum += model->rows_checksum + CHECKSUM_OF(value_integer(record->id), value_text(record->name),
                                              value_integer(record->revision),
                                              value_integer(record->changed_at),
                                              value_integer(record->next_entry));
    return (int64_t)((sum & CHECKSUM_MASK) | 1);
}
