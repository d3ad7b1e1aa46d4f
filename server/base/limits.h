/* The limits on what a request may hold. docs/limits.md states them for users. */
#ifndef SERVER_BASE_LIMITS_H
#define SERVER_BASE_LIMITS_H

#include <stdint.h>

#define MEBIBYTE (UINT64_C(1) << 20)

#define LIMIT_BODY_BYTES (32 * MEBIBYTE)      /* also of one file in an archive */
#define LIMIT_ARCHIVE_BYTES (4096 * MEBIBYTE) /* as sent, and again unpacked */
#define LIMIT_EXPORT_BYTES (32768 * MEBIBYTE)
#define LIMIT_PICTURE_PIXELS (64 * MEBIBYTE)
#define LIMIT_ARCHIVE_FILES 2000000
#define LIMIT_ZIP_ENTRIES 1000000
#define LIMIT_PATH_BYTES 4096
#define LIMIT_ANNOTATION_BYTES (256 * MEBIBYTE)    /* a COCO file; others have LIMIT_BODY_BYTES */
#define LIMIT_CLASS_FILE_BYTES MEBIBYTE            /* data.yaml or classes.txt */
#define LIMIT_DATASET_TEXT_BYTES (1024 * MEBIBYTE) /* all the annotations of a request */
#define LIMIT_DATASET_PATH_BYTES (512 * MEBIBYTE)
#define LIMIT_DATASET_FOLDERS 500000
#define LIMIT_DATASET_OBJECTS 2000000
#define LIMIT_DATASET_LABELS 100000
#define LIMIT_BATCH_INPUTS 10000 /* of a JSON or multipart body; also boxes in a request */
#define LIMIT_TABLE_ROWS 1000000
#define LIMIT_STABLE_BYTES (256 * MEBIBYTE) /* of the encoded inputs of cluster?until=stable */
#define LIMIT_REPLY_BYTES (256 * MEBIBYTE)
#define LIMIT_SURVEY_FRAMES 500000 /* that are looked at */
#define LIMIT_SURVEY_SIGHTINGS 500000
#define LIMIT_SURVEY_CANDIDATES 5000000 /* of all the sightings */
#define LIMIT_SURVEY_FIXES 500000
#define LIMIT_MODELS 100000
#define LIMIT_FRAMES 20000      /* that a model keeps */
#define LIMIT_SOURCE_BYTES 4096 /* that are kept of an input's id */
#define LIMIT_NEURONS 65536
#define LIMIT_LABEL_BYTES 256
#define LIMIT_NAME_BYTES 64

#endif
