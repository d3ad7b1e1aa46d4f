/*
 * The pictures of a request to a model that has yet to settle which shade is ink. They cannot be
 * encoded as they are read, so they wait as grey pictures of the model's size.
 */
#ifndef SERVER_API_PENDING_INK_H
#define SERVER_API_PENDING_INK_H

#include "server/api/inputs/reader.h"

/* In place of kind_encode. Bits and vectors are encoded as usual. */
bool pending_ink_encode(const struct settings *settings, const struct raw_input *raw,
                        struct buffer *data, struct error *error);

/* Sets the ink by the borders of the first pictures among `inputs`, if there are any. */
bool pending_ink_settle(struct settings *settings, const struct input *inputs, size_t count,
                        struct error *error);

/* Fills `data`, which is empty, for a picture that has waited. */
bool pending_ink_finish(const struct settings *settings, const struct input *input,
                        struct buffer *data, struct error *error);

#endif
