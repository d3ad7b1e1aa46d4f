/* A model's examples, and the changes to them. */
#include "core/photo/model.h"

#include <engram/random.h>

#include <stdlib.h>
#include <string.h>

struct engram_photo *engram_photo_create(const struct engram_kernels *kernels)
{
    struct engram_photo *photo = calloc(1, sizeof *photo);
    if (photo) {
        engram_photo_projection_init(&photo->projection, kernels);
    }
    return photo;
}

void engram_photo_start(struct engram_photo *photo)
{
    const struct engram_rows *axes = &photo->projection.axes;
    struct engram_random hash = {0};
    for (size_t i = 0; i < axes->count; i++) {
        for (size_t done = 0; done < axes->row_size; done += sizeof(uint64_t)) {
            uint64_t word;
            memcpy(&word, (const uint8_t *)engram_rows_at(axes, i) + done, sizeof word);
            hash.state = engram_random_next(&hash) ^ word;
        }
    }
    photo->fingerprint = engram_random_next(&hash);
    engram_rows_init(&photo->centres, photo_code_size(&photo->projection));
    engram_rows_init(&photo->places, sizeof(struct photo_place));
    engram_rows_init(&photo->prototypes, photo_code_size(&photo->projection));
    engram_rows_init(&photo->totals,
                     offsetof(struct photo_total, sums) + axes->count * sizeof(int32_t));
}

enum engram_status engram_photo_copy(struct engram_photo **out, const struct engram_photo *photo)
{
    struct engram_photo *copy = calloc(1, sizeof *copy);
    bool ok = copy &&
              engram_rows_share(&copy->projection.axes, &photo->projection.axes) == ENGRAM_OK &&
              engram_rows_share(&copy->centres, &photo->centres) == ENGRAM_OK &&
              engram_rows_share(&copy->biases, &photo->biases) == ENGRAM_OK &&
              engram_rows_share(&copy->places, &photo->places) == ENGRAM_OK &&
              engram_rows_share(&copy->prototypes, &photo->prototypes) == ENGRAM_OK &&
              engram_rows_share(&copy->totals, &photo->totals) == ENGRAM_OK;
    if (ok) {
        copy->projection.encoder = photo->projection.encoder;
        copy->fingerprint = photo->fingerprint;
        copy->thresholds = photo->thresholds;
        copy->count = photo->count;
        copy->cells = calloc(photo->centres.count, sizeof *copy->cells);
        ok = copy->cells != NULL;
    }
    for (size_t i = 0; ok && i < photo->centres.count; i++) {
        copy->cells[i].labels = photo->cells[i].labels;
        ok = engram_rows_share(&copy->cells[i].codes, &photo->cells[i].codes) == ENGRAM_OK;
    }
    if (!ok) {
        engram_photo_free(copy);
    }
    *out = ok ? copy : NULL;
    return ok ? ENGRAM_OK : ENGRAM_NO_MEMORY;
}

void engram_photo_free(struct engram_photo *photo)
{
    if (!photo) {
        return;
    }
    for (size_t i = 0; photo->cells && i < photo->centres.count; i++) {
        engram_rows_release(&photo->cells[i].codes);
    }
    free(photo->cells);
    engram_rows_release(&photo->projection.axes);
    engram_rows_release(&photo->centres);
    engram_rows_release(&photo->biases);
    engram_rows_release(&photo->places);
    engram_rows_release(&photo->prototypes);
    engram_rows_release(&photo->totals);
    free(photo);
}

/* The first of `count` rows whose number at `offset` is at least `key`. Those numbers ascend. */
static size_t find_row(const struct engram_rows *rows, size_t count, size_t offset, uint32_t key)
{
    size_t first = 0;
    while (count > 0) {
        size_t half = count / 2;
        const uint32_t *row = engram_rows_at(rows, first + half);
        bool is_before = row[offset / sizeof *row] < key;
        first += is_before ? half + 1 : 0;
        count = is_before ? count - half - 1 : half;
    }
    return first;
}

size_t engram_photo_index(const struct engram_photo *photo, uint32_t serial)
{
    return find_row(&photo->places, photo->count, offsetof(struct photo_place, serial), serial);
}

size_t engram_photo_label_row(const struct engram_photo *photo, uint32_t label)
{
    return find_row(&photo->prototypes, photo->prototypes.count, offsetof(struct photo_code, label),
                    label);
}

static struct photo_place place_of(const struct engram_photo *photo, size_t index)
{
    return *(const struct photo_place *)engram_rows_at(&photo->places, index);
}

static size_t row_in_cell(const struct engram_photo *photo, struct photo_place place)
{
    const struct engram_rows *codes = &photo->cells[place.cell].codes;
    return find_row(codes, codes->count, offsetof(struct photo_code, serial), place.serial);
}

const struct photo_code *engram_photo_stored(const struct engram_photo *photo, size_t index)
{
    struct photo_place place = place_of(photo, index);
    return engram_rows_at(&photo->cells[place.cell].codes, row_in_cell(photo, place));
}

/* Counts an example in `total` if `sign` is 1, or takes it out if -1; and makes the prototype. */
static void add_to_total(const struct engram_photo *photo, struct photo_total *total,
                         const struct photo_code *code, struct photo_place place, int sign,
                         struct photo_code *prototype)
{
    const struct photo_projection *projection = &photo->projection;
    const int8_t *bias = engram_rows_at(&photo->biases, place.group);
    int weight = sign * place.weight;
    float direction[PHOTO_MOST_AXES];
    for (size_t i = 0; i < projection->axes.count; i++) {
        total->sums[i] += weight * (code->parts[i] - bias[i]);
        direction[i] = (float)total->sums[i];
    }
    total->weight += weight;
    engram_photo_round(projection, direction, prototype);
    prototype->square = total->weight > 0 ? prototype->square : PHOTO_FAR;
}

void engram_photo_prototype_without(const struct engram_photo *photo, size_t index,
                                    struct photo_code *prototype)
{
    const struct photo_code *code = engram_photo_stored(photo, index);
    struct photo_total total;
    memcpy(&total, engram_rows_at(&photo->totals, engram_photo_label_row(photo, code->label)),
           photo->totals.row_size);
    add_to_total(photo, &total, code, place_of(photo, index), -1, prototype);
}

double engram_photo_typicality(const struct engram_photo *photo, size_t index)
{
    const struct photo_code *code = engram_photo_stored(photo, index);
    const struct photo_code *prototype =
        engram_rows_at(&photo->prototypes, engram_photo_label_row(photo, code->label));
    return photo_cosine(engram_photo_distance(&photo->projection, code, prototype));
}

/* Gives row `index` to write, which may be the one just past the last. */
static void *edit_or_append(struct engram_rows *rows, size_t index)
{
    return index < rows->count ? engram_rows_edit(rows, index) : engram_rows_append(rows);
}

/* Moves the rows from `row` to `last` one place on, and clears `row`. They must be unshared. */
static void *open_row(struct engram_rows *rows, size_t row, size_t last)
{
    for (size_t i = last; i > row; i--) {
        memcpy(engram_rows_edit(rows, i), engram_rows_at(rows, i - 1), rows->row_size);
    }
    return memset(engram_rows_edit(rows, row), 0, rows->row_size);
}

static bool insert_label(struct engram_photo *photo, size_t row, uint32_t label)
{
    size_t last = photo->prototypes.count;
    for (size_t i = row; i < last; i++) {
        if (!engram_rows_edit(&photo->prototypes, i) || !engram_rows_edit(&photo->totals, i)) {
            return false;
        }
    }
    if (!edit_or_append(&photo->totals, last) || !engram_rows_append(&photo->prototypes)) {
        return false;
    }
    open_row(&photo->totals, row, last);
    struct photo_code *prototype = open_row(&photo->prototypes, row, last);
    prototype->square = PHOTO_FAR;
    prototype->label = label;
    return true;
}

/* Gives `label` rows of this model's own, so that count_example() cannot fail. */
static bool reserve_label(struct engram_photo *photo, uint32_t label)
{
    if (label == ENGRAM_NO_LABEL) {
        return true;
    }
    size_t row = engram_photo_label_row(photo, label);
    if (row == photo->prototypes.count ||
        ((const struct photo_code *)engram_rows_at(&photo->prototypes, row))->label != label) {
        return insert_label(photo, row, label);
    }
    return engram_rows_edit(&photo->prototypes, row) && engram_rows_edit(&photo->totals, row);
}

static void count_example(struct engram_photo *photo, const struct photo_code *code,
                          struct photo_place place, int sign)
{
    if (code->label != ENGRAM_NO_LABEL) {
        size_t row = engram_photo_label_row(photo, code->label);
        add_to_total(photo, engram_rows_edit(&photo->totals, row), code, place, sign,
                     engram_rows_edit(&photo->prototypes, row));
    }
}

static int ascending(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

enum engram_status engram_photo_prepare(struct engram_photo *photo, const uint32_t *labels,
                                        size_t count)
{
    size_t cell_count = photo->centres.count;
    photo->cells = calloc(cell_count, sizeof *photo->cells);
    uint32_t *sorted = calloc(count + 1, sizeof *sorted); /* so that no label moves another */
    bool ok = photo->cells && sorted;
    for (size_t i = 0; ok && i < cell_count; i++) {
        engram_rows_init(&photo->cells[i].codes, photo->centres.row_size);
    }
    for (size_t i = 0; ok && i < count; i++) {
        sorted[i] = labels[i];
    }
    if (ok) {
        qsort(sorted, count, sizeof *sorted, ascending);
    }
    for (size_t i = 0; ok && i < count; i++) {
        ok = reserve_label(photo, sorted[i]);
    }
    free(sorted);
    return ok ? ENGRAM_OK : ENGRAM_NO_MEMORY;
}

enum engram_status engram_photo_store(struct engram_photo *photo, const struct photo_code *code,
                                      struct photo_place place)
{
    place.serial = photo->count > 0 ? place_of(photo, photo->count - 1).serial + 1 : 0;
    struct photo_cell *cell = &photo->cells[place.cell];
    struct photo_place *last = edit_or_append(&photo->places, photo->count);
    struct photo_code *row =
        last && reserve_label(photo, code->label) ? engram_rows_append(&cell->codes) : NULL;
    if (!row) {
        return ENGRAM_NO_MEMORY;
    }
    memcpy(row, code, cell->codes.row_size);
    row->serial = place.serial;
    *last = place;
    cell->labels |= photo_label_bit(code->label);
    photo->count++;
    count_example(photo, code, place, 1);
    return ENGRAM_OK;
}

size_t engram_photo_take_cell(const struct engram_photo *photo, int32_t *distances)
{
    size_t nearest = 0;
    for (size_t i = 1; i < photo->centres.count; i++) {
        nearest = distances[i] < distances[nearest] ? i : nearest;
    }
    distances[nearest] = PHOTO_TAKEN;
    return nearest;
}

size_t engram_photo_nearest_cell(const struct engram_photo *photo, const struct photo_code *code,
                                 int32_t *distances)
{
    for (size_t first = 0; first < photo->centres.count;) {
        first += engram_photo_measure(&photo->projection, code, &photo->centres, first,
                                      distances + first);
    }
    return engram_photo_take_cell(photo, distances);
}

struct photo_place engram_photo_place(const struct engram_photo *photo,
                                      const struct engram_image *stored,
                                      const struct photo_code *code)
{
    int32_t distances[PHOTO_MOST_CELLS];
    return (struct photo_place){
        .cell = (uint16_t)engram_photo_nearest_cell(photo, code, distances),
        .weight = engram_image_is_drawing(stored) ? ENGRAM_PHOTO_DRAWING_WEIGHT : 1};
}

enum engram_status engram_photo_add(struct engram_photo *photo, const struct engram_image *image,
                                    uint32_t label)
{
    uint8_t buffer[ENGRAM_PHOTO_BYTES];
    struct engram_image stored;
    enum engram_status status = engram_photo_reduce(image, buffer, &stored);
    if (status != ENGRAM_OK) {
        return status;
    }
    struct photo_code code = {.label = label};
    engram_photo_code(&photo->projection, &stored, &code);
    return engram_photo_store(photo, &code, engram_photo_place(photo, &stored, &code));
}

/* One example that is to go, ordered by its cell and then by its row there. */
static uint64_t removal_key(const struct engram_photo *photo, size_t index)
{
    struct photo_place place = place_of(photo, index);
    return (uint64_t)place.cell << 32 | row_in_cell(photo, place);
}

static int ascending_keys(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first;
    uint64_t b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

/* On failure the model is fit only to be freed. `keys` and `rows` each hold `count`. */
static bool remove_examples(struct engram_photo *photo, const size_t *indices, size_t count,
                            uint64_t *keys, size_t *rows)
{
    for (size_t i = 0; i < count; i++) {
        const struct photo_code *code = engram_photo_stored(photo, indices[i]);
        if (!reserve_label(photo, code->label)) {
            return false;
        }
        count_example(photo, code, place_of(photo, indices[i]), -1);
        keys[i] = removal_key(photo, indices[i]);
    }
    qsort(keys, count, sizeof *keys, ascending_keys);
    for (size_t i = 0, held = 0; i < count; i++) {
        size_t cell = keys[i] >> 32;
        rows[held++] = (uint32_t)keys[i];
        if (i + 1 == count || keys[i + 1] >> 32 != cell) {
            if (engram_rows_remove(&photo->cells[cell].codes, rows, held) != ENGRAM_OK) {
                return false;
            }
            held = 0;
        }
    }
    photo->count -= count;
    return engram_rows_remove(&photo->places, indices, count) == ENGRAM_OK;
}

enum engram_status engram_photo_remove(struct engram_photo *photo, const size_t *ascending_indices,
                                       size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t bound = i + 1 < count ? ascending_indices[i + 1] : photo->count;
        if (ascending_indices[i] >= bound) {
            return ENGRAM_INVALID;
        }
    }
    struct engram_photo *copy = NULL;
    uint64_t *keys = calloc(count + 1, sizeof *keys);
    size_t *rows = calloc(count + 1, sizeof *rows);
    bool ok = keys && rows && engram_photo_copy(&copy, photo) == ENGRAM_OK &&
              remove_examples(copy, ascending_indices, count, keys, rows);
    if (ok) {
        struct engram_photo before = *photo;
        *photo = *copy;
        *copy = before;
    }
    engram_photo_free(copy);
    free(keys);
    free(rows);
    return ok ? ENGRAM_OK : ENGRAM_NO_MEMORY;
}

enum engram_status engram_photo_relabel(struct engram_photo *photo, size_t index, uint32_t label)
{
    if (index >= photo->count) {
        return ENGRAM_INVALID;
    }
    struct photo_place place = place_of(photo, index);
    struct photo_cell *cell = &photo->cells[place.cell];
    struct photo_code *code = engram_rows_edit(&cell->codes, row_in_cell(photo, place));
    struct photo_place *kept = engram_rows_edit(&photo->places, index);
    if (!code || !kept || !reserve_label(photo, label) || !reserve_label(photo, code->label)) {
        return ENGRAM_NO_MEMORY;
    }
    count_example(photo, code, place, -1);
    code->label = label;
    place.group = 0; /* no fit has studied it under this label */
    *kept = place;
    count_example(photo, code, place, 1);
    cell->labels |= photo_label_bit(label);
    return ENGRAM_OK;
}

size_t engram_photo_count(const struct engram_photo *photo)
{
    return photo->count;
}

size_t engram_photo_memory(const struct engram_photo *photo)
{
    return sizeof *photo + photo->projection.axes.count * sizeof(struct photo_axis) +
           (photo->count + photo->centres.count + photo->biases.count) * photo->centres.row_size +
           photo->count * sizeof(struct photo_place) +
           photo->prototypes.count * (photo->prototypes.row_size + photo->totals.row_size);
}

double engram_photo_min_score(const struct engram_photo *photo)
{
    return photo->thresholds.min_score / 1000.0;
}

uint64_t engram_photo_fingerprint(const struct engram_photo *photo)
{
    return photo->fingerprint;
}
