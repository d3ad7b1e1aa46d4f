#include "server/media/picture.h"

#include <png.h>

enum {
    BIT_DEPTH = 8,
    FASTEST_LEVEL = 1,
    MEMORY_LEVEL = 4, /* zlib's default spends longer clearing its tables than on a small picture */
};

static void on_error(png_struct *png, const char *message)
{
    (void)message;
    png_longjmp(png, 1);
}

static void on_warning(png_struct *png, const char *message)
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
                 image->channels == 1 ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGB,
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
    png_struct *writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    png_info *info = png_create_info_struct(writer);
    png_set_write_fn(writer, png, on_write, on_flush);
    bool written = info && try_to_write(writer, info, image) && !png->failed;
    png_destroy_write_struct(&writer, &info);
    return written || error_no_memory(error);
}
