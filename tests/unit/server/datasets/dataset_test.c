#include "tests/unit/server/datasets/packed.h"
#include "tests/unit/support/unit.h"

static const struct {
    const char *packed;
    const char *meaning;
} samples[] = {
    {"\fd.yaml\ntrain: t.txt\nval: v/images\nnames: [a, b]\ft.txt\nimages/Ä.png\fimages/ä.png\n"
     "\flabels/ä.txt\n1 0.5 0.5 0.5 1\fv/images/2.png\n",
     "b 0.25 0 0.75 1;"},
    {"\fclasses.txt\na\f1.png\n\f1.txt\n0 0 0 1 0 0.5 0.5", "a 0 0 1 0.5;"},
    {"\f1.png\n\f1.xml\n<annotation><filename>1</filename><object><name>a</name><bndbox><xmin>1"
     "</xmin><ymin>2</ymin><xmax>8</xmax><ymax>9</ymax></bndbox></object></annotation>",
     "a 0 1 8 9;"},
    {"\f1.png\n\fx.json\n{\"images\": [{\"id\": 1, \"file_name\": \"1.png\"}], \"categories\": "
     "[{\"id\": 1, \"name\": \"\\u00e4\"}], \"annotations\": [{\"image_id\": 1, \"category_id\": 1,"
     " \"bbox\": [1, 2, 3, 4]}]}",
     "ä 1 2 4 6;"},
    {"\f1.png\n\fx.csv\nfile,class,x1,y1,x2,y2\n1.png,a,1,2,3,4", "a 1 2 3 4;"},
    {"\f1.png\n\f2.png\n\fx.csv\nfile,a,b\n1.png,0,1\n2.png,1,0\fy.csv\nfile,size\n1.png,3",
     "b;a;"},
    {"\fx.data\nvalid = v\nnames = n.txt\fn.txt\na\fv\n2.png\f1.png\n\f1.txt\n0 0.5 0.5 1 1\n0 0.5 "
     "0.5 1 1\f2.png\n\fgt.txt\n2.png;1;2;3;4",
     "a 0 0 1 1;"},
    {"\ftrain/a/1.png\n\ftrain/b/images/1.png\n\fval/a/1.png\n", "a;b;"},
};

static bool spell(const struct dataset_entry *entry, struct buffer *meaning, struct error *error)
{
    if (entry->label.size > 0) {
        buffer_printf(meaning, "%.*s;", (int)entry->label.size, (const char *)entry->label.data);
    }
    for (size_t i = 0; i < entry->markup.count; i++) {
        struct box box = entry->markup.marks[i].box;
        buffer_printf(meaning, "%s %g %g %g %g;", entry->markup.marks[i].label, box.x1, box.y1,
                      box.x2, box.y2);
    }
    return !meaning->failed || error_no_memory(error);
}

static bool read_sample(const char *packed, struct buffer *meaning, struct error *error)
{
    struct dataset *dataset = dataset_create(
        &(struct dataset_options){.labels = LABELS_FROM_DATASET, .default_split = SPLIT_TRAIN});
    struct dataset_summary summary;
    size_t count = 0;
    bool ok = (dataset || error_no_memory(error)) &&
              packed_add(dataset, span_of_text(packed), &count, error) &&
              dataset_resolve(dataset, &summary, error);
    for (size_t i = 0; ok && i < count; i++) {
        struct dataset_entry entry;
        ok = dataset_describe(dataset, i, &entry, error) && spell(&entry, meaning, error);
    }
    dataset_free(dataset);
    return ok;
}

static void a_failed_allocation_is_reported_or_changes_nothing(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        bool has_failed = true;
        for (long successes = 0; has_failed; successes++) {
            struct buffer meaning = {0};
            struct error error = {0};
            allocation_fail_after(successes);
            bool ok = read_sample(samples[i].packed, &meaning, &error);
            has_failed = allocation_restore();
            if (ok) {
                assert_string_equal(meaning.data, samples[i].meaning);
            } else {
                assert_true(has_failed);
                assert_int_equal(error.code, ERROR_NO_MEMORY);
            }
            buffer_free(&meaning);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_allocation_is_reported_or_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
