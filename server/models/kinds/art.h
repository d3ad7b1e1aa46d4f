/* What the kinds art1 and art2 share. */
#ifndef SERVER_MODELS_KINDS_ART_H
#define SERVER_MODELS_KINDS_ART_H

#include "server/models/kind.h"

#define ART_WHEN_FULL "raise max_clusters, or drop some clusters first"

extern const struct setting setting_vigilance;
extern const struct setting setting_max_clusters;

size_t art_capacity(const struct settings *settings);

/* Gives the observer that traces one cue, built in `room`, or NULL if no trace is wanted. */
const struct engram_art_observer *art_observer(struct inquiry *inquiry, size_t cue,
                                               struct engram_art_observer *room);

#endif
