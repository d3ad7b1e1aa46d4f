/* POST /v1/models/{name}/import. */
#include "server/api/document.h"
#include "server/api/export_format.h"
#include "server/api/handlers.h"
#include "server/api/model_json.h"
#include "server/media/base64.h"

#include <ctype.h>
#include <inttypes.h>

#define LARGEST_NUMBER (INT64_C(1) << 53)

enum {
    LONGEST_LINE = MEBIBYTE /* room for 65,536 doubles in base64 */
};

struct importing {
    struct draft *draft;
    struct span rest;
    size_t line_number;
    struct document line; /* the current one */
    struct sha256_ctx hash;
    struct buffer data;
};

/* Takes the next line that is not blank, less trailing space. Gives an empty span at the end. */
static struct span take_line(struct importing *importing)
{
    struct span line = {0};
    while (line.size == 0 && importing->rest.size > 0) {
        struct span rest = importing->rest;
        const uint8_t *end = memchr(rest.data, '\n', rest.size);
        line = span_of(rest.data, end ? (size_t)(end - rest.data) : rest.size);
        importing->rest = span_after(rest, line.size + (end != NULL));
        while (line.size > 0 && isspace(line.data[line.size - 1])) {
            line.size--;
        }
        importing->line_number++;
    }
    return line;
}

static bool parse_next_line(struct importing *importing, struct error *error)
{
    struct span line = take_line(importing);
    document_free(&importing->line);
    if (line.size == 0) {
        return FAIL(error, ERROR_INVALID_EXPORT,
                    "the file ends before its checksum, so it was cut short");
    }
    if (line.size > LONGEST_LINE) {
        return FAIL(error, ERROR_INVALID_EXPORT,
                    "the line is too long; with curl, send the file as --data-binary @FILE");
    }
    if (!document_parse(&importing->line, line, error)) {
        return false;
    }
    if (!json_object_get(importing->line.root, "sha256")) {
        export_hash_line(&importing->hash, line);
    }
    return true;
}

static bool read_number(const json_t *object, const char *name, int64_t least, int64_t *number,
                        struct error *error)
{
    const json_t *value = json_object_get(object, name);
    *number = json_integer_value(value);
    return (json_is_integer(value) && *number >= least && *number <= LARGEST_NUMBER) ||
           FAIL(error, ERROR_INVALID_EXPORT,
                "\"%s\" must be a whole number from %" PRId64 " to 2^53", name, least);
}

static bool read_header(struct importing *importing, struct settings *settings, int64_t *next_id,
                        struct error *error)
{
    static const char *const members[] = {"format", "version", "settings", "next_id", NULL};
    bool is_json = parse_next_line(importing, error);
    if (!is_json && error->code == ERROR_NO_MEMORY) {
        return false;
    }
    json_t *header = importing->line.root;
    const char *format = json_string_value(json_object_get(header, "format"));
    if (!is_json || !format || strcmp(format, EXPORT_FORMAT) != 0) {
        return FAIL(
            error, ERROR_INVALID_EXPORT,
            "this is not a file from GET .../export; with curl, send it as --data-binary @FILE");
    }
    int64_t version = 0;
    if (!read_number(header, "version", 1, &version, error)) {
        return false;
    }
    if (version > EXPORT_VERSION) {
        return FAIL(error, ERROR_INVALID_EXPORT,
                    "the file has format version %" PRId64
                    ", from a newer Engram, and this one reads up to "
                    "version %d; upgrade engramd",
                    version, EXPORT_VERSION);
    }
    json_t *object = json_object_get(header, "settings");
    return document_check_members(header, members, ERROR_INVALID_EXPORT, error) &&
           read_number(header, "next_id", 0, next_id, error) &&
           (json_is_object(object) ||
            FAIL(error, ERROR_INVALID_EXPORT, "\"settings\" must be an object")) &&
           settings_from_json(object, settings, error);
}

static bool read_entry(struct importing *importing, struct error *error)
{
    static const char *const members[] = {"id", "label", "count", "data", NULL};
    json_t *object = importing->line.root;
    const char *base64 = json_string_value(json_object_get(object, "data"));
    struct entry_record record = {0};
    buffer_truncate(&importing->data, 0);
    bool ok = document_check_members(object, members, ERROR_INVALID_EXPORT, error) &&
              read_number(object, "id", 0, &record.id, error) &&
              read_number(object, "count", 1, &record.count, error) &&
              document_label(json_object_get(object, "label"), &record.label, error) &&
              (base64 || FAIL(error, ERROR_INVALID_EXPORT, "\"data\" must be a string")) &&
              base64_decode(span_of_text(base64), &importing->data, error);
    record.data = buffer_span(&importing->data);
    return ok && draft_restore(importing->draft, &record, error);
}

static bool check_ending(struct importing *importing, int64_t next_id, struct error *error)
{
    const char *expected = json_string_value(json_object_get(importing->line.root, "sha256"));
    if (!expected || strcmp(expected, export_checksum(&importing->hash).hex) != 0) {
        return FAIL(error, ERROR_INVALID_EXPORT,
                    "the checksum does not match, so the file was damaged or edited");
    }
    if (take_line(importing).size > 0) {
        return FAIL(error, ERROR_INVALID_EXPORT, "something follows the checksum");
    }
    struct model_record *record = &importing->draft->next->record;
    if (next_id < record->next_entry) {
        return FAIL(error, ERROR_INVALID_EXPORT, "the header's next_id is not above every id");
    }
    record->next_entry = next_id;
    return true;
}

static bool read_entries(struct importing *importing, int64_t next_id, struct error *error)
{
    size_t total = importing->rest.size;
    while (parse_next_line(importing, error)) {
        if (json_object_get(importing->line.root, "sha256")) {
            return check_ending(importing, next_id, error);
        }
        if (!read_entry(importing, error)) {
            return false;
        }
        if (!engram_work_proceed(importing->draft->work, "reading", total - importing->rest.size,
                                 total)) {
            return error_check(error, ENGRAM_CANCELLED);
        }
    }
    return false;
}

/* Whatever is wrong with the file's content is the one kind of error. Returns false. */
static bool blame_line(const struct importing *importing, struct error *error)
{
    if (error_http_status(error->code) < 500 && error->code != ERROR_MODEL_FULL &&
        error->code != ERROR_CANCELLED) {
        if (importing->line_number > 0) {
            error_prefix(error, "line %zu of the export", importing->line_number);
        }
        error->code = ERROR_INVALID_EXPORT;
    }
    return false;
}

static bool import(struct exchange *exchange, struct error *error)
{
    struct draft *draft = exchange->draft;
    struct importing importing = {.draft = draft,
                                  .rest = document_trim(http_body(exchange->request))};
    sha256_init(&importing.hash);
    struct settings settings;
    int64_t next_id = 0;
    bool ok =
        (read_header(&importing, &settings, &next_id, error) || blame_line(&importing, error)) &&
        draft_create(draft, &settings, error) &&
        (read_entries(&importing, next_id, error) || blame_line(&importing, error));
    document_free(&importing.line);
    buffer_free(&importing.data);
    return ok && draft_prepare(draft, error) &&
           model_reply_created(exchange->response, draft->next, error);
}

CHANGE_HANDLER(api_import, import)
