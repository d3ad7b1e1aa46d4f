/* The record's tables as exports hold them, a row to a line. docs/storage.md defines the format. */
#ifndef SERVER_STORE_DUMP_H
#define SERVER_STORE_DUMP_H

#include "server/store/records.h"
#include "server/store/sql.h"

struct script;

struct dump_table {
    const char *name;
    int64_t version;                       /* of the exports that have it; 0 for all */
    const char *columns[SQL_MOST_COLUMNS]; /* up to a NULL */
    /* A letter for each: i a whole number, r a real, l a label, s a source, d a digest. */
    const char *types;
    const char *select; /* NULL if it is no longer written */
    const char *insert; /* ?1 is the model, ?2 the line's number, and the columns follow */
};

/* In the order of an export, up to one with no name. Entries and pictures are not among them. */
extern const struct dump_table dump_tables[];

/* The rows of a table, in order, as its columns. */
struct cursor dump_rows(struct sql *snapshot, int64_t model, const struct dump_table *table,
                        struct error *error);

/* Stores a row. `values` are the line's number and then the columns, VALUE_NONE where absent. */
bool dump_put_row(struct script *script, const struct dump_table *table, const struct value *values,
                  struct error *error);

/* What a line of format 2 says beside its data: of an entry, and of a picture. */
bool dump_put_old_entry(struct script *script, const struct teaching_record *teaching,
                        bool is_object, struct error *error);
bool dump_put_old_picture(struct script *script, int64_t frame, struct value source,
                          struct error *error);

/* For script_run: before and after the rows of format 2, and after those of any import. */
bool dump_begin_format_2(struct sql *sql, struct error *error);
bool dump_convert_format_2(struct sql *sql, struct error *error);
bool dump_check(struct sql *sql, int64_t model, struct error *error);

#endif
