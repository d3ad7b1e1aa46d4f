/* GET /v1/models/{name}/export. It reads one snapshot of the database, and so takes no turn. */
#include "server/api/export_format.h"
#include "server/api/handlers.h"
#include "server/api/settings_json.h"
#include "server/models/load.h"

#include <stdio.h>

struct exporting {
    struct api_call *call;
    struct snapshot *snapshot;
    struct sha256_ctx hash;
    struct json_writer line;
    enum table_name table;             /* that is being written */
    const struct model_record *record; /* NULL until it is found */
};

static struct fields *begin_line(struct exporting *exporting)
{
    buffer_truncate(&exporting->line.text, 0);
    exporting->line.needs_comma = false;
    fields_open_object(&exporting->line.fields, NULL);
    return &exporting->line.fields;
}

static bool end_line(struct exporting *exporting, struct error *error)
{
    struct buffer *text = &exporting->line.text;
    json_writer_finish(&exporting->line);
    export_hash_line(&exporting->hash, buffer_span(text));
    buffer_append(text, "\n", 1);
    return (!json_writer_has_failed(&exporting->line) || error_no_memory(error)) &&
           spool_append(&exporting->call->response->body, text->data, text->size, error) &&
           (engram_work_proceed(http_work(exporting->call->request), "exporting", 0, 1) ||
            error_check(error, ENGRAM_CANCELLED));
}

static bool write_entry(void *context, const struct entry_record *entry, struct error *error)
{
    struct fields *line = begin_line(context);
    fields_integer(line, "id", entry->id);
    fields_text(line, "label", entry->label);
    fields_integer(line, "count", entry->count);
    if (entry->batch > 0) {
        fields_integer(line, "batch", entry->batch);
    }
    if (entry->origin.source.type != VALUE_NONE) {
        fields_value(line, "source", entry->origin.source);
    }
    if (entry->origin.has_box) {
        fields_box(line, "box", entry->origin.box);
    }
    if (entry->is_object) {
        fields_flag(line, "is_object", true);
    }
    fields_value(line, "data", value_bytes(entry->data));
    return end_line(context, error);
}

static bool write_record(void *context, const void *record, struct error *error)
{
    struct exporting *exporting = context;
    const struct table *table = &tables[exporting->table];
    struct fields *line = begin_line(exporting);
    fields_text(line, "table", table->name);
    for (const struct column *column = table->columns; column->name; column++) {
        fields_value(line, column->name, column_get(column, record));
    }
    return end_line(exporting, error);
}

static bool write_picture(void *context, const struct picture_record *picture, struct error *error)
{
    struct fields *line = begin_line(context);
    fields_text(line, "table", EXPORT_PICTURES);
    fields_integer(line, "id", picture->id);
    fields_value(line, "source", picture->source);
    fields_value(line, "data", value_bytes(picture->data));
    return end_line(context, error);
}

static bool write_header(struct exporting *exporting, const struct model_record *record,
                         struct error *error)
{
    struct settings settings;
    if (!load_settings(exporting->snapshot, record, &settings, error)) {
        return false;
    }
    struct fields *line = begin_line(exporting);
    fields_text(line, "format", EXPORT_FORMAT);
    fields_integer(line, "version", EXPORT_VERSION);
    fields_open_object(line, "settings");
    settings_write(&settings, line);
    fields_close(line);
    fields_integer(line, "next_id", record->next_entry);
    return end_line(exporting, error);
}

static bool write_model(void *context, struct error *error)
{
    struct exporting *exporting = context;
    struct snapshot *snapshot = exporting->snapshot;
    const struct model_record *record = exporting->record;
    bool ok =
        write_header(exporting, record, error) &&
        snapshot_entries(snapshot, record->id, 0, INT64_MAX, true, write_entry, exporting, error);
    for (exporting->table = 0; ok && exporting->table < TABLE_COUNT; exporting->table++) {
        ok = snapshot_records(snapshot, record->id, exporting->table, write_record, exporting,
                              error);
    }
    if (!ok || !snapshot_pictures(snapshot, record->id, 0, INT64_MAX, true, write_picture,
                                  exporting, error)) {
        return false;
    }
    fields_text(begin_line(exporting), "sha256", export_checksum(&exporting->hash).hex);
    return end_line(exporting, error);
}

static bool reply_with_model(void *context, const struct model_record *record, struct error *error)
{
    struct exporting *exporting = context;
    struct api_call *call = exporting->call;
    exporting->record = record;
    if (!model_check_name(record->name, error)) {
        return false;
    }
    char disposition[2 * LIMIT_NAME_BYTES];
    snprintf(disposition, sizeof disposition, "attachment; filename=\"%s.engram\"", record->name);
    http_add_header(call->response, "Content-Disposition", disposition);
    call->response->content_type = "application/x-ndjson";
    return write_model(exporting, error);
}

static bool export(struct api_call *call, struct error *error)
{
    const char *name = http_path_value(call->request, "name");
    struct exporting exporting = {
        .call = call,
        .snapshot = snapshot_open(registry_options(call->registry)->database, error),
        .line = json_writer_start(),
    };
    sha256_init(&exporting.hash);
    bool ok = exporting.snapshot &&
              snapshot_model_named(exporting.snapshot, name, reply_with_model, &exporting, error) &&
              (exporting.record || registry_refuse_unknown(name, error));
    snapshot_close(exporting.snapshot);
    buffer_free(&exporting.line.text);
    return ok;
}

API_HANDLER(api_export, call_plain, export)
