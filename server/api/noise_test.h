/* The inputs of an evaluation that has no body: noisy copies of what is stored. */
#ifndef SERVER_API_NOISE_TEST_H
#define SERVER_API_NOISE_TEST_H

#include "server/api/api.h"
#include "server/api/inputs/source.h"
#include "server/models/model.h"

/* `originals` has, for each copy, the index of the entry that it was made from. */
typedef bool noisy_copy_consumer(void *context, const struct input *copies, const size_t *originals,
                                 size_t count, struct error *error);

/* Makes the copies that the request's parameters ask for, and passes them on a few at a time. */
bool noise_test_run(const struct model *model, const struct http_request *request,
                    noisy_copy_consumer *consume, void *context, struct error *error);

#endif
