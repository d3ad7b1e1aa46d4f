#include "server/api/inputs/readers.h"

#include "server/api/query.h"
#include "server/base/text.h"
#include "server/media/format.h"
#include "server/media/multipart.h"

#include <math.h>
#include <stdio.h>

static struct box parse_box(const char *text)
{
    char parts[4][32];
    int end = 0;
    struct box box;
    bool ok = sscanf(text, " %31[^, ] , %31[^, ] , %31[^, ] , %31[^, ] %n", parts[0], parts[1],
                     parts[2], parts[3], &end) == 4 &&
              text[end] == '\0' && text_to_real(parts[0], &box.x1) &&
              text_to_real(parts[1], &box.y1) && text_to_real(parts[2], &box.x2) &&
              text_to_real(parts[3], &box.y2);
    return ok ? box : (struct box){.x1 = NAN};
}

void inputs_add_query_boxes(const struct http_request *request, struct arrival *arrival)
{
    for (size_t i = 0; http_query_at(request, "box", i); i++) {
        struct box box = parse_box(http_query_at(request, "box", i));
        buffer_append(&arrival->boxes, &box, sizeof box);
        arrival->has_boxes = true;
    }
}

bool inputs_forbid_query_boxes(const struct http_request *request, struct error *error)
{
    return query_forbid(request, NAMES("box"),
                        "is for a lone picture; in JSON, give each image its own \"boxes\"", error);
}

static bool read_labelling(const struct http_request *request, struct intake *intake,
                           struct error *error)
{
    if (!query_label(request, "label", &intake->label, error) ||
        !query_label(request, "negative_label", &intake->negative_label, error) ||
        !query_flag(request, "negative", &intake->all_negative, error)) {
        return false;
    }
    if (intake->all_negative) {
        return query_forbid(request, NAMES("label", "label_from", "negative_label"),
                            "does not go with negative=true", error);
    }
    return !intake->label ||
           query_forbid(request, NAMES("label_from"), "does not go with label", error);
}

static bool add_arrivals(const struct http_request *request, struct intake *intake,
                         struct error *error)
{
    struct span body = http_body(request);
    enum format format = format_detect(body);
    if (format_is_archive(format) ||
        (!format_is_picture(format) &&
         multipart_detect(body, http_header(request, "Content-Type")))) {
        return inputs_read_files(request, intake, error);
    }
    if (!query_forbid(request, NAMES("label_from", "charset"),
                      "is for archives and multipart forms", error)) {
        return false;
    }
    if (!format_is_picture(format)) {
        return inputs_forbid_query_boxes(request, error) && inputs_read_json(body, intake, error);
    }
    struct arrival arrival = {.picture = body};
    inputs_add_query_boxes(request, &arrival);
    return intake_add(intake, &arrival, error);
}

bool inputs_read(const struct http_request *request, struct intake *intake, struct error *error)
{
    return read_labelling(request, intake, error) &&
           (http_body(request).size == 0 || add_arrivals(request, intake, error)) &&
           intake_finish(intake, error);
}
