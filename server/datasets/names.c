#include "server/datasets/names.h"

#include "server/datasets/dataset.h"
#include "server/media/format.h"

#include <uninorm.h>

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const char *const generic_words[] = {
    "images", "image", "imgs",   "img",   "jpegimages",  "pictures",   "photos", "frames",
    "data",   "jpg",   "labels", "label", "annotations", "annotation", "annots", "anns",
    "ann",    "xml",   "xmls",   "txt",   "txts",        "png",        NULL,
};

bool name_claims_picture(struct span name)
{
    struct span extension = span_after(name, name_stem(name).size);
    char text[16];
    snprintf(text, sizeof text, "%.*s", (int)extension.size, (const char *)extension.data);
    return format_path_claims_picture(text);
}

static bool is_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_gap(uint8_t byte)
{
    return byte == '_' || byte == '-' || byte == ' ' || byte == '.';
}

/* Takes the next run of digits, or of other characters. Empty at the end. */
static struct span take_word(struct span *rest)
{
    while (rest->size > 0 && is_gap(rest->data[0])) {
        *rest = span_after(*rest, 1);
    }
    size_t size = 0;
    while (size < rest->size && !is_gap(rest->data[size]) &&
           is_digit(rest->data[size]) == is_digit(rest->data[0])) {
        size++;
    }
    struct span word = span_of(rest->data, size);
    *rest = span_after(*rest, size);
    return word;
}

bool name_is_generic(struct span name)
{
    return name_among(name, generic_words) > 0;
}

static unsigned split_of_word(struct span word)
{
    return (name_among(word, NAMES("train", "training")) ? SPLIT_TRAIN : 0U) |
           (name_among(word, NAMES("val", "valid", "validation")) ? SPLIT_VAL : 0U) |
           (name_among(word, NAMES("test", "testing")) ? SPLIT_TEST : 0U);
}

unsigned name_mentions_split(struct span name)
{
    unsigned splits = 0;
    while (name.size > 0) {
        splits |= split_of_word(take_word(&name));
    }
    return splits & (splits - 1) ? 0 : splits;
}

static bool is_year(struct span word)
{
    return word.size == 4 && (span_starts_with(word, span_of_text("19")) ||
                              span_starts_with(word, span_of_text("20")));
}

bool name_is_filler(struct span name)
{
    return name_is_generic(name) ||
           name_among(name, NAMES("set", "dataset", "split", "obj", "final"));
}

unsigned name_as_split(struct span name)
{
    for (struct span rest = name; rest.size > 0;) {
        struct span word = take_word(&rest);
        if (word.size > 0 && !split_of_word(word) && !is_year(word) && !name_is_filler(word)) {
            return 0;
        }
    }
    return name_mentions_split(name);
}

static bool starts_with(struct span name, struct span start)
{
    return name.size >= start.size &&
           strncasecmp((const char *)name.data, (const char *)start.data, start.size) == 0;
}

bool name_holds_no_labels(struct span name)
{
    /* Kaggle's sample_submission.csv gives every test picture a dummy label. */
    bool is_sample = starts_with(name, span_of_text("sample")) && span_has(name, "ubmission");
    return is_sample || starts_with(name, span_of_text("captions")) ||
           name_among(take_word(&(struct span){name.data, name.size}),
                      NAMES("readme", "license", "licence", "credits", "sha", "md")) ||
           name_has_extension(name,
                              NAMES(".md", ".html", ".xmp", ".md5", ".sha256", ".py", ".ipynb"));
}

/* Finds "train" anywhere in a name, and gives what lies on either side of that word. */
static bool part_at_training(struct span name, struct span *before, struct span *after)
{
    static const char *const words[] = {"trainval", "training", "train"};
    for (size_t start = 0; start < name.size; start++) {
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            if (starts_with(span_after(name, start), span_of_text(words[i]))) {
                *before = span_of(name.data, start);
                *after = span_after(name, start + strlen(words[i]));
                return true;
            }
        }
    }
    return false;
}

bool name_mentions_training(struct span name)
{
    return part_at_training(name, &(struct span){0}, &(struct span){0});
}

bool name_is_plain_label(struct span name)
{
    size_t size = 0;
    uint8_t *composed = u8_normalize(UNINORM_NFC, name.data, name.size, NULL, &size);
    bool is_composed = composed && span_equals(span_of(composed, size), name);
    free(composed);
    return is_composed && !name_is_filler(name) && !name_as_split(name) &&
           !name_mentions_training(name);
}

unsigned name_held_out_from(struct span training, struct span name)
{
    struct span before;
    struct span after;
    if (!part_at_training(training, &before, &after)) {
        return name_as_split(name) & (SPLIT_VAL | SPLIT_TEST);
    }
    if (name.size <= before.size + after.size || !starts_with(name, before) ||
        !starts_with(span_after(name, name.size - after.size), after)) {
        return 0;
    }
    struct span word = span_of(name.data + before.size, name.size - before.size - after.size);
    while (word.size > 0 && is_digit(word.data[word.size - 1])) {
        word.size--;
    }
    return name_among(word, NAMES("dev", "eval", "evaluation"))
               ? SPLIT_VAL
               : split_of_word(word) & (SPLIT_VAL | SPLIT_TEST);
}

bool path_append_folders(struct span folders, struct buffer *key)
{
    while (folders.size > 0) {
        size_t start = key->size;
        for (struct span name = path_take_last(&folders); name.size > 0;) {
            struct span word = take_word(&name);
            if (word.size > 0 && !name_is_generic(word)) {
                buffer_append(key, " ", key->size > start);
                name_append_folded(key, word);
            }
        }
        buffer_append(key, "/", key->size > start);
    }
    return !key->failed;
}

bool path_append_key(struct span path, struct buffer *key)
{
    struct span name = path_take_last(&path);
    while (name_claims_picture(name)) { /* Windows hides the second one of "a.jpg.jpg" */
        name = name_stem(name);
    }
    name_append_folded(key, name);
    buffer_append(key, "/", 1);
    return path_append_folders(path, key);
}
