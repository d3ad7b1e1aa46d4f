/* The changes by which a draft learns: patterns, frames, clusters and labels. */
#ifndef SERVER_MODELS_TEACH_H
#define SERVER_MODELS_TEACH_H

#include "server/models/draft.h"

/* Gives the draft the next batch number. No other request gets it, even if nothing is learned. */
bool teach_begin_batch(struct draft *draft, struct error *error);

struct taught {
    int64_t id;
    bool is_created; /* or else it was in force before */
};

struct example {
    const char *label; /* NULL on a negative example */
    struct span data;
    struct origin origin;
    int64_t frame; /* whose object it is, or 0 */
};

/* Teaches a pattern in the draft's batch. If its data is stored, the kind says which label wins. */
bool teach_pattern(struct draft *draft, const struct example *example, struct taught *taught,
                   struct error *error);

struct annotation {
    struct span data; /* from frame_encode */
    struct value source;
    bool is_background;
    const struct mark *objects;
    size_t object_count;
};

/*
 * Teaches a frame in the draft's batch. Its labelled objects must follow with teach_pattern, and
 * then the others with teach_regions. The same frame with other objects in one batch is refused.
 */
bool teach_frame(struct draft *draft, const struct annotation *annotation, struct taught *taught,
                 struct error *error);
bool teach_regions(struct draft *draft, int64_t frame, const struct annotation *annotation,
                   struct error *error);

/* Gives the id of the entry with this data, which is stored if there is none. */
bool teach_data(struct draft *draft, struct span data, int64_t *id, struct error *error);

/* Adds an entry from an export, but not its teaching. Its data must be aligned. */
bool teach_exported(struct draft *draft, struct entry_record entry, const char *label,
                    bool is_in_force, struct error *error);

/* Writes down what the draft's clusters have learned. */
bool teach_clusters(struct draft *draft, struct error *error);

/* Each rewrites a label in all that has been taught so far: of one entry, or wherever it stands. */
bool teach_label(struct draft *draft, size_t index, const char *label, struct error *error);
bool teach_label_anew(struct draft *draft, const char *from, const char *to, struct error *error);

#endif
