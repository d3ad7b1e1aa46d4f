#include "server/api/v2/outline.h"

#include "server/api/scan.h"

enum {
    MOST_LISTS = 16 /* more than a valid request has; any others stay in the tree */
};

static size_t list_count(const struct outline *outline)
{
    return outline->lists.size / sizeof(struct span);
}

static bool holds(struct span text, size_t at, char byte)
{
    return at < text.size && text.data[at] == (uint8_t)byte;
}

/* The place of the bracket that opens the next "data" list of anything but strings, or the size. */
static size_t find_numbers(struct span text, size_t at)
{
    for (; at < text.size; at++) {
        if (!holds(text, at, '"')) {
            continue;
        }
        bool is_data = span_starts_with(span_after(text, at), span_of_text("\"data\""));
        at = scan_string_end(text, at);
        size_t colon = scan_skip_space(text, at + 1);
        size_t open = scan_skip_space(text, colon + 1);
        if (is_data && holds(text, colon, ':') && holds(text, open, '[') &&
            !holds(text, scan_skip_space(text, open + 1), '"')) {
            return open;
        }
    }
    return text.size;
}

/* Copies `text` to `rest`, with the nth list of numbers replaced by [n]. */
static bool leave_out_numbers(struct outline *outline, struct span text, struct buffer *rest)
{
    while (list_count(outline) < MOST_LISTS) {
        size_t open = find_numbers(text, 0);
        size_t close = scan_find_outside(text, open + 1, "]]");
        if (close == text.size) {
            break;
        }
        struct span list = span_of(text.data + open, close + 1 - open);
        buffer_append(rest, text.data, open);
        buffer_printf(rest, "[%zu]", list_count(outline));
        if (!buffer_append(&outline->lists, &list, sizeof list)) {
            return false;
        }
        text = span_after(text, close + 1);
    }
    return buffer_append(rest, text.data, text.size);
}

bool outline_parse(struct outline *outline, struct span text, struct error *error)
{
    *outline = (struct outline){0};
    struct buffer rest = {0};
    bool ok = (leave_out_numbers(outline, text, &rest) || error_no_memory(error)) &&
              document_parse(&outline->document, buffer_span(&rest), error);
    if (!ok && error->code == ERROR_INVALID_JSON && list_count(outline) > 0) {
        error_prefix(error, "not counting the numbers in \"data\"");
    }
    buffer_free(&rest);
    return ok;
}

struct span outline_numbers(const struct outline *outline, const json_t *data)
{
    const struct span *lists = (const void *)outline->lists.data;
    const json_t *reference = json_array_get(data, 0);
    size_t index = (size_t)json_integer_value(reference);
    return json_is_integer(reference) && index < list_count(outline) ? lists[index]
                                                                     : (struct span){0};
}

void outline_free(struct outline *outline)
{
    document_free(&outline->document);
    buffer_free(&outline->lists);
}
