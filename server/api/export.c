/* GET /v1/models/{name}/export. It reads one snapshot of the database, and so needs no claim. */
#include "server/api/export_format.h"
#include "server/api/handlers.h"
#include "server/api/model_json.h"
#include "server/api/reply.h"
#include "server/media/base64.h"
#include "server/models/load.h"

#include <stdio.h>

struct exporting {
    struct snapshot *snapshot;
    struct http_response *response;
    struct sha256_ctx hash;
    struct buffer line;
    struct buffer base64;
    bool was_found;
};

static bool write_line(struct exporting *exporting, json_t *value, struct error *error)
{
    struct buffer *line = &exporting->line;
    buffer_truncate(line, 0);
    if (!reply_dump(line, value, true, error)) {
        return false;
    }
    export_hash_line(&exporting->hash, buffer_span(line));
    return (buffer_append(line, "\n", 1) || error_no_memory(error)) &&
           spool_append(&exporting->response->body, line->data, line->size, error);
}

static bool write_entry(void *context, const struct entry_record *entry, struct error *error)
{
    struct exporting *exporting = context;
    struct buffer *base64 = &exporting->base64;
    buffer_truncate(base64, 0);
    if (!base64_encode(entry->data, base64, error)) {
        return false;
    }
    json_t *object = reply_with(json_object(), "id", json_integer(entry->id));
    object = reply_with(object, "label", reply_text_or_null(entry->label));
    object = reply_with(object, "count", json_integer(entry->count));
    object =
        reply_with(object, "data", json_stringn_nocheck((const char *)base64->data, base64->size));
    return write_line(exporting, object, error);
}

static json_t *header_json(const struct model_record *record, const struct settings *settings)
{
    json_t *object = reply_with(json_object(), "format", json_string(EXPORT_FORMAT));
    object = reply_with(object, "version", json_integer(EXPORT_VERSION));
    object = reply_with(object, "settings", settings_to_json(settings));
    return reply_with(object, "next_id", json_integer(record->next_entry));
}

static bool write_model(void *context, const struct model_record *record, struct error *error)
{
    struct exporting *exporting = context;
    exporting->was_found = true;
    exporting->response->content_type = "application/x-ndjson";
    char disposition[2 * LIMIT_NAME_BYTES];
    snprintf(disposition, sizeof disposition, "attachment; filename=\"%s.engram\"", record->name);
    http_add_header(exporting->response, "Content-Disposition", disposition);

    struct settings settings;
    return model_check_name(record->name, error) &&
           load_settings(exporting->snapshot, record, &settings, error) &&
           write_line(exporting, header_json(record, &settings), error) &&
           snapshot_entries(exporting->snapshot, record->id, 0, INT64_MAX, write_entry, exporting,
                            error) &&
           write_line(exporting,
                      reply_with(json_object(), "sha256",
                                 json_string(export_checksum(&exporting->hash).hex)),
                      error);
}

bool api_export(void *api, const struct http_request *request, struct http_response *response,
                struct error *error)
{
    const char *name = http_path_value(request, "name");
    struct exporting exporting = {
        .snapshot = snapshot_open(registry_options(((struct api *)api)->registry)->database, error),
        .response = response,
    };
    sha256_init(&exporting.hash);
    bool ok = exporting.snapshot &&
              snapshot_model_named(exporting.snapshot, name, write_model, &exporting, error) &&
              (exporting.was_found || registry_refuse_unknown(name, error));
    snapshot_close(exporting.snapshot);
    buffer_free(&exporting.line);
    buffer_free(&exporting.base64);
    return ok;
}
