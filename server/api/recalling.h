/* Recalling many inputs on a request's threads, and writing their results. */
#ifndef SERVER_API_RECALLING_H
#define SERVER_API_RECALLING_H

#include "server/api/call.h"
#include "server/api/inputs/reader.h"
#include "server/models/result.h"

/* Reads top_k, min_score and include, which may ask for the `offered` flags. */
bool recall_options_read(struct recall_options *options, const struct api_call *call,
                         unsigned offered, struct error *error);

/* What a result of this model can include. */
unsigned recall_includes(const struct model *model);

/* Options for a reader that encodes its inputs as `model` keeps them. */
static inline struct input_options model_input_options(const struct model *model,
                                                       const struct engram_work *work,
                                                       input_consumer *consume, void *context)
{
    return (struct input_options){work,
                                  &model->settings,
                                  .knows_drawings = model->drawing_count > 0,
                                  .consume = consume,
                                  .context = context,
                                  .headings = model->headings};
}

static inline struct encoded_input input_encoded(const struct input *input)
{
    return (struct encoded_input){buffer_span(&input->data), input->width, input->height};
}

/* Called once for each input, from any thread. `result` is NULL if the input is a failure. */
typedef bool result_visitor(void *context, size_t index, const struct result *result,
                            struct error *error);

struct recalling {
    const struct model *model; /* it must have entries */
    const struct recall_options *options;
    const struct input *inputs;
    size_t count;
    struct json_writer *writers; /* NULL, or one for each input, for the kind's own fields */
    result_visitor *visit;
    void *context;
};

bool recall_inputs(const struct recalling *recalling, struct error *error);

/* Counts it in the metrics of recall. */
void result_count(const struct result *result);

/* Opens the object of a result, and writes which input it is for, and why that failed if it did. */
void result_begin(const struct input *input, struct fields *fields);

/* Finds the data to show: what was restored, or else that of the best entry. It may be empty. */
bool result_data(const struct result *result, struct lookup *lookup, struct span *data,
                 struct error *error);

/* Writes the forms of that data that `include` asks for, and closes the object. */
bool result_end(const struct result *result, struct lookup *lookup, unsigned include,
                struct error *error);

#endif
