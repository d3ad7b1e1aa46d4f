/* The `input` settings, which the kinds with a fixed number of neurons share. */
#ifndef SERVER_MODELS_SHAPE_H
#define SERVER_MODELS_SHAPE_H

#include "server/models/settings.h"

extern const struct setting setting_width;
extern const struct setting setting_height;
extern const struct setting setting_length;
extern const struct setting setting_threshold; /* only for the kinds that keep bits */

/* Fills in their defaults and checks them, and sets settings->shape. */
bool shape_complete(struct settings *settings, struct error *error);

#endif
