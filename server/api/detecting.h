/* Detecting in one decoded input, for each route that does. */
#ifndef SERVER_API_DETECTING_H
#define SERVER_API_DETECTING_H

#include "server/api/api.h"
#include "server/media/picture.h"
#include "server/models/detection.h"
#include "server/models/model.h"

/* Refuses a model whose kind does not detect, or that cannot yet. */
bool detect_check_model(const struct model *model, struct error *error);

/* Refuses sizes that cannot be looked for. 0 stands for one that was not stated. */
bool detect_check_sizes(const struct detect_options *options, struct error *error);

/* Refuses an input that is no picture, and so NULL, or too large a one. */
bool detect_check_frame(const struct engram_image *frame, struct error *error);

/* Reads top_k, min_score, min_size and max_size. */
bool detect_options_read(struct detect_options *options, const struct http_request *request,
                         struct error *error);

/* For a reader of frames, so that each waits for the memory of its scan too. */
struct picture_use detect_use(const struct model *model);

/*
 * Writes the list of detections to `fields`, and appends each to `detections` as a struct
 * detection. Either may be NULL.
 */
bool detect_in_input(const struct model *model, const struct detect_options *options,
                     const struct raw_input *input, struct fields *fields,
                     struct buffer *detections, struct error *error);

#endif
