/* POST /v1/models/{name}/import. */
#include "server/api/document.h"
#include "server/api/export_format.h"
#include "server/api/handlers.h"
#include "server/api/import_rows.h"
#include "server/api/model_fields.h"
#include "server/api/settings_json.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    LONGEST_HEADER = MEBIBYTE,
    LONGEST_LINE = 256 * MEBIBYTE, /* enough for the largest frame, in base64 */
};

struct importing {
    struct draft *draft;
    struct span rest;
    size_t line_number;
    struct document line; /* the current one */
    struct sha256_ctx hash;
    int64_t version;
    struct import_rows rows;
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
    if (line.size > (importing->draft->next ? LONGEST_LINE : LONGEST_HEADER)) {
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
    if (!import_number(header, "version", 1, &version, error)) {
        return false;
    }
    if (version > EXPORT_VERSION) {
        return FAIL(error, ERROR_INVALID_EXPORT,
                    "the file has format version %" PRId64
                    ", from a newer Engram, and this one reads up to "
                    "version %d; upgrade engramd",
                    version, EXPORT_VERSION);
    }
    importing->version = version;
    json_t *object = json_object_get(header, "settings");
    bool ok = document_check_members(header, members, ERROR_INVALID_EXPORT, error) &&
              import_number(header, "next_id", 0, next_id, error) &&
              (json_is_object(object) ||
               FAIL(error, ERROR_INVALID_EXPORT, "\"settings\" must be an object")) &&
              settings_from_json(object, settings, error);
    if (ok && version == 1 && settings->kind->upgrade) {
        settings->kind->upgrade(settings);
    }
    return ok && settings_complete(settings, error);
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
    int64_t *next_entry = &importing->draft->next->record.next_entry;
    bool is_above = next_id >= *next_entry;
    *next_entry = next_id;
    return is_above ||
           FAIL(error, ERROR_INVALID_EXPORT, "the header's next_id is not above every id");
}

static bool read_rows(struct importing *importing, int64_t next_id, struct error *error)
{
    size_t total = importing->rest.size;
    while (parse_next_line(importing, error)) {
        if (json_object_get(importing->line.root, "sha256")) {
            return check_ending(importing, next_id, error) &&
                   import_rows_end(&importing->rows, error);
        }
        if (!import_row(&importing->rows, importing->line.root, error)) {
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

/* The database refuses rows that disagree, and the core a prototype that it could never learn. */
static bool blame_whole(struct error *error)
{
    if (error->code == ERROR_INTERNAL) {
        error_prefix(error, "the export is not that of a possible model");
        error->code = ERROR_INVALID_EXPORT;
    }
    return false;
}

static bool import(struct api_call *call, struct error *error)
{
    struct draft *draft = call->draft;
    struct importing importing = {.draft = draft, .rest = document_trim(http_body(call->request))};
    sha256_init(&importing.hash);
    struct settings settings;
    int64_t next_id = 0;
    bool ok =
        (read_header(&importing, &settings, &next_id, error) || blame_line(&importing, error)) &&
        draft_create(draft, &settings, error) &&
        import_rows_begin(&importing.rows, draft, importing.version, error) &&
        (read_rows(&importing, next_id, error) || blame_line(&importing, error));
    document_free(&importing.line);
    import_rows_free(&importing.rows);
    ok = ok && (draft_prepare(draft, error) || blame_whole(error));
    if (ok) {
        model_reply_created(call);
    }
    return ok;
}

API_HANDLER(api_import, call_change, import)
