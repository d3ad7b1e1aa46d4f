/* Puts a table's columns in the order of the headings that a model has learned. */
#include "server/api/inputs/table.h"

#include "server/base/string_set.h"
#include "server/base/text.h"
#include "server/models/headings.h"

#include <ctype.h>
#include <stdlib.h>

/* Spelling out the bytes keeps apart the headings of a table whose code page is not named. */
static void append_heading(struct buffer *text, const char *heading)
{
    bool is_printable = text_is_printable(span_of_text(heading));
    for (const uint8_t *next = (const uint8_t *)heading; *next; next++) {
        if (is_printable || isprint(*next)) {
            buffer_append(text, next, 1);
        } else {
            buffer_printf(text, "\\x%02x", *next);
        }
    }
    buffer_append(text, "\n", 1);
}

bool table_list_headings(const struct table_head *head, const size_t *features, size_t count,
                         struct buffer *text, struct error *error)
{
    for (size_t i = 0; head->header && i < count; i++) {
        append_heading(text, table_head_heading(head, features[i]));
    }
    if (text->size == count) { /* all are empty */
        buffer_truncate(text, 0);
    }
    return !text->failed || error_no_memory(error);
}

/* Programs respell headings: R makes Sepal.Length of "sepal length". */
static struct span loosen(struct span heading, struct buffer *loose)
{
    buffer_truncate(loose, 0);
    for (size_t i = 0; i < heading.size; i++) {
        if (!isascii(heading.data[i]) || isalnum(heading.data[i])) {
            buffer_append(loose, &(uint8_t){(uint8_t)tolower(heading.data[i])}, 1);
        }
    }
    return loose->size > 0 ? buffer_span(loose) : heading;
}

/* Gives each heading a number, from 1, that it shares with those that are the same. */
static bool number_headings(struct string_set *set, const char *text, bool is_loose,
                            uint32_t *numbers, struct error *error)
{
    struct buffer loose = {0};
    bool ok = true;
    while (ok && text[0]) {
        struct span heading = headings_take(&text);
        ok = string_set_add(set, is_loose ? loosen(heading, &loose) : heading, numbers++, error) &&
             (!loose.failed || error_no_memory(error));
    }
    buffer_free(&loose);
    return ok;
}

/* Columns count among those of numbers, from 0. */
struct match {
    size_t count;
    size_t *sources; /* for each of the model's, the table's; or NO_COLUMN */
    bool *is_taken;  /* for each of the table's */
    size_t moved;    /* one of the model's that the table has elsewhere; or NO_COLUMN */
    size_t missing;  /* one that it lacks, or that shares its heading and has moved; or NO_COLUMN */
};

/* The table's columns that have one heading, and are not yet taken. */
struct namesakes {
    size_t count;
    bool has_stray; /* one that does not stand where the model has that heading */
    size_t stray;
};

/* Pairs those that are still single. `by_number` is zeroed. */
static void pair_columns(struct match *match, const uint32_t *known, const uint32_t *given,
                         struct namesakes *by_number)
{
    for (size_t i = 0; i < match->count; i++) {
        struct namesakes *namesakes = &by_number[given[i]];
        namesakes->count += !match->is_taken[i];
        if (!match->is_taken[i] && (given[i] != known[i] || match->sources[i] != NO_COLUMN)) {
            namesakes->has_stray = true;
            namesakes->stray = i;
        }
    }
    for (size_t i = match->count; i-- > 0;) {
        struct namesakes *namesakes = &by_number[known[i]];
        bool is_in_place = given[i] == known[i] && !match->is_taken[i];
        if (match->sources[i] != NO_COLUMN || !(is_in_place || namesakes->has_stray)) {
            continue;
        }
        match->sources[i] = is_in_place ? i : namesakes->stray;
        match->is_taken[match->sources[i]] = true;
        if (!is_in_place) {
            namesakes->has_stray = false;
            match->moved = i;
            match->missing = namesakes->count > 1 ? i : match->missing;
        }
    }
}

static bool pair_headings(struct match *match, const char *known, const char *given, bool is_loose,
                          struct error *error)
{
    struct string_set set = {0};
    uint32_t *numbers = calloc(2 * match->count, sizeof *numbers);
    struct namesakes *by_number = calloc(2 * match->count + 1, sizeof *by_number);
    bool ok = ((numbers && by_number) || error_no_memory(error)) &&
              number_headings(&set, known, is_loose, numbers, error) &&
              number_headings(&set, given, is_loose, numbers + match->count, error);
    if (ok) {
        pair_columns(match, numbers, numbers + match->count, by_number);
    }
    free(by_number);
    free(numbers);
    string_set_free(&set);
    return ok;
}

/* Exact spellings pair first, as T and t may be different columns. */
static bool match_headings(struct match *match, const char *known, const char *given,
                           struct error *error)
{
    for (size_t i = 0; i < match->count; i++) {
        match->sources[i] = NO_COLUMN;
    }
    bool ok = pair_headings(match, known, given, false, error) &&
              pair_headings(match, known, given, true, error);
    for (size_t i = match->count; i-- > 0;) {
        match->missing = match->sources[i] == NO_COLUMN ? i : match->missing;
    }
    return ok;
}

/* Such as 0, 1, 2 or V2, V3, V4, which programs make up, and which shift with the label. */
static bool only_count_columns(const char *text)
{
    const char *first = text;
    size_t prefix = strcspn(first, "0123456789\n");
    unsigned long previous = 0;
    for (bool is_first = true; text[0]; is_first = false) {
        if (strncmp(text, first, prefix) != 0) {
            return false;
        }
        const char *digits = text + prefix;
        char *end = NULL;
        unsigned long number = isdigit((uint8_t)*digits) ? strtoul(digits, &end, 10) : 0;
        if (!end || *end != '\n' || (!is_first && number != previous + 1)) {
            return false;
        }
        previous = number;
        text = end + 1;
    }
    return true;
}

static struct span heading_at(const char *text, size_t index)
{
    struct span heading = headings_take(&text);
    while (index-- > 0) {
        heading = headings_take(&text);
    }
    return span_of(heading.data, heading.size < 100 ? heading.size : 100);
}

static bool refuse_order(const struct match *match, const char *known, const size_t *features,
                         struct error *error)
{
    struct span moved = heading_at(known, match->moved);
    struct span missing = heading_at(known, match->missing);
    return FAIL(error, ERROR_INVALID_TABLE,
                "\"%.*s\" has moved to column %zu since the model was taught, and no one column "
                "stands for \"%.*s\"; use the model's headings, or its order",
                (int)moved.size, (const char *)moved.data,
                features[match->sources[match->moved]] + 1, (int)missing.size,
                (const char *)missing.data);
}

static bool is_beyond_ascii(struct span heading)
{
    bool is_beyond = memmem(heading.data, heading.size, "\\x", 2) != NULL;
    for (size_t i = 0; i < heading.size; i++) {
        is_beyond |= !isascii(heading.data[i]);
    }
    return is_beyond;
}

/* Whether two of each side's unpaired headings may be the other's, in another encoding or case. */
static bool may_be_respelled(const struct match *match, const char *known, const char *given)
{
    size_t counts[2] = {0};
    for (size_t i = 0; i < match->count; i++) {
        counts[0] += is_beyond_ascii(headings_take(&known)) && match->sources[i] == NO_COLUMN;
        counts[1] += is_beyond_ascii(headings_take(&given)) && !match->is_taken[i];
    }
    return counts[0] > 1 && counts[1] > 1;
}

bool table_order_columns(size_t *features, size_t count, const char *known, const char *given,
                         struct error *error)
{
    if (strcmp(known, given) == 0) {
        return true;
    }
    struct match match = {count, calloc(count, sizeof *match.sources), calloc(count, sizeof(bool)),
                          NO_COLUMN, NO_COLUMN};
    bool ok = ((match.sources && match.is_taken) || error_no_memory(error)) &&
              match_headings(&match, known, given, error);
    if (ok && match.missing == NO_COLUMN) {
        for (size_t i = 0; i < count; i++) {
            match.sources[i] = features[match.sources[i]];
        }
        memcpy(features, match.sources, count * sizeof *features);
    } else if (ok && match.moved != NO_COLUMN && !only_count_columns(given)) {
        ok = refuse_order(&match, known, features, error);
    } else if (ok && may_be_respelled(&match, known, given)) {
        ok = FAIL(error, ERROR_INVALID_TABLE,
                  "the headings that are not ASCII differ from those that the model was taught, so "
                  "their order is unknown; name the encoding with ?charset=, spell them as before, "
                  "or leave the header out");
    }
    free(match.is_taken);
    free(match.sources);
    return ok;
}
