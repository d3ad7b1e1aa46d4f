/* The files of a body, in order: those of an archive, or of a form and the archives in it. */
#ifndef SERVER_API_INPUTS_WALK_H
#define SERVER_API_INPUTS_WALK_H

#include "server/http/message.h"
#include "server/media/archive.h"

/* It lasts while it is visited. */
struct walked_file {
    const char *path; /* as it was sent; in a form it may be empty, or have backslashes */
    uint64_t size;
    size_t index;       /* among all the files of the body */
    size_t part;        /* 0 unless it is in an archive in a form; then that one's number */
    size_t done, total; /* how far the walk has come, in any unit */
    struct span label;  /* from a label field; empty if there is none */
    bool is_in_archive;
    bool is_made_up; /* its name is a client's, for bytes that had none */
    bool is_link;    /* that leads nowhere; reading it fails, and says how to pack the file */

    struct archive_reader *archive; /* that gives its bytes; if NULL, they are in `rest` */
    struct span rest;
    const struct spool *body; /* to release as it passes */
};

typedef bool file_visitor(void *context, struct walked_file *file, struct error *error);

/* `charset` is that of a packed_archive. */
bool walk_files(const struct http_request *request, const char *charset, file_visitor *visit,
                void *context, struct error *error);

/* Counts the label fields of a form, and fails if they or the form are not as they should be. */
bool walk_count_labels(const struct http_request *request, size_t *count, struct error *error);

/* Copies a file's next `size` bytes, which it must have. */
bool walk_take(struct walked_file *file, void *block, size_t size, struct error *error);

/* Appends the whole of a file, of any size, whose `start` has been taken. */
bool walk_copy(struct walked_file *file, struct span start, struct spool *copy,
               struct error *error);

/* Gives the whole of a file from which nothing was taken. It lies in the body or, if it is in an
 * archive, in `owned`. */
bool walk_read(struct walked_file *file, struct buffer *owned, struct span *content,
               struct error *error);

#endif
