/*
 * JPEG through TurboJPEG. Its markers are walked first, for what TurboJPEG does not tell: where
 * the EXIF block is, whether the file is whole, and how much time and memory decoding would take.
 */
#include "server/base/limits.h"
#include "server/media/decoders.h"

#include <turbojpeg.h>

#include <stdlib.h>

enum marker {
    MARKER_TEMPORARY = 0x01,
    MARKER_FIRST_FRAME = 0xC0,
    MARKER_HUFFMAN_TABLES = 0xC4,
    MARKER_ARITHMETIC_TABLES = 0xCC,
    MARKER_LAST_FRAME = 0xCF,
    MARKER_FIRST_RESTART = 0xD0,
    MARKER_START = 0xD8,
    MARKER_END = 0xD9,
    MARKER_SCAN = 0xDA,
    MARKER_EXIF = 0xE1,
    MARKER_PREFIX = 0xFF,
};

enum {
    CMYK = 4,
    FRAME_BYTES = 6, /* precision, height, width, components */
    MOST_SCANS = 500,
    MOST_STRAY_BYTES = 8,
};

/* Each scan is a pass over the picture, however few its bytes. Encoders write 10 to 20. */
#define MOST_SCANNED_PIXELS (24 * LIMIT_PICTURE_PIXELS)
/* With several scans, every coefficient is held at once. This admits the largest RGB picture. */
#define MOST_HELD_SAMPLES (3 * LIMIT_PICTURE_PIXELS)

struct outline {
    size_t width;
    size_t height;
    size_t components;
    size_t scans;
    bool padded; /* with zeros, before the end marker */
    struct span exif;
};

static size_t big_endian_16(const uint8_t *bytes)
{
    return (size_t)bytes[0] << 8 | bytes[1];
}

/* Passes coded data and markers that stand alone. Returns 0 if the bytes run out. */
static uint8_t next_marker(struct span *rest)
{
    while (rest->size >= 2) {
        const uint8_t *prefix = memchr(rest->data, MARKER_PREFIX, rest->size - 1);
        if (!prefix) {
            break;
        }
        uint8_t marker = prefix[1];
        *rest = span_after(*rest, (size_t)(prefix - rest->data) + 1);
        if (marker > MARKER_TEMPORARY && marker != MARKER_PREFIX &&
            (marker < MARKER_FIRST_RESTART || marker > MARKER_START)) {
            *rest = span_after(*rest, 1);
            return marker;
        }
    }
    return 0;
}

static void note_segment(struct outline *outline, uint8_t marker, struct span segment)
{
    struct span exif_tag = span_of("Exif\0", sizeof "Exif\0");
    bool is_frame = marker >= MARKER_FIRST_FRAME && marker <= MARKER_LAST_FRAME &&
                    marker != MARKER_HUFFMAN_TABLES && marker != MARKER_ARITHMETIC_TABLES;
    if (is_frame && outline->components == 0 && segment.size >= FRAME_BYTES) {
        outline->height = big_endian_16(segment.data + 1);
        outline->width = big_endian_16(segment.data + 3);
        outline->components = segment.data[5];
    } else if (marker == MARKER_EXIF && !outline->exif.data &&
               span_starts_with(segment, exif_tag)) {
        outline->exif = span_after(segment, exif_tag.size);
    } else if (marker == MARKER_SCAN) {
        outline->scans++;
    }
}

/* Returns whether the end marker was reached. */
static bool read_outline(struct span bytes, struct outline *outline)
{
    static const uint8_t padding[MOST_STRAY_BYTES + 2] = {[MOST_STRAY_BYTES] = MARKER_PREFIX,
                                                          MARKER_END};
    struct span rest = bytes;
    for (uint8_t marker = next_marker(&rest); marker != MARKER_END; marker = next_marker(&rest)) {
        size_t length = marker != 0 && rest.size >= 2 ? big_endian_16(rest.data) : 0;
        if (length < 2 || length > rest.size) {
            return false;
        }
        note_segment(outline, marker, span_of(rest.data + 2, length - 2));
        rest = span_after(rest, length);
    }
    outline->padded = bytes.size - rest.size >= sizeof padding &&
                      memcmp(rest.data - sizeof padding, padding, sizeof padding) == 0;
    return true;
}

static bool check_outline(const struct outline *outline, bool whole, struct error *error)
{
    if (outline->components > 0 && !picture_check_size(outline->width, outline->height, error)) {
        return false;
    }
    if (!whole || outline->components == 0 || outline->scans == 0) {
        return FAIL(error, ERROR_INVALID_PICTURE, "the JPEG is damaged (%s)",
                    whole ? "it has no image data" : "truncated: the file ends early");
    }
    uint64_t pixels = (uint64_t)outline->width * outline->height;
    if (outline->scans > MOST_SCANS || outline->scans * pixels > MOST_SCANNED_PIXELS ||
        (outline->scans > 1 && outline->components * pixels > MOST_HELD_SAMPLES)) {
        return FAIL(error, ERROR_PICTURE_TOO_LARGE,
                    "a %zux%zu JPEG in %zu scans is too costly to decode; save it as a baseline "
                    "JPEG",
                    outline->width, outline->height, outline->scans);
    }
    return true;
}

/* Coded data that is left over is a sign of damage, unless it is a camera's padding. */
static bool is_padding(const char *message, const struct outline *outline)
{
    const char *opening = "Corrupt JPEG data: ";
    if (!strstr(message, "extraneous bytes before marker") || !strstr(message, opening)) {
        return false;
    }
    unsigned long count = strtoul(strstr(message, opening) + strlen(opening), NULL, 10);
    unsigned long marker = strtoul(strrchr(message, ' '), NULL, 16);
    bool follows_coded_data = marker >= MARKER_FIRST_RESTART && marker <= MARKER_END;
    return !follows_coded_data || count <= MOST_STRAY_BYTES || outline->padded;
}

/* TurboJPEG fails on warnings too. Cameras cause these ones with pictures that are whole. */
static bool is_harmless(const char *message, const struct outline *outline)
{
    return is_padding(message, outline) ||
           strstr(message, "Invalid SOS parameters for sequential JPEG") ||
           strstr(message, "unknown JFIF revision");
}

static bool explain(const char *message, struct error *error)
{
    if (strstr(message, "Insufficient memory") || strstr(message, "Memory allocation failure")) {
        return error_no_memory(error);
    }
    if (strstr(message, "Unsupported JPEG")) {
        return FAIL(error, ERROR_UNSUPPORTED_FORMAT,
                    "this kind of JPEG is not supported (%s); save it as an ordinary 8-bit JPEG",
                    message);
    }
    return FAIL(error, ERROR_INVALID_PICTURE, "the JPEG is damaged (%s)", message);
}

static bool decompress(struct span bytes, const struct outline *outline, struct picture *picture,
                       struct error *error)
{
    tjhandle decoder = tjInitDecompress();
    if (!decoder) {
        return error_no_memory(error);
    }
    const struct engram_image *image = &picture->image;
    int layout = image->channels == 1 ? TJPF_GRAY : image->channels == CMYK ? TJPF_CMYK : TJPF_RGB;
    bool decoded = tjDecompress2(decoder, bytes.data, bytes.size, picture->pixels,
                                 (int)image->width, (int)image->stride, (int)image->height, layout,
                                 TJFLAG_ACCURATEDCT | TJFLAG_LIMITSCANS) == 0;
    if (!decoded) {
        const char *message = tjGetErrorStr2(decoder);
        decoded = is_harmless(message, outline) || explain(message, error);
    }
    tjDestroy(decoder);
    return decoded;
}

/* JPEG files hold their inks inverted, as Adobe's programs began doing: 255 is no ink. */
static void turn_cmyk_to_rgb(struct picture *picture)
{
    struct engram_image *image = &picture->image;
    uint8_t *pixels = picture->pixels;
    for (size_t i = 0; i < image->width * image->height; i++) {
        unsigned black = pixels[CMYK * i + 3];
        for (size_t channel = 0; channel < 3; channel++) {
            pixels[3 * i + channel] = (uint8_t)((pixels[CMYK * i + channel] * black + 127) / 255);
        }
    }
    image->channels = 3;
    image->stride = 3 * image->width;
}

bool picture_decode_jpeg(struct span bytes, struct picture *picture, struct error *error)
{
    struct outline outline = {0};
    bool whole = read_outline(bytes, &outline);
    size_t channels =
        outline.components == 1 || outline.components == CMYK ? outline.components : 3;
    if (!check_outline(&outline, whole, error) ||
        !picture_allocate(picture, outline.width, outline.height, channels, error) ||
        !decompress(bytes, &outline, picture, error)) {
        return false;
    }
    if (channels == CMYK) {
        turn_cmyk_to_rgb(picture);
    }
    return picture_turn_upright(picture, outline.exif, error);
}
