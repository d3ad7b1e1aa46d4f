/*
 * The content of a tar's hard links. A tar holds a file once, and each later name for it is only a
 * reference to the first, which a reader has passed by then. So the first link that is asked for
 * costs two more passes: one finds which files are referred to, and one keeps those.
 */
#ifndef SERVER_MEDIA_HARD_LINKS_H
#define SERVER_MEDIA_HARD_LINKS_H

#include "server/media/archive.h"

/* `(struct hard_links){.tar = packed, .contents = an empty spool}` is ready. */
struct hard_links {
    struct packed_archive tar; /* with gzip or not; it must outlive the links */
    struct spool contents;
    void *targets; /* a search tree; NULL until the first link is asked for */
};

/*
 * Gives the content of the file that a link refers to, which lasts until the links are freed. Its
 * `data` is NULL unless the tar holds exactly one such file that can be read. Errors are those of
 * archive.h, where each link counts with its content, and of spool.h; after one, only free.
 */
bool hard_links_find(struct hard_links *links, const char *target, struct span *content,
                     struct error *error);

void hard_links_free(struct hard_links *links);

#endif
