/* PNG through libpng's full API: the simplified one applies gamma and accepts any size. */
#include "server/base/limits.h"
#include "server/media/canvas.h"

#include <png.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    SIGNATURE_BYTES = 8,
    /* libpng inflates whatever follows the last row, which could be gigabytes. */
    MOST_BYTES_AFTER_ROWS = 64 * 1024,

    BIT_DEPTH = 8,
    FASTEST_LEVEL = 1,
    MEMORY_LEVEL = 4, /* zlib's default spends longer clearing its tables than on a small picture */
};

struct decoder {
    png_struct *png;
    png_info *info;
    struct span rest;
    size_t allowance; /* how much more libpng may read */
    uint8_t *row;
    bool no_memory;
    char warning[128]; /* the latest */
    struct error *error;
};

/* The pixels that one pass of an interlaced picture holds. */
struct pass {
    size_t left;
    size_t top;
    size_t x_step;
    size_t y_step;
};

static const struct pass whole[] = {{0, 0, 1, 1}};
static const struct pass adam7[] = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                    {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};

static void *allocate(png_struct *png, png_alloc_size_t size)
{
    struct decoder *decoder = png_get_mem_ptr(png);
    void *block = malloc(size);
    decoder->no_memory |= !block;
    return block;
}

static void release(png_struct *png, void *block)
{
    (void)png;
    free(block);
}

static void on_error(png_struct *png, const char *message)
{
    struct decoder *decoder = png_get_error_ptr(png);
    /* What is wrong with a header is told only in the warning before. */
    bool vague = strcmp(message, "Invalid IHDR data") == 0;
    picture_damaged(decoder->error, "PNG", vague ? decoder->warning : message);
    png_longjmp(png, 1);
}

static void on_warning(png_struct *png, const char *message)
{
    struct decoder *decoder = png_get_error_ptr(png);
    snprintf(decoder->warning, sizeof decoder->warning, "%s", message);
}

static void on_read(png_struct *png, png_byte *target, size_t size)
{
    struct decoder *decoder = png_get_io_ptr(png);
    if (size > decoder->rest.size) {
        png_error(png, PICTURE_TRUNCATED);
    }
    if (size > decoder->allowance) {
        png_error(png, "far more image data than its size calls for");
    }
    memcpy(target, decoder->rest.data, size);
    decoder->rest = span_after(decoder->rest, size);
    decoder->allowance -= size;
}

static void on_row_inflated(png_struct *png, png_row_info *info, png_byte *row)
{
    (void)info, (void)row;
    struct decoder *decoder = png_get_io_ptr(png);
    decoder->allowance = MOST_BYTES_AFTER_ROWS;
}

static void read_row(struct decoder *decoder, uint8_t *row)
{
    png_read_row(decoder->png, row, NULL);
    decoder->allowance = SIZE_MAX;
}

static void read_pass(struct decoder *decoder, struct pass pass, struct canvas *canvas)
{
    const struct canvas_plan *plan = &canvas->plan;
    bool is_ready = pass.x_step == 1 && !plan->has_alpha && plan->type == SAMPLE_UINT8;
    for (size_t y = pass.top; y < plan->height && pass.left < plan->width; y += pass.y_step) {
        read_row(decoder, is_ready ? canvas_pixel(canvas, 0, y) : decoder->row);
        if (!is_ready) {
            size_t count = (plan->width - pass.left + pass.x_step - 1) / pass.x_step;
            canvas_paint(canvas, (struct canvas_run){pass.left, y, count, .x_step = pass.x_step},
                         decoder->row);
        }
    }
}

static void configure(struct decoder *decoder)
{
    png_struct *png = decoder->png;
    png_set_read_fn(png, decoder, on_read);
    png_set_read_user_transform_fn(png, on_row_inflated);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* ours has the better message */
    png_set_chunk_malloc_max(png, LIMIT_BODY_BYTES);
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    /* Text and colour profiles are passed over without being inflated. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (const png_byte *)"eXIf", 1);
}

static bool read_exif(const struct decoder *decoder, struct canvas *canvas)
{
    png_byte *exif = NULL;
    png_uint_32 size = 0;
    png_get_eXIf_1(decoder->png, decoder->info, &size, &exif);
    return exif_read(span_of(exif, size), &canvas->exif, decoder->error);
}

static bool read_picture(struct decoder *decoder, struct canvas *canvas)
{
    png_struct *png = decoder->png;
    png_info *info = decoder->info;
    png_read_info(png, info);
    int type = png_get_color_type(png, info);
    struct canvas_plan plan = {
        .width = png_get_image_width(png, info),
        .height = png_get_image_height(png, info),
        .colours = type & PNG_COLOR_MASK_COLOR ? 3 : 1,
        .has_alpha = type & PNG_COLOR_MASK_ALPHA || png_get_valid(png, info, PNG_INFO_tRNS),
        .type = png_get_bit_depth(png, info) == 16 ? SAMPLE_UINT16 : SAMPLE_UINT8,
    };
    if (!read_exif(decoder, canvas) || !canvas_open(canvas, plan, decoder->error)) {
        return false;
    }
    png_set_expand(png);
    png_set_swap(png);
    png_read_update_info(png, info);
    decoder->row = png_malloc(png, png_get_rowbytes(png, info));

    bool interlaced = png_get_interlace_type(png, info) == PNG_INTERLACE_ADAM7;
    for (size_t i = 0; i < (interlaced ? COUNT_OF(adam7) : COUNT_OF(whole)); i++) {
        read_pass(decoder, interlaced ? adam7[i] : whole[i], canvas);
    }
    png_read_end(png, info);
    return read_exif(decoder, canvas); /* some programs put it after the pixels */
}

/* libpng's errors jump back to here. */
static bool try_to_read(struct decoder *decoder, struct canvas *canvas)
{
    if (setjmp(png_jmpbuf(decoder->png))) {
        return false;
    }
    configure(decoder);
    return read_picture(decoder, canvas);
}

bool picture_decode_png(struct span bytes, struct canvas *canvas, struct error *error)
{
    if (bytes.size < SIGNATURE_BYTES || png_sig_cmp(bytes.data, 0, SIGNATURE_BYTES) != 0) {
        return FAIL(error, ERROR_INVALID_PICTURE,
                    "the PNG's signature is damaged, as when a file is sent as text; send its "
                    "bytes unchanged (with curl, --data-binary and not -d)");
    }
    struct decoder decoder = {.rest = bytes, .allowance = SIZE_MAX, .error = error};
    decoder.png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &decoder, on_error, on_warning,
                                           &decoder, allocate, release);
    decoder.info = png_create_info_struct(decoder.png);
    bool decoded = decoder.info && try_to_read(&decoder, canvas);
    png_free(decoder.png, decoder.row);
    png_destroy_read_struct(&decoder.png, &decoder.info, NULL);
    /* Even after success: libpng drops a chunk, such as eXIf, that it has no memory for. */
    return decoder.no_memory ? error_no_memory(error) : decoded;
}

static void on_write_error(png_struct *png, const char *message)
{
    (void)message;
    png_longjmp(png, 1);
}

static void on_write_warning(png_struct *png, const char *message)
{
    (void)png, (void)message;
}

static void on_write(png_struct *png, png_byte *data, size_t size)
{
    buffer_append(png_get_io_ptr(png), data, size);
}

static void on_flush(png_struct *png)
{
    (void)png;
}

static void write_image(png_struct *png, png_info *info, const struct engram_image *image)
{
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_compression_level(png, FASTEST_LEVEL);
    png_set_compression_mem_level(png, MEMORY_LEVEL);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_NONE);
    png_set_IHDR(png, info, (png_uint_32)image->width, (png_uint_32)image->height, BIT_DEPTH,
                 image->channels == 1   ? PNG_COLOR_TYPE_GRAY
                 : image->channels == 3 ? PNG_COLOR_TYPE_RGB
                                        : PNG_COLOR_TYPE_RGBA,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
    png_write_info(png, info);
    for (size_t y = 0; y < image->height; y++) {
        png_write_row(png, image->pixels + y * image->stride);
    }
    png_write_end(png, NULL);
}

/* libpng's errors jump back to here. */
static bool try_to_write(png_struct *png, png_info *info, const struct engram_image *image)
{
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    write_image(png, info, image);
    return true;
}

bool picture_encode_png(const struct engram_image *image, struct buffer *png, struct error *error)
{
    if (!picture_check_size(image->width, image->height, error)) {
        return false;
    }
    png_struct *writer =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_write_error, on_write_warning);
    png_info *info = png_create_info_struct(writer);
    png_set_write_fn(writer, png, on_write, on_flush);
    bool written = info && try_to_write(writer, info, image) && !png->failed;
    png_destroy_write_struct(&writer, &info);
    return written || error_no_memory(error);
}
