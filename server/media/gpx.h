/* The track points of a GPX file, version 1.0 or 1.1. */
#ifndef SERVER_MEDIA_GPX_H
#define SERVER_MEDIA_GPX_H

#include "server/base/buffer.h"
#include "server/base/error.h"

#include <engram/survey.h>

/*
 * Appends to `fixes` a struct engram_fix for each point that has a time and a place. A file that
 * was cut off, as a logger that loses power leaves it, gives those before the cut. One that gives
 * none, or is damaged in another way, is INVALID_INPUT.
 */
bool gpx_read(struct span file, struct buffer *fixes, bool *is_cut_off, struct error *error);

#endif
