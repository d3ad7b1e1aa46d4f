/* GET /v1/models/{name}/export. It reads one snapshot of the database, and so takes no turn. */
#include "server/api/export_format.h"
#include "server/api/handlers.h"
#include "server/api/settings_json.h"
#include "server/models/load.h"
#include "server/store/dump.h"

#include <stdio.h>

struct exporting {
    struct api_call *call;
    struct sql *snapshot;
    struct model_record model;
    struct sha256_ctx hash;
    struct json_writer line;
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

/* Moves on among the model's teachings to the earliest of an entry. */
static void write_origin(struct cursor *teachings, int64_t entry, struct fields *line)
{
    struct teaching_record first = {.entry = -1};
    while (first.entry != entry) {
        if (!next_teaching(teachings, &first)) {
            return;
        }
    }
    fields_integer(line, "batch", first.batch);
    if (first.origin.source.type != VALUE_NONE) {
        fields_value(line, "source", first.origin.source);
    }
    if (first.origin.has_box) {
        fields_box(line, "box", first.origin.box);
    }
}

static bool write_entry(struct exporting *exporting, const struct entry_status *entry,
                        struct cursor *teachings, struct span data, struct error *error)
{
    struct fields *line = begin_line(exporting);
    if (!entry->is_in_force) {
        fields_text(line, "table", EXPORT_ENTRIES);
    }
    fields_integer(line, "id", entry->id);
    if (entry->is_in_force) {
        fields_text(line, "label", entry->label);
        fields_integer(line, "count", entry->count);
        if (entry->batch > 0) {
            write_origin(teachings, entry->id, line);
        }
        if (entry->has_history) {
            fields_flag(line, "has_teachings", true);
        }
    }
    fields_value(line, "data", value_bytes(data));
    return end_line(exporting, error);
}

/* The queries give the same entries, in the same order. */
static bool write_entries(struct exporting *exporting, struct error *error)
{
    int64_t model = exporting->model.id;
    struct cursor statuses = snapshot_entry_statuses(exporting->snapshot, model, SCOPE_ALL, error);
    struct cursor entries = snapshot_entries(exporting->snapshot, model, 0, error);
    struct cursor teachings = snapshot_teachings(exporting->snapshot, model, 0, INT64_MAX, error);
    struct entry_status status;
    struct entry_record entry;
    bool ok = true;
    while (ok && next_entry_status(&statuses, &status) && next_entry(&entries, &entry)) {
        ok = write_entry(exporting, &status, &teachings, entry.data, error);
    }
    ok = cursor_close(&statuses) && ok;
    ok = cursor_close(&teachings) && ok;
    return cursor_close(&entries) && ok;
}

static bool write_table(struct exporting *exporting, const struct dump_table *table,
                        struct error *error)
{
    struct cursor rows = dump_rows(exporting->snapshot, exporting->model.id, table, error);
    bool ok = true;
    while (ok && cursor_next(&rows)) {
        struct fields *line = begin_line(exporting);
        fields_text(line, "table", table->name);
        for (size_t i = 0; table->columns[i]; i++) {
            if (rows.column[i].type != VALUE_NONE) {
                fields_value(line, table->columns[i], rows.column[i]);
            }
        }
        ok = end_line(exporting, error);
    }
    return cursor_close(&rows) && ok;
}

static bool write_pictures(struct exporting *exporting, struct error *error)
{
    struct cursor rows =
        snapshot_pictures(exporting->snapshot, exporting->model.id, 0, INT64_MAX, error);
    bool ok = true;
    for (struct picture_record picture; ok && next_picture(&rows, &picture);) {
        struct fields *line = begin_line(exporting);
        fields_text(line, "table", EXPORT_PICTURES);
        fields_integer(line, "frame", picture.frame);
        fields_integer(line, "version", picture.version);
        fields_value(line, "data", value_bytes(picture.data));
        ok = end_line(exporting, error);
    }
    return cursor_close(&rows) && ok;
}

static bool write_headings_line(struct exporting *exporting, struct error *error)
{
    struct cursor row = snapshot_headings(exporting->snapshot, exporting->model.id, error);
    int64_t first_entry;
    const char *text;
    bool ok = true;
    if (next_headings(&row, &first_entry, &text)) {
        struct fields *line = begin_line(exporting);
        fields_text(line, "table", EXPORT_HEADINGS);
        fields_integer(line, "first_entry", first_entry);
        fields_text(line, "text", text);
        ok = end_line(exporting, error);
    }
    return cursor_close(&row) && ok;
}

static bool write_header(struct exporting *exporting, struct error *error)
{
    struct settings settings;
    if (!load_settings(exporting->snapshot, &exporting->model, &settings, &(uint64_t){0}, error)) {
        return false;
    }
    struct fields *line = begin_line(exporting);
    fields_text(line, "format", EXPORT_FORMAT);
    fields_integer(line, "version", EXPORT_VERSION);
    fields_open_object(line, "settings");
    settings_write(&settings, line);
    fields_close(line);
    fields_integer(line, "next_id", exporting->model.next_entry);
    return end_line(exporting, error);
}

static bool write_model(struct exporting *exporting, struct error *error)
{
    struct http_response *response = exporting->call->response;
    char disposition[2 * LIMIT_NAME_BYTES];
    snprintf(disposition, sizeof disposition, "attachment; filename=\"%s.engram\"",
             exporting->model.name);
    http_add_header(response, "Content-Disposition", disposition);
    response->content_type = "application/x-ndjson";
    bool ok = write_header(exporting, error) && write_entries(exporting, error);
    for (const struct dump_table *table = dump_tables; ok && table->select; table++) {
        ok = write_table(exporting, table, error);
    }
    if (!ok || !write_pictures(exporting, error) || !write_headings_line(exporting, error)) {
        return false;
    }
    fields_text(begin_line(exporting), "sha256", export_checksum(&exporting->hash).hex);
    return end_line(exporting, error);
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
              snapshot_model_named(exporting.snapshot, name, &exporting.model, error) &&
              (exporting.model.id || registry_refuse_unknown(name, error)) &&
              model_check_name(name, error) && write_model(&exporting, error);
    snapshot_close(exporting.snapshot);
    buffer_free(&exporting.line.text);
    return ok;
}

API_HANDLER(api_export, call_plain, export)
