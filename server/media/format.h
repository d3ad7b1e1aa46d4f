/* What some bytes are, judged by how they start. */
#ifndef SERVER_MEDIA_FORMAT_H
#define SERVER_MEDIA_FORMAT_H

#include "server/base/span.h"

enum format {
    FORMAT_UNKNOWN,
    FORMAT_PNG, /* also with a damaged signature */
    FORMAT_JPEG,
    FORMAT_PNM,
    FORMAT_WEBP,
    FORMAT_BMP,
    FORMAT_TIFF,
    FORMAT_GIF,
    FORMAT_SVG,
    FORMAT_OTHER_PICTURE, /* picture_decode refuses it by name */
    FORMAT_TAR,
    FORMAT_GZIP,
    FORMAT_ZIP,
    FORMAT_OTHER_ARCHIVE, /* archive_reader_open refuses it by name */
    FORMAT_MP4,           /* or MOV */
    FORMAT_MKV,           /* or WebM */
    FORMAT_AVI,
    FORMAT_MPEG_TS,
};

enum {
    FORMAT_PREFIX_BYTES = 1024 /* what follows these makes no difference */
};

/* Ask this before looking for JSON or a form: a tar starts with a name, which may be "{". */
enum format format_detect(struct span bytes);

/* A static name such as "PNG" or "JPEG XL", or NULL for FORMAT_UNKNOWN. */
const char *format_name(struct span bytes);

/* Whether the extension of `path`, in any case, is that of a picture, readable or not. */
bool format_path_claims_picture(const char *path);

/* The same for a video. */
bool format_path_claims_video(const char *path);

/* Unlike format_detect, it also sees past comments that are longer than the prefix. */
bool format_is_svg(struct span bytes);

static inline bool format_is_video(enum format format)
{
    return format >= FORMAT_MP4 && format <= FORMAT_MPEG_TS;
}

static inline bool format_is_picture(enum format format)
{
    return format >= FORMAT_PNG && format <= FORMAT_OTHER_PICTURE;
}

static inline bool format_is_archive(enum format format)
{
    return format >= FORMAT_TAR && format <= FORMAT_OTHER_ARCHIVE;
}

#endif
