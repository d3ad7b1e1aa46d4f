/* The input is a byte of options, and then files as packed.h has them. */
#include "server/models/labels.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/server/datasets/packed.h"

#include <math.h>

static void check_entry(const struct dataset_entry *entry)
{
    struct error error;
    REQUIRE(entry->use != USE_LABEL || label_check(entry->label, &error));
    REQUIRE(entry->use != USE_FOLDER || entry->label.size > 0);
    REQUIRE(entry->use == USE_FRAME || entry->markup.count == 0);
    struct markup markup = entry->markup;
    size_t notes[NOTE_COUNT] = {0};
    markup_place(&markup, (struct frame_size){64, 48}, markup.count % 9, &(struct readings){0},
                 notes);
    for (size_t i = 0; i < entry->markup.count; i++) {
        struct mark object = entry->markup.marks[i];
        REQUIRE(!object.label || label_check(span_of_text(object.label), &error));
        REQUIRE(!isnan(object.box.x1) && !isnan(object.box.y1) && !isnan(object.box.x2) &&
                !isnan(object.box.y2));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const enum split splits[] = {0, SPLIT_VAL, SPLIT_TEST, SPLIT_ALL};
    if (size == 0) {
        return 0;
    }
    struct dataset *dataset = dataset_create(&(struct dataset_options){
        .labels = (enum dataset_labels)(data[0] & 3),
        .split = splits[data[0] >> 2 & 3],
        .default_split = data[0] & 16 ? SPLIT_TEST : SPLIT_TRAIN,
        .label_level = data[0] & 32 ? 2 : 1,
        .label_column = data[0] & 64 ? "2" : NULL,
        .charset = data[0] & 128 ? "cp1252" : NULL,
    });
    struct dataset_summary summary;
    struct error error = {0};
    size_t count = 0;
    if (!packed_add(dataset, span_of(data + 1, size - 1), &count, &error) ||
        !dataset_resolve(dataset, &summary, &error)) {
        require_refusal(&error);
        count = 0;
    }
    for (size_t i = 0; i < count; i++) {
        struct dataset_entry entry;
        REQUIRE(dataset_describe(dataset, i, &entry, &error));
        check_entry(&entry);
    }
    dataset_free(dataset);
    return 0;
}
