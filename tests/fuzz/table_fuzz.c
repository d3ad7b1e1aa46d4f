/* The layout of a table of text, and the items of an array. */
#include "server/api/inputs/table.h"
#include "server/media/npy.h"
#include "tests/fuzz/fuzz.h"

enum {
    LENGTH = 3
};

static void read_array(struct span file)
{
    struct npy array;
    struct error error = {0};
    if (!npy_open(&array, file, &error)) {
        require_refusal(&error);
    } else if (array.rows > 0 && array.columns > 0) {
        npy_item(&array, array.rows - 1, array.columns - 1);
    }
}

static void require_sound(const struct table_columns *columns, const struct table_head *head,
                          const struct table_options *options)
{
    REQUIRE(!options->takes_labels || columns->label < head->width);
    for (size_t i = 0; i < LENGTH; i++) {
        size_t column = columns->features[i];
        REQUIRE(column < head->width && column != columns->label && column != columns->id);
        REQUIRE(i == 0 || column > columns->features[i - 1]);
    }
}

static void read_text(struct span text, const struct table_options *options)
{
    struct table_head head;
    struct table_columns columns = {0};
    struct error error = {0};
    if (!table_head_read(&head, text, options, &error)) {
        require_refusal(&error);
    } else if (head.first_data < head.count) {
        if (table_columns_choose(&columns, &head, options, &error)) {
            require_sound(&columns, &head, options);
        } else {
            require_refusal(&error);
        }
    }
    free(columns.features);
    table_head_free(&head);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct table_options choices[] = {
        {LENGTH, NULL, HEADER_UNSTATED, true},
        {LENGTH, "a", HEADER_PRESENT, true},
        {LENGTH, "4", HEADER_ABSENT, false},
    };
    struct span file = span_of(data, size);
    if (npy_detect(file)) {
        read_array(file);
        return 0;
    }
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        read_text(file, &choices[i]);
    }
    return 0;
}
