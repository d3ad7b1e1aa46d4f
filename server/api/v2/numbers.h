/* A tensor's numbers in JSON: one flat list, or lists nested as its shape is. */
#ifndef SERVER_API_V2_NUMBERS_H
#define SERVER_API_V2_NUMBERS_H

#include "server/api/v2/tensor.h"
#include "server/base/error.h"

/* Appends the elements to tensor->owned. The tensor has its shape, and is UINT8, FP32 or empty. */
bool numbers_read(struct tensor *tensor, struct span list, struct error *error);

#endif
