/* Frames and their objects, written as COCO or YOLO. Memory holds only the names of the frames. */
#ifndef SERVER_API_ANNOTATION_WRITER_H
#define SERVER_API_ANNOTATION_WRITER_H

#include "server/api/call.h"
#include "server/base/string_set.h"
#include "server/media/tar_writer.h"

struct written_object {
    struct box box;
    const char *label; /* one of the model's; NULL for a region to ignore, which YOLO paints over */
    double score;      /* not a number if it has none */
};

struct written_frame {
    struct span path; /* any text: it is made safe and distinct */
    size_t width, height;
    struct span jpeg; /* only if the writer has pictures */
    const struct written_object *objects;
    size_t object_count;
};

/* Fill in the first three, and zero the rest. */
struct annotation_writer {
    struct api_call *call; /* whose model has the labels, and whose reply it writes */
    bool is_coco;
    bool has_pictures; /* without them, a frame keeps the path of the user's own picture */

    struct tar_writer tar;
    struct string_set classes; /* the labels in order of their names; a class is a number less 1 */
    struct string_set stems;   /* the paths of the frames, less their extensions */
    struct string_set texts;   /* the same for those of YOLO's texts */
    bool lies_elsewhere;       /* some picture is not below images/ */
    struct spool images, annotations; /* the items of COCO's lists */
    size_t annotation_count;
};

bool annotation_writer_start(struct annotation_writer *writer, struct error *error);

bool annotation_writer_add(struct annotation_writer *writer, const struct written_frame *frame,
                           struct error *error);

/* `report` may be NULL. COCO has it in its "info", and YOLO in a comment of data.yaml. */
bool annotation_writer_finish(struct annotation_writer *writer, const struct report *report,
                              struct error *error);

void annotation_writer_free(struct annotation_writer *writer);

#endif
