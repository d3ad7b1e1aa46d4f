/*
 * The reading side of the database: one unchanging state of it, for one thread. A snapshot has a
 * connection of its own, so it never waits for the writer, and it holds nothing open once closed,
 * so a replication tool can update the file in between.
 *
 * A function that returns a cursor comes with one that reads its next row, as cursor_next does.
 * What that gives is valid until the next row. `model` is a model's id.
 */
#ifndef SERVER_STORE_SNAPSHOT_H
#define SERVER_STORE_SNAPSHOT_H

#include "server/base/buffer.h"
#include "server/store/records.h"
#include "server/store/sql.h"

/* Fails unless the database has the format version that this release writes. */
struct sql *snapshot_open(const char *path, struct error *error);

/* Accepts NULL. */
void snapshot_close(struct sql *snapshot);

bool snapshot_clock(struct sql *snapshot, struct clock_record *clock, struct error *error);

/* In the order of their names. */
struct cursor snapshot_models(struct sql *snapshot, struct error *error);
bool next_model(struct cursor *cursor, struct model_record *model);

/* Zeroes `model` if there is none. */
bool snapshot_model_named(struct sql *snapshot, const char *name, struct model_record *model,
                          struct error *error);

struct cursor snapshot_settings(struct sql *snapshot, int64_t model, struct error *error);
bool next_setting(struct cursor *cursor, const char **name, struct value *value);

/* One row, or none. */
struct cursor snapshot_headings(struct sql *snapshot, int64_t model, struct error *error);
bool next_headings(struct cursor *cursor, int64_t *first_entry, const char **text);

/* What is in force: the rule at the head of migrations/003_teachings.sql. */

enum scope {
    SCOPE_ALL,
    SCOPE_TOUCHED, /* in a transaction: by the script that it has run, and perhaps deleted */
};

struct entry_status {
    int64_t id;
    bool is_in_force;
    const char *label;
    int64_t count;
    int64_t batch; /* its earliest */
    bool is_drawing;
    bool is_object;   /* of an annotation in force */
    bool has_history; /* it is, or was, an object, or it was taught more than once */
};

struct frame_status {
    int64_t id;
    bool is_in_force;
    int64_t batch;         /* its earliest */
    int64_t objects_batch; /* that of its annotation in force */
    bool is_background;
    int64_t width;
    int64_t height;
    struct digest picture;
    struct digest pixels;
    int64_t sample; /* or 0 */
};

/* Both are in the order of their ids. */
struct cursor snapshot_entry_statuses(struct sql *snapshot, int64_t model, enum scope scope,
                                      struct error *error);
bool next_entry_status(struct cursor *cursor, struct entry_status *entry);
struct cursor snapshot_frame_statuses(struct sql *snapshot, int64_t model, enum scope scope,
                                      struct error *error);
bool next_frame_status(struct cursor *cursor, struct frame_status *frame);

/* The record's own rows, whether or not they are in force. Data is checked for damage. */

/* In the order of their ids, from `first` on. */
struct cursor snapshot_entries(struct sql *snapshot, int64_t model, int64_t first,
                               struct error *error);
bool next_entry(struct cursor *cursor, struct entry_record *entry);

/* Those of the frames from `first` to `last`, in order. */
struct cursor snapshot_pictures(struct sql *snapshot, int64_t model, int64_t first, int64_t last,
                                struct error *error);
bool next_picture(struct cursor *cursor, struct picture_record *picture);

/* In the order of their ids, from `first` on. Batch 0 is none. */
struct cursor snapshot_batches(struct sql *snapshot, int64_t model, int64_t first,
                               struct error *error);
bool next_batch(struct cursor *cursor, struct batch_record *batch);

/* In order: the teachings of the entries from `first` to `last`, by entry. */
struct cursor snapshot_teachings(struct sql *snapshot, int64_t model, int64_t first, int64_t last,
                                 struct error *error);

/* The same of the entries that were ever given `label`, which may be NULL, after its uncut objects.
 */
struct cursor snapshot_teachings_labelled(struct sql *snapshot, int64_t model, const char *label,
                                          struct error *error);

/* In order: the objects of a frame, from a batch on. */
struct cursor snapshot_objects(struct sql *snapshot, int64_t model, int64_t frame,
                               int64_t first_batch, struct error *error);

/* By frame: the uncut and the spared objects that other batches have in the frames of this one. */
struct cursor snapshot_pending_objects(struct sql *snapshot, int64_t model, int64_t batch,
                                       struct error *error);
bool next_teaching(struct cursor *cursor, struct teaching_record *teaching);

/* In order. */
struct cursor snapshot_annotations(struct sql *snapshot, int64_t model, int64_t frame,
                                   struct error *error);
bool next_annotation(struct cursor *cursor, struct annotation_record *annotation);

/* Each appends ascending ids of entries to `ids`. A source in digits also matches that number. */
bool snapshot_ids_by_digest(struct sql *snapshot, int64_t model, const struct digest *digest,
                            struct buffer *ids, struct error *error);
bool snapshot_ids_by_source(struct sql *snapshot, int64_t model, const char *source,
                            struct buffer *ids, struct error *error);

/*
 * Finds a frame that is taught again: by its `file`, if that is one of our pictures, or else by its
 * `pixels`, which would be stored as `picture`. Sets the frame of `found` to 0 if there is none,
 * and its version to -1 if the frame lacks that picture.
 */
bool snapshot_find_frame(struct sql *snapshot, int64_t model, const struct digest *file,
                         const struct digest *pixels, const struct digest *picture,
                         struct annotation_record *found, struct error *error);

/* What is kept beside the record. */

struct cursor snapshot_fits(struct sql *snapshot, int64_t model, struct error *error);
bool next_fit(struct cursor *cursor, struct fit_record *fit);

struct derived {
    struct buffer data;
    struct digest digest; /* equals that of the fit_record, unless parts are damaged or missing */
    int64_t version;
};

/* Reads a saved state into `derived`, which is zeroed. The caller frees its data. */
bool snapshot_derived(struct sql *snapshot, int64_t model, const char *state,
                      struct derived *derived, struct error *error);

/* The one with this key, or for NULL all. */
struct cursor snapshot_receipts(struct sql *snapshot, int64_t model, const char *key,
                                struct error *error);
bool next_receipt(struct cursor *cursor, struct receipt_record *receipt);

#endif
