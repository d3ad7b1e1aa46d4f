#include "server/store/snapshot.h"

#include "server/store/schema.h"

#include <stdio.h>
#include <stdlib.h>

#define SELECT_MODELS "SELECT id, name, kind, revision, changed_at, next_entry FROM models"
#define SELECT_LABELS "SELECT id, label, count FROM entries"

struct snapshot {
    struct sql sql;
};

/* The caller's visitor, on its way through sql_each. */
struct relay {
    union {
        model_visitor *model;
        setting_visitor *setting;
        entry_visitor *entry;
        derived_visitor *derived;
        receipt_visitor *receipt;
    };
    void *context;
};

static bool begin(struct sql *sql, const char *path, struct error *error)
{
    int64_t version = 0;
    if (!sql_open(sql, path, SQLITE_OPEN_READONLY, error) || !sql_run(sql, "BEGIN", NULL, error) ||
        !schema_version(sql, &version, error)) {
        return false;
    }
    return version == schema_latest() ||
           FAIL(error, ERROR_STORAGE,
                "the database is empty or in an older format; start engramd on it without "
                "--read-only first");
}

struct snapshot *snapshot_open(const char *path, struct error *error)
{
    struct snapshot *snapshot = malloc(sizeof *snapshot);
    if (!snapshot) {
        error_no_memory(error);
        return NULL;
    }
    if (!begin(&snapshot->sql, path, error)) {
        snapshot_close(snapshot);
        return NULL;
    }
    return snapshot;
}

void snapshot_close(struct snapshot *snapshot)
{
    if (snapshot) {
        sql_close(&snapshot->sql);
        free(snapshot);
    }
}

bool snapshot_check_intact(struct snapshot *snapshot, struct error *error)
{
    return schema_check_intact(&snapshot->sql, error);
}

static bool take_clock(void *clock, sqlite3_stmt *row, struct error *error)
{
    struct value column[3];
    if (!sql_columns(row, "iii", column, error)) {
        return false;
    }
    *(struct clock_record *)clock =
        (struct clock_record){column[0].integer, column[1].integer, column[2].integer};
    return true;
}

bool snapshot_clock(struct snapshot *snapshot, struct clock_record *clock, struct error *error)
{
    *clock = (struct clock_record){.revision = -1};
    return sql_each(&snapshot->sql, "SELECT revision, written_at, heartbeat FROM clock", NULL,
                    take_clock, clock, error) &&
           (clock->revision >= 0 || sql_damaged(error, "its clock is missing"));
}

static bool relay_model(void *context, sqlite3_stmt *row, struct error *error)
{
    const struct relay *relay = context;
    struct value column[6];
    if (!sql_columns(row, "ittiii", column, error)) {
        return false;
    }
    struct model_record model = {
        .id = column[0].integer,
        .revision = column[3].integer,
        .changed_at = column[4].integer,
        .next_entry = column[5].integer,
    };
    snprintf(model.name, sizeof model.name, "%s", column[1].text);
    snprintf(model.kind, sizeof model.kind, "%s", column[2].text);
    return relay->model(relay->context, &model, error);
}

bool snapshot_models(struct snapshot *snapshot, model_visitor *visit, void *context,
                     struct error *error)
{
    struct relay relay = {.model = visit, .context = context};
    return sql_each(&snapshot->sql, SELECT_MODELS " ORDER BY name", NULL, relay_model, &relay,
                    error);
}

bool snapshot_model_named(struct snapshot *snapshot, const char *name, model_visitor *visit,
                          void *context, struct error *error)
{
    struct relay relay = {.model = visit, .context = context};
    return sql_each(&snapshot->sql, SELECT_MODELS " WHERE name = ?", SQL_WITH(value_text(name)),
                    relay_model, &relay, error);
}

static bool relay_setting(void *context, sqlite3_stmt *row, struct error *error)
{
    const struct relay *relay = context;
    struct value column[2];
    return sql_columns(row, "t*", column, error) &&
           relay->setting(relay->context, column[0].text, column[1], error);
}

bool snapshot_settings(struct snapshot *snapshot, int64_t model, setting_visitor *visit,
                       void *context, struct error *error)
{
    struct relay relay = {.setting = visit, .context = context};
    return sql_each(&snapshot->sql, "SELECT name, value FROM settings WHERE model = ?",
                    SQL_WITH(value_integer(model)), relay_setting, &relay, error);
}

static bool relay_entry(void *context, sqlite3_stmt *row, struct error *error)
{
    const struct relay *relay = context;
    bool has_data = sqlite3_column_count(row) == 5;
    struct value column[5] = {0};
    if (!sql_columns(row, has_data ? "inibb" : "ini", column, error)) {
        return false;
    }
    struct entry_record entry = {column[0].integer, column[1].text, column[2].integer, {0}};
    entry.data = has_data ? column[4].bytes : entry.data;
    return (!has_data || schema_check_entry(column[3].bytes, entry.data, error)) &&
           relay->entry(relay->context, &entry, error);
}

bool snapshot_entries(struct snapshot *snapshot, int64_t model, int64_t first, int64_t last,
                      entry_visitor *visit, void *context, struct error *error)
{
    struct relay relay = {.entry = visit, .context = context};
    return sql_each(&snapshot->sql,
                    "SELECT id, label, count, digest, data FROM entries"
                    " WHERE model = ? AND id BETWEEN ? AND ? ORDER BY id",
                    SQL_WITH(value_integer(model), value_integer(first), value_integer(last)),
                    relay_entry, &relay, error);
}

bool snapshot_entry_labels(struct snapshot *snapshot, int64_t model, entry_visitor *visit,
                           void *context, struct error *error)
{
    struct relay relay = {.entry = visit, .context = context};
    return sql_each(&snapshot->sql, SELECT_LABELS " WHERE model = ? ORDER BY id",
                    SQL_WITH(value_integer(model)), relay_entry, &relay, error);
}

bool snapshot_entries_like(struct snapshot *snapshot, int64_t model, const struct digest *digest,
                           entry_visitor *visit, void *context, struct error *error)
{
    struct relay relay = {.entry = visit, .context = context};
    return sql_each(&snapshot->sql,
                    SELECT_LABELS " INDEXED BY entries_by_digest"
                                  " WHERE model = ? AND digest = ? ORDER BY id",
                    SQL_WITH(value_integer(model), value_bytes(digest_span(digest))), relay_entry,
                    &relay, error);
}

static bool relay_derived(void *context, sqlite3_stmt *row, struct error *error)
{
    const struct relay *relay = context;
    struct value column[4];
    if (!sql_columns(row, "iibb", column, error)) {
        return false;
    }
    struct derived_record derived = {column[0].integer, column[1].integer != 0, column[3].bytes};
    return !digest_matches(column[2].bytes, derived.data) ||
           relay->derived(relay->context, &derived, error);
}

bool snapshot_derived(struct snapshot *snapshot, int64_t model, derived_visitor *visit,
                      void *context, struct error *error)
{
    struct relay relay = {.derived = visit, .context = context};
    return sql_each(&snapshot->sql,
                    "SELECT version, stale, digest, data FROM derived WHERE model = ?",
                    SQL_WITH(value_integer(model)), relay_derived, &relay, error);
}

static bool relay_receipt(void *context, sqlite3_stmt *row, struct error *error)
{
    const struct relay *relay = context;
    struct value column[3];
    if (!sql_columns(row, "tbb", column, error)) {
        return false;
    }
    struct receipt_record receipt = {.key = column[0].text, .reply = column[2].bytes};
    if (column[1].bytes.size != sizeof receipt.request.bytes) {
        return sql_damaged(error, "a receipt has no digest");
    }
    memcpy(receipt.request.bytes, column[1].bytes.data, sizeof receipt.request.bytes);
    return relay->receipt(relay->context, &receipt, error);
}

bool snapshot_receipt(struct snapshot *snapshot, int64_t model, const char *key,
                      receipt_visitor *visit, void *context, struct error *error)
{
    struct relay relay = {.receipt = visit, .context = context};
    return sql_each(&snapshot->sql,
                    "SELECT key, request, reply FROM receipts WHERE model = ? AND key = ?",
                    SQL_WITH(value_integer(model), value_text(key)), relay_receipt, &relay, error);
}
