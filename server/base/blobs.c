#include "server/base/blobs.h"

#include <stdlib.h>

struct place {
    int64_t id;
    size_t offset;
    size_t size;
};

bool blobs_add(struct blobs *blobs, int64_t id, struct span head, struct span rest,
               struct error *error)
{
    static const uint64_t padding = 0;
    struct place place = {id, blobs->spool.size, head.size + rest.size};
    return spool_append(&blobs->spool, head.data, head.size, error) &&
           spool_append(&blobs->spool, rest.data, rest.size, error) &&
           spool_append(&blobs->spool, &padding, -place.size % sizeof padding, error) &&
           (buffer_append(&blobs->places, &place, sizeof place) || error_no_memory(error));
}

static int compare_places(const void *a, const void *b)
{
    const struct place *x = a;
    const struct place *y = b;
    return x->id != y->id ? (x->id > y->id) - (x->id < y->id)
                          : (x->offset > y->offset) - (x->offset < y->offset);
}

bool blobs_seal(struct blobs *blobs, struct error *error)
{
    if (blobs->places.size > 0) {
        qsort(blobs->places.data, BUFFER_COUNT(&blobs->places, struct place), sizeof(struct place),
              compare_places);
    }
    return spool_view(&blobs->spool, &blobs->view, error);
}

struct span blobs_find(const struct blobs *blobs, int64_t id)
{
    const struct place *places = BUFFER_ITEMS(&blobs->places, struct place);
    size_t end = 0; /* of the places with this id or a lower one */
    for (size_t high = BUFFER_COUNT(&blobs->places, struct place); end < high;) {
        size_t middle = end + (high - end) / 2;
        if (places[middle].id <= id) {
            end = middle + 1;
        } else {
            high = middle;
        }
    }
    return end > 0 && places[end - 1].id == id
               ? span_of(blobs->view.data + places[end - 1].offset, places[end - 1].size)
               : (struct span){0};
}

struct span blobs_find_large(const struct blobs *blobs, int64_t id)
{
    spool_release_view(&blobs->spool);
    return blobs_find(blobs, id);
}

void blobs_free(struct blobs *blobs)
{
    spool_free(&blobs->spool);
    buffer_free(&blobs->places);
}
