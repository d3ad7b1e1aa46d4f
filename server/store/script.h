/*
 * A change to one model's record, written down as statements to be run later. So a request can read
 * its inputs, and learn what the change will make of the model, without holding the write lock.
 * migrations/003_teachings.sql explains the record.
 */
#ifndef SERVER_STORE_SCRIPT_H
#define SERVER_STORE_SCRIPT_H

#include "server/base/blobs.h"
#include "server/store/records.h"
#include "server/store/sql.h"

/* After a failure it can only be freed. */
struct script {
    struct spool steps;
    struct blobs data;     /* of the entries that it stores, by id */
    struct blobs pictures; /* that it stores, by script_picture_key */
    bool is_import;        /* so nothing vouches for its rows */
    bool is_format_2;      /* of an import whose rows go by way of that format's tables */
};

void script_init(struct script *script, const char *spool_folder);

/* Leaves it empty and ready. */
void script_free(struct script *script);

static inline int64_t script_picture_key(const struct digest *digest)
{
    return (int64_t)digest_number(*digest);
}

/*
 * Each stores a row. A batch or frame that is stored stays as it is; an entry or picture takes the
 * new data, and an annotation replaces the one of its frame and batch, with its objects. A source
 * is cut to LIMIT_SOURCE_BYTES.
 */
bool script_put_batch(struct script *script, int64_t id, int64_t taught_at, struct error *error);
bool script_put_entry(struct script *script, const struct entry_record *entry, struct error *error);
bool script_put_frame(struct script *script, const struct frame_record *frame, struct error *error);
bool script_put_picture(struct script *script, const struct picture_record *picture,
                        struct error *error);
bool script_put_annotation(struct script *script, const struct annotation_record *annotation,
                           struct error *error);
bool script_put_teaching(struct script *script, const struct teaching_record *teaching,
                         struct error *error);

/* Gives a stored object another entry, and its `is_spared`. 0 makes it a region to ignore. */
bool script_set_entry(struct script *script, const struct teaching_record *object, int64_t entry,
                      struct error *error);

/* Each rewrites labels: in all the teachings of one entry, unless that is its label, or wherever
 * `from` stands. */
bool script_relabel(struct script *script, int64_t entry, const char *label, struct error *error);
bool script_rename(struct script *script, const char *from, const char *to, struct error *error);

/* Wherever this label stands, puts the latest label of that teaching's entry. */
bool script_retire_label(struct script *script, const char *label, struct error *error);

/* Each deletes all the teachings and annotations that refer to it. */
bool script_delete_entry(struct script *script, int64_t id, struct error *error);
bool script_delete_frame(struct script *script, int64_t id, struct error *error);
bool script_delete_batch(struct script *script, int64_t id, struct error *error);

/* Replaces the reply that a receipt keeps. */
bool script_set_reply(struct script *script, const char *key, struct span reply,
                      struct error *error);

/* For the store's own files: a statement whose ?1 is the model's id, and the rest `values`. */
bool script_add(struct script *script, const char *text, const struct value *values, size_t count,
                struct error *error);

/* Gives the writing connection, once, the tables in which a run notes what it touches. */
bool script_equip(struct sql *sql, struct error *error);

struct run {
    int64_t model;
    int64_t first_batch; /* all from this one on are new */
    bool is_rehearsal;   /* it will be rolled back, so data and pictures are left out */
    bool has_touched;    /* set by the run: some teaching or annotation came, changed or went */
};

/*
 * Runs the script in a transaction, and deletes what nothing refers to any more. snapshot.h can
 * then read what it has touched, unless it is an import. Rows that disagree are ERROR_INTERNAL.
 */
bool script_run(struct script *script, struct sql *sql, struct run *run, struct error *error);

#endif
