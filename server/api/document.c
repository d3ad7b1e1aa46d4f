#include "server/api/document.h"

#include "server/base/buffer.h"
#include "server/models/labels.h"

#include <setjmp.h>
#include <stdalign.h>
#include <stdlib.h>

enum {
    BLOCK_BYTES = 16 * 1024,
    MOST_ALLOCATIONS = 250000, /* about one for a number, and a few for anything else */
};

struct document_block {
    struct document_block *next;
    size_t size;
    size_t used;
    alignas(max_align_t) unsigned char bytes[];
};

struct parse {
    struct document *document;
    size_t allocations;
    jmp_buf escape;
};

/* jansson's allocator is global, so this tells it which calls belong to a parse. */
static _Thread_local struct parse *current_parse;

static void *allocate(size_t size)
{
    struct parse *parse = current_parse;
    if (!parse) {
        return malloc(size);
    }
    if (++parse->allocations > MOST_ALLOCATIONS) {
        longjmp(parse->escape, 1);
    }
    size += -size % alignof(max_align_t);
    struct document_block *block = parse->document->blocks;
    if (!block || block->size - block->used < size) {
        size_t room = size > BLOCK_BYTES ? size : BLOCK_BYTES;
        block = malloc(sizeof *block + room);
        if (!block) {
            longjmp(parse->escape, 1);
        }
        *block = (struct document_block){.next = parse->document->blocks, .size = room};
        parse->document->blocks = block;
    }
    block->used += size;
    return block->bytes + block->used - size;
}

static void deallocate(void *memory)
{
    if (!current_parse) {
        free(memory);
    }
}

__attribute__((constructor)) static void install_allocator(void)
{
    json_set_alloc_funcs(allocate, deallocate);
}

/* Returns false if the parse was abandoned. */
static bool run_parse(struct parse *parse, struct span text, json_error_t *fault)
{
    current_parse = parse;
    if (setjmp(parse->escape) != 0) {
        current_parse = NULL;
        return false;
    }
    parse->document->root = json_loadb((const char *)text.data, text.size,
                                       JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, fault);
    current_parse = NULL;
    return true;
}

/* jansson's own words, unless they speak only to programmers. */
static const char *cause_of(const json_error_t *fault)
{
    switch (json_error_code(fault)) {
    case json_error_invalid_utf8:
        return "the text is not UTF-8; save it as UTF-8";
    case json_error_null_character:
    case json_error_null_byte_in_key:
        return "no string may hold the control character \\u0000";
    default:
        return fault->text;
    }
}

static bool report_fault(struct span whole, size_t offset, const char *cause, struct error *error)
{
    size_t line = 1;
    size_t column = 0;
    for (size_t i = 0; i < offset && i < whole.size; i++) {
        line += whole.data[i] == '\n';
        column = whole.data[i] == '\n' ? 0 : column + 1;
    }
    return FAIL(error, ERROR_INVALID_JSON, "the JSON is malformed at line %zu, column %zu: %s",
                line, column, cause);
}

bool document_parse_part(struct document *document, struct span whole, struct span text,
                         struct error *error)
{
    *document = (struct document){0};
    struct parse parse = {.document = document};
    json_error_t fault;
    if (!run_parse(&parse, text, &fault)) {
        return parse.allocations <= MOST_ALLOCATIONS
                   ? error_no_memory(error)
                   : FAIL(error, ERROR_BODY_TOO_LARGE,
                          "one JSON value has too many elements; the limit is about %d",
                          MOST_ALLOCATIONS);
    }
    if (!document->root) {
        return report_fault(whole, (size_t)(text.data - whole.data) + (size_t)fault.position,
                            cause_of(&fault), error);
    }
    return json_is_object(document->root) ||
           FAIL(error, ERROR_INVALID_INPUT, "a JSON object, in { }, was expected");
}

struct span document_trim(struct span text)
{
    struct span mark = span_of_text("\xef\xbb\xbf");
    return span_starts_with(text, mark) ? span_after(text, mark.size) : text;
}

bool document_parse(struct document *document, struct span body, struct error *error)
{
    struct span text = body.size > 0 ? document_trim(body) : span_of_text("{}");
    if (text.size >= 2 && (text.data[0] >= 0xfe || text.data[0] == 0 || text.data[1] == 0)) {
        *document = (struct document){0};
        return FAIL(error, ERROR_INVALID_JSON,
                    "the body is not UTF-8 text; if it is JSON in UTF-16, save it as UTF-8");
    }
    return document_parse_part(document, text, text, error);
}

bool document_check_members(json_t *object, const char *const *known, enum error_code code,
                            struct error *error)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *name = json_object_iter_key(at);
        size_t i = 0;
        while (known[i] && strcmp(known[i], name) != 0) {
            i++;
        }
        if (!known[i]) {
            struct buffer list = {0};
            for (i = 0; known[i]; i++) {
                buffer_printf(&list, "%s\"%s\"", i ? ", " : "", known[i]);
            }
            error_set(error, code, "unknown member \"%.100s\"; the members here are %s", name,
                      list.data ? (const char *)list.data : "");
            buffer_free(&list);
            return false;
        }
    }
    return true;
}

json_t *document_member(const json_t *object, const char *name)
{
    json_t *value = json_object_get(object, name);
    return json_is_null(value) ? NULL : value;
}

bool document_label(const json_t *value, const char **label, struct error *error)
{
    *label = json_string_value(value);
    if (*label) {
        return label_check(span_of_text(*label), error);
    }
    return json_is_null(value) || FAIL(error, ERROR_INVALID_LABEL,
                                       "\"label\" must be a string, such as \"stop\" or \"7\"");
}

void document_free(struct document *document)
{
    while (document->blocks) {
        struct document_block *next = document->blocks->next;
        free(document->blocks);
        document->blocks = next;
    }
    document->root = NULL;
}
