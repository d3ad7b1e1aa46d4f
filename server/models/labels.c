#include "server/models/labels.h"

#include "server/base/limits.h"
#include "server/base/text.h"

#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    BYTES_PER_LABEL = 64 /* beside its text: the label, its node in the tree, and malloc's share */
};

struct labels {
    atomic_size_t owners;
    void *tree; /* of struct label, each allocated together with its text */
    size_t count;
    size_t bytes;
    uint32_t next_number;
};

bool label_check(struct span text, struct error *error)
{
    if (text.size == 0 || text.size > LIMIT_LABEL_BYTES) {
        return FAIL(error, ERROR_INVALID_LABEL, "a label has 1 to %d bytes, and this one has %zu",
                    LIMIT_LABEL_BYTES, text.size);
    }
    return text_is_printable(text) ||
           FAIL(error, ERROR_INVALID_LABEL,
                "the label \"%.*s\" is not UTF-8 text without control characters", (int)text.size,
                (const char *)text.data);
}

bool label_clean(struct span *text, struct error *error)
{
    size_t given = text->size;
    *text = text_trim(*text);
    return given > 0 && text->size == 0
               ? FAIL(error, ERROR_INVALID_LABEL, "the label is blank: it has only white space")
               : label_check(*text, error);
}

struct labels *labels_create(const struct labels *earlier)
{
    struct labels *labels = calloc(1, sizeof *labels);
    if (labels) {
        atomic_init(&labels->owners, 1);
        labels->next_number = earlier ? earlier->next_number : 0;
    }
    return labels;
}

struct labels *labels_retain(struct labels *labels)
{
    atomic_fetch_add(&labels->owners, 1);
    return labels;
}

void labels_release(struct labels *labels)
{
    if (labels && atomic_fetch_sub(&labels->owners, 1) == 1) {
        tdestroy(labels->tree, free);
        free(labels);
    }
}

static int compare_labels(const void *a, const void *b)
{
    return strcmp(((const struct label *)a)->text, ((const struct label *)b)->text);
}

static const struct label *find_or_add(struct labels *labels, struct label wanted)
{
    /* One search serves both ends: a new node holds `wanted` until it is given a copy. */
    const struct label **node = tsearch(&wanted, &labels->tree, compare_labels);
    if (!node || *node != &wanted) {
        return node ? *node : NULL;
    }
    size_t size = strlen(wanted.text) + 1;
    struct label *label = malloc(sizeof *label + size);
    if (!label) {
        tdelete(&wanted, &labels->tree, compare_labels);
        return NULL;
    }
    *label = (struct label){memcpy(label + 1, wanted.text, size), wanted.number};
    *node = label;
    labels->count++;
    labels->bytes += BYTES_PER_LABEL + size;
    labels->next_number += wanted.number == labels->next_number;
    return label;
}

bool labels_intern(struct labels *labels, const char *text, const struct label **label)
{
    *label = text ? find_or_add(labels, (struct label){text, labels->next_number}) : NULL;
    return *label || !text;
}

bool labels_carry_over(struct labels *labels, const struct label **label)
{
    if (!*label) {
        return true;
    }
    *label = find_or_add(labels, **label);
    return *label != NULL;
}

size_t labels_count(const struct labels *labels)
{
    return labels->count;
}

size_t labels_bytes(const struct labels *labels)
{
    return labels->bytes;
}

/* A fresh set numbers labels as they appear, which gives each its place among the uses. */
bool census_add(struct census *census, const char *label, int64_t id, double merit,
                struct error *error)
{
    const struct label *seen;
    census->seen = census->seen ? census->seen : labels_create(NULL);
    if (!census->seen || !labels_intern(census->seen, label, &seen)) {
        return error_no_memory(error);
    }
    if (!seen) {
        census->unlabelled++;
        return true;
    }
    struct label_use first = {.label = seen->text, .first_id = id, .best_id = id, .merit = merit};
    if (seen->number == BUFFER_COUNT(&census->uses, struct label_use) &&
        !buffer_append(&census->uses, &first, sizeof first)) {
        return error_no_memory(error);
    }
    struct label_use *use = &BUFFER_ITEMS(&census->uses, struct label_use)[seen->number];
    use->count++;
    if (merit > use->merit) {
        use->best_id = id;
        use->merit = merit;
    }
    return true;
}

void census_free(struct census *census)
{
    buffer_free(&census->uses);
    labels_release(census->seen);
}
