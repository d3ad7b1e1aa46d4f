#include "server/store/writes.h"

enum {
    RECEIPT_LIFETIME_MS = 24 * 60 * 60 * 1000,
    DERIVED_PART_BYTES = 256 * 1024,
};

bool write_model(struct sql *sql, const struct model_record *record, struct error *error)
{
    return sql_run(
        sql,
        "INSERT INTO models VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) ON CONFLICT (id)"
        " DO UPDATE SET name = ?2, revision = ?4, changed_at = ?5, next_entry = ?6,"
        " next_batch = ?7, next_frame = ?8, last_loss = ?9, checksum = ?10",
        SQL_WITH(value_integer(record->id), value_text(record->name), value_text(record->kind),
                 value_integer(record->revision), value_integer(record->changed_at),
                 value_integer(record->next_entry), value_integer(record->next_batch),
                 value_integer(record->next_frame), value_integer(record->last_loss),
                 value_integer(record->checksum)),
        error);
}

bool write_model_copy(struct sql *sql, int64_t from, int64_t to, struct error *error)
{
#define COPY(table, columns)                                                                       \
    "INSERT INTO " table " SELECT ?2, " columns " FROM " table " WHERE model = ?1"
    static const char *const copies[] = {
        COPY("batches", "id, taught_at, relabelled"),
        COPY("entries", "id, count, digest, data, is_drawing") " ORDER BY id",
        COPY("frames", "id, width, height, pixels, sample"),
        COPY("pictures", "frame, version, digest, data"),
        COPY("annotations", "frame, batch, version, is_background, source"),
        COPY("teachings", "batch, place, entry, label, frame, source, x1, y1, x2, y2, is_spared"),
        COPY("derived", "state, part, version, digest, data"),
    };
#undef COPY
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(copies); i++) {
        ok = sql_run(sql, copies[i], SQL_WITH(value_integer(from), value_integer(to)), error);
    }
    return ok;
}

bool write_setting(struct sql *sql, int64_t model, const char *name, struct value value,
                   struct error *error)
{
    return sql_run(sql,
                   value.type == VALUE_NONE
                       ? "DELETE FROM settings WHERE model = ? AND name = ?"
                       : "INSERT INTO settings VALUES (?1, ?2, ?3)"
                         " ON CONFLICT DO UPDATE SET value = ?3 WHERE value IS "
                         "NOT ?3 OR typeof(value) != typeof(?3)",
                   SQL_WITH(value_integer(model), value_text(name), value), error);
}

bool write_headings(struct sql *sql, int64_t model, int64_t first_entry, const char *text,
                    struct error *error)
{
    return sql_run(
        sql,
        text ? "REPLACE INTO headings VALUES (?, ?, ?)" : "DELETE FROM headings WHERE model = ?",
        SQL_WITH(value_integer(model), value_integer(first_entry), value_text(text)), error);
}

bool write_relabelled(struct sql *sql, int64_t model, int64_t batch, size_t count,
                      struct error *error)
{
    return sql_run(
        sql, "UPDATE batches SET relabelled = ?3 WHERE model = ?1 AND id = ?2",
        SQL_WITH(value_integer(model), value_integer(batch), value_integer((int64_t)count)), error);
}

bool write_fit(struct sql *sql, int64_t model, const struct fit_record *fit, struct error *error)
{
    return sql_run(sql, "REPLACE INTO fits VALUES (?, ?, ?, ?, ?)",
                   SQL_WITH(value_integer(model), value_text(fit->state),
                            value_integer(fit->number), value_integer(fit->is_stale),
                            value_bytes(digest_span(&fit->digest))),
                   error);
}

bool write_derived(struct sql *sql, int64_t model, const char *state, int64_t version,
                   struct span data, struct digest *digest, struct error *error)
{
    *digest = (struct digest){0};
    int64_t number = 0;
    bool ok = true;
    for (; ok && data.size > 0; number++) {
        struct span part =
            span_of(data.data, data.size < DERIVED_PART_BYTES ? data.size : DERIVED_PART_BYTES);
        struct digest own = digest_of(part);
        ok = sql_run(sql,
                     "INSERT INTO derived VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE"
                     " SET version = ?4, digest = ?5, data = ?6"
                     " WHERE (version, digest, data) IS NOT (?4, ?5, ?6)",
                     SQL_WITH(value_integer(model), value_text(state), value_integer(number),
                              value_integer(version), value_bytes(digest_span(&own)),
                              value_bytes(part)),
                     error);
        *digest = digest_chain(digest, digest_span(&own));
        data = span_after(data, part.size);
    }
    return ok &&
           sql_run(sql, "DELETE FROM derived WHERE model = ? AND state = ? AND part >= ?",
                   SQL_WITH(value_integer(model), value_text(state), value_integer(number)), error);
}

bool write_receipt(struct sql *sql, int64_t model, const struct receipt_record *receipt,
                   struct error *error)
{
    int64_t now = record_time_now();
    return sql_run(sql, "DELETE FROM receipts WHERE written_at < ?",
                   SQL_WITH(value_integer(now - RECEIPT_LIFETIME_MS)), error) &&
           sql_run(sql, "REPLACE INTO receipts VALUES (?, ?, ?, ?, ?)",
                   SQL_WITH(value_integer(model), value_text(receipt->key), value_integer(now),
                            value_bytes(digest_span(&receipt->request)),
                            value_bytes(receipt->reply)),
                   error);
}
