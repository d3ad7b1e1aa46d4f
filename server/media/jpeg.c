/*
 * JPEG through libjpeg. Its markers are walked first, for what libjpeg would tell only after the
 * work: whether the file is whole, and how much time and memory decoding would take.
 */
#include "server/base/limits.h"
#include "server/media/canvas.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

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
    SCANS_OF_A_PASS = 8, /* so many cost about as much as a baseline picture */
    MOST_STRAY_BYTES = 8,

    QUALITY = 95, /* of what is written */
    PIECE_BYTES = 16384,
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
        return picture_damaged(error, "JPEG", whole ? "it has no image data" : PICTURE_TRUNCATED);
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

struct decoder {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr faults;
    const struct outline *outline;
    struct error *error;
    jmp_buf escape;
};

static void on_error(j_common_ptr jpeg)
{
    struct decoder *decoder = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY) {
        error_no_memory(decoder->error);
    } else if (jpeg->err->msg_code == JERR_SOF_UNSUPPORTED ||
               jpeg->err->msg_code == JERR_BAD_PRECISION) {
        error_set(decoder->error, ERROR_UNSUPPORTED_FORMAT,
                  "this kind of JPEG is not supported (%s); save it as an ordinary 8-bit JPEG",
                  message);
    } else {
        picture_damaged(decoder->error, "JPEG", message);
    }
    longjmp(decoder->escape, 1);
}

/* Cameras cause these warnings with pictures that are whole. */
static bool is_harmless(const struct jpeg_error_mgr *warning, const struct outline *outline)
{
    if (warning->msg_code != JWRN_EXTRANEOUS_DATA) {
        return warning->msg_code == JWRN_NOT_SEQUENTIAL || warning->msg_code == JWRN_JFIF_MAJOR;
    }
    /* Coded data that is left over is a sign of damage, unless it is padding. */
    int count = warning->msg_parm.i[0];
    int marker = warning->msg_parm.i[1];
    bool follows_coded_data = marker >= MARKER_FIRST_RESTART && marker <= MARKER_END;
    return !follows_coded_data || count <= MOST_STRAY_BYTES ||
           (marker == MARKER_END && outline->padded);
}

/* After a warning libjpeg makes up the pixels that it lacks, so each one is judged. */
static void on_message(j_common_ptr jpeg, int level)
{
    const struct decoder *decoder = jpeg->client_data;
    if (level < 0 && !is_harmless(jpeg->err, decoder->outline)) {
        on_error(jpeg);
    }
}

/* JPEG files hold their inks inverted, as Adobe's programs began doing: 255 is no ink. */
static void turn_cmyk_to_rgb(const uint8_t *inks, size_t width, uint8_t *row)
{
    for (size_t x = 0; x < width; x++) {
        unsigned black = inks[CMYK * x + 3];
        for (size_t channel = 0; channel < 3; channel++) {
            row[3 * x + channel] = (uint8_t)((inks[CMYK * x + channel] * black + 127) / 255);
        }
    }
}

static void read_rows(struct jpeg_decompress_struct *jpeg, struct canvas *canvas)
{
    const struct canvas_plan *plan = &canvas->plan;
    jpeg_read_header(jpeg, TRUE);
    bool is_cmyk = jpeg->num_components == CMYK;
    jpeg->out_color_space = is_cmyk ? JCS_CMYK : plan->colours == 1 ? JCS_GRAYSCALE : JCS_RGB;
    if (jpeg->image_width != plan->width || jpeg->image_height != plan->height) {
        ERREXIT(jpeg, JERR_SOF_DUPLICATE);
    }
    jpeg_start_decompress(jpeg);
    JSAMPARRAY inks = is_cmyk ? jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE,
                                                        CMYK * jpeg->image_width, 1)
                              : NULL;
    while (jpeg->output_scanline < jpeg->output_height) {
        uint8_t *row = canvas_pixel(canvas, 0, jpeg->output_scanline);
        jpeg_read_scanlines(jpeg, inks ? inks : &row, 1);
        if (inks) {
            turn_cmyk_to_rgb(inks[0], plan->width, row);
        }
    }
    jpeg_finish_decompress(jpeg);
}

/* libjpeg's errors jump back to here. */
static bool try_to_read(struct decoder *decoder, struct span bytes, struct canvas *canvas)
{
    decoder->jpeg.err = jpeg_std_error(&decoder->faults);
    decoder->jpeg.client_data = decoder;
    decoder->faults.error_exit = on_error;
    decoder->faults.emit_message = on_message;
    if (setjmp(decoder->escape)) {
        return false;
    }
    jpeg_create_decompress(&decoder->jpeg);
    jpeg_mem_src(&decoder->jpeg, bytes.data, bytes.size);
    read_rows(&decoder->jpeg, canvas);
    return true;
}

bool picture_decode_jpeg(struct span bytes, struct canvas *canvas, struct error *error)
{
    struct outline outline = {0};
    bool whole = read_outline(bytes, &outline);
    size_t pixels = outline.width * outline.height;
    struct canvas_plan plan = {
        .width = outline.width,
        .height = outline.height,
        .colours = outline.components == 1 ? 1 : 3,
        .scratch_bytes = outline.scans > 1 ? pixels * outline.components * sizeof(JCOEF) : 0,
    };
    if (!check_outline(&outline, whole, error) || !exif_read(outline.exif, &canvas->exif, error) ||
        !canvas_open(canvas, plan, error)) {
        return false;
    }
    canvas->picture->cost += pixels * (outline.scans / SCANS_OF_A_PASS);
    struct decoder decoder = {.outline = &outline, .error = error};
    bool ok = try_to_read(&decoder, bytes, canvas);
    jpeg_destroy_decompress(&decoder.jpeg);
    return ok;
}

struct encoding {
    struct jpeg_compress_struct info; /* first, so that it leads back to the whole */
    struct jpeg_error_mgr errors;
    struct jpeg_destination_mgr destination;
    jmp_buf escape;
    struct buffer *jpeg;
    uint8_t piece[PIECE_BYTES];
};

/* With a valid picture, only an allocation can fail. */
static void on_write_error(j_common_ptr info)
{
    longjmp(((struct encoding *)info)->escape, 1);
}

static void begin_piece(j_compress_ptr info)
{
    info->dest->next_output_byte = ((struct encoding *)info)->piece;
    info->dest->free_in_buffer = PIECE_BYTES;
}

static boolean keep_full_piece(j_compress_ptr info)
{
    struct encoding *encoding = (struct encoding *)info;
    buffer_append(encoding->jpeg, encoding->piece, PIECE_BYTES);
    begin_piece(info);
    return TRUE;
}

static void keep_last_piece(j_compress_ptr info)
{
    struct encoding *encoding = (struct encoding *)info;
    buffer_append(encoding->jpeg, encoding->piece, PIECE_BYTES - info->dest->free_in_buffer);
}

static bool compress(struct encoding *encoding, const struct engram_image *image)
{
    struct jpeg_compress_struct *info = &encoding->info;
    if (setjmp(encoding->escape) != 0) {
        return false;
    }
    jpeg_create_compress(info);
    info->dest = &encoding->destination;
    info->image_width = (JDIMENSION)image->width;
    info->image_height = (JDIMENSION)image->height;
    info->input_components = (int)image->channels;
    info->in_color_space = image->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(info);
    jpeg_set_quality(info, QUALITY, TRUE);
    /* Colour at full resolution, which small objects need. */
    info->comp_info[0].h_samp_factor = info->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(info, TRUE);
    while (info->next_scanline < info->image_height) {
        JSAMPROW row = (JSAMPROW)image->pixels + info->next_scanline * image->stride;
        jpeg_write_scanlines(info, &row, 1);
    }
    jpeg_finish_compress(info);
    return true;
}

bool picture_encode_jpeg(const struct engram_image *image, struct buffer *jpeg, struct error *error)
{
    if (image->width > JPEG_MAX_DIMENSION || image->height > JPEG_MAX_DIMENSION) {
        return FAIL(error, ERROR_PICTURE_TOO_LARGE,
                    "a frame that is kept has at most %ld pixels a side; cut it into parts",
                    JPEG_MAX_DIMENSION);
    }
    struct encoding encoding = {
        .destination = {NULL, 0, begin_piece, keep_full_piece, keep_last_piece},
        .jpeg = jpeg,
    };
    encoding.info.err = jpeg_std_error(&encoding.errors);
    encoding.errors.error_exit = on_write_error;
    bool ok = compress(&encoding, image) && !jpeg->failed;
    jpeg_destroy_compress(&encoding.info);
    return ok || error_no_memory(error);
}
