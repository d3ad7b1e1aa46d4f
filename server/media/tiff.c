/*
 * The first page of a TIFF, through libtiff. Grey, RGB and deep CMYK samples are painted from how
 * they are stored. libtiff converts the rest, but would cut deep samples to 8 bits.
 */
#include "server/base/limits.h"
#include "server/media/canvas.h"

#include <tiffio.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* Tiles may be far larger than their picture, and a pixel may have any number of samples. */
#define MOST_BLOCK_BYTES (4 * LIMIT_PICTURE_PIXELS)
#define MOST_STORED_BYTES (8 * LIMIT_PICTURE_PIXELS)

struct file {
    struct span bytes;
    uint64_t position;
    bool is_decoding;
    char fault[160]; /* the first while decoding, or the latest before */
};

/* How the samples lie: in blocks, which are strips or tiles. */
struct layout {
    uint32_t block_width;
    uint32_t block_height;
    uint16_t samples; /* of a pixel */
    size_t planes;    /* 1, unless each sample has its own */
    size_t sample_bytes;
    size_t block_bytes; /* in one plane */
    bool has_deep_inks; /* cyan, magenta, yellow and black, of 16 bits */
};

/* Before version 4.5 libtiff's handlers are global, so this tells them the file. */
static _Thread_local struct file *current_file;

__attribute__((format(printf, 2, 0))) static void on_error(const char *module, const char *format,
                                                           va_list arguments)
{
    (void)module;
    struct file *file = current_file;
    if (file && !(file->is_decoding && file->fault[0])) {
        vsnprintf(file->fault, sizeof file->fault, format, arguments);
    }
}

/* These codecs only warn of damage, and make up the pixels that they lack. */
__attribute__((format(printf, 2, 0))) static void on_warning(const char *module, const char *format,
                                                             va_list arguments)
{
    if (module && (strncmp(module, "Fax", 3) == 0 || strcmp(module, "JPEGLib") == 0 ||
                   strcmp(module, "PackBitsDecode") == 0 || strstr(format, "Improper JPEG"))) {
        on_error(module, format, arguments);
    }
}

__attribute__((constructor)) static void install_handlers(void)
{
    TIFFSetErrorHandler(on_error);
    TIFFSetWarningHandler(on_warning);
}

static tmsize_t on_read(thandle_t handle, void *target, tmsize_t wanted)
{
    struct file *file = handle;
    if (file->position >= file->bytes.size) {
        return 0;
    }
    struct span rest = span_after(file->bytes, file->position);
    size_t size = (size_t)wanted < rest.size ? (size_t)wanted : rest.size;
    memcpy(target, rest.data, size);
    file->position += size;
    return (tmsize_t)size;
}

static toff_t on_size(thandle_t handle)
{
    return ((const struct file *)handle)->bytes.size;
}

static toff_t on_seek(thandle_t handle, toff_t offset, int origin)
{
    struct file *file = handle;
    file->position = offset + (origin == SEEK_CUR   ? file->position
                               : origin == SEEK_END ? on_size(file)
                                                    : 0);
    return file->position;
}

static int on_close(thandle_t handle)
{
    (void)handle;
    return 0;
}

static bool explain(const struct file *file, struct error *error)
{
    return errno == ENOMEM
               ? error_no_memory(error)
               : picture_damaged(error, "TIFF", file->fault[0] ? file->fault : PICTURE_TRUNCATED);
}

static bool refuse_kind(const char *cause, struct error *error)
{
    return FAIL(error, ERROR_UNSUPPORTED_FORMAT,
                "this kind of TIFF is not supported (%s); save it as a PNG", cause);
}

static uint16_t short_field(TIFF *tiff, uint32_t tag)
{
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static uint32_t long_field(TIFF *tiff, uint32_t tag)
{
    uint32_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static bool read_layout(TIFF *tiff, const struct canvas_plan *plan, struct layout *layout,
                        struct error *error)
{
    bool is_tiled = TIFFIsTiled(tiff);
    *layout = (struct layout){
        .block_width = long_field(tiff, is_tiled ? TIFFTAG_TILEWIDTH : TIFFTAG_IMAGEWIDTH),
        .block_height = long_field(tiff, is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP),
        .samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL),
        .sample_bytes = short_field(tiff, TIFFTAG_BITSPERSAMPLE) / 8U,
        .block_bytes = is_tiled ? TIFFTileSize64(tiff) : TIFFStripSize64(tiff),
    };
    layout->has_deep_inks = short_field(tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_SEPARATED &&
                            short_field(tiff, TIFFTAG_INKSET) == INKSET_CMYK &&
                            layout->sample_bytes == sizeof(uint16_t);
    layout->planes =
        short_field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? layout->samples : 1;
    uint64_t blocks = is_tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    if (layout->block_bytes == 0 || layout->block_width == 0 || layout->block_height == 0) {
        return picture_damaged(error, "TIFF", "its strips or tiles have no size");
    }
    return (layout->block_bytes <= MOST_BLOCK_BYTES / layout->planes &&
            blocks * layout->block_bytes <= MOST_STORED_BYTES) ||
           FAIL(error, ERROR_PICTURE_TOO_LARGE,
                "the strips or tiles of this %zux%zu TIFF are too costly to decode; save it as a "
                "PNG",
                plan->width, plan->height);
}

/* Returns false, and leaves `*plan` as it is, unless the samples can be painted as they are. */
static bool plan_samples(TIFF *tiff, const struct layout *layout, struct canvas_plan *plan)
{
    static const struct {
        uint16_t format, bits;
        enum sample_type type;
    } types[] = {
        {SAMPLEFORMAT_UINT, 8, SAMPLE_UINT8}, {SAMPLEFORMAT_UINT, 16, SAMPLE_UINT16},
        {SAMPLEFORMAT_INT, 16, SAMPLE_INT16}, {SAMPLEFORMAT_UINT, 32, SAMPLE_UINT32},
        {SAMPLEFORMAT_INT, 32, SAMPLE_INT32}, {SAMPLEFORMAT_IEEEFP, 32, SAMPLE_FLOAT},
    };
    size_t i = 0;
    while (i < COUNT_OF(types) && (types[i].format != short_field(tiff, TIFFTAG_SAMPLEFORMAT) ||
                                   types[i].bits != short_field(tiff, TIFFTAG_BITSPERSAMPLE))) {
        i++;
    }
    uint16_t photometric = UINT16_MAX;
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    size_t colours = layout->has_deep_inks ? 4 : photometric == PHOTOMETRIC_RGB ? 3 : 1;
    bool is_inverted = photometric == PHOTOMETRIC_MINISWHITE;
    if (i == COUNT_OF(types) || (photometric > PHOTOMETRIC_RGB && !layout->has_deep_inks) ||
        layout->samples < colours || (is_inverted && types[i].type == SAMPLE_UINT8)) {
        return false;
    }
    uint16_t extra_count = 0;
    const uint16_t *extras = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    plan->colours = colours > 1 ? 3 : 1;
    plan->type = types[i].type;
    plan->is_inverted = is_inverted;
    plan->has_alpha =
        layout->samples > colours && extra_count > 0 && extras[0] != EXTRASAMPLE_UNSPECIFIED;
    plan->is_premultiplied = plan->has_alpha && extras[0] == EXTRASAMPLE_ASSOCALPHA;
    return true;
}

/* Turns a row of inks into red, green and blue, and moves up any alpha. */
static void mix_inks(uint16_t *pixel, struct canvas_run run, bool has_alpha)
{
    const ptrdiff_t step = run.channel_step;
    for (size_t x = 0; x < run.count; x++, pixel += run.pixel_step) {
        uint32_t light = UINT16_MAX - pixel[3 * step];
        for (ptrdiff_t i = 0; i < 3; i++) {
            pixel[i * step] = (uint16_t)(light * (UINT16_MAX - pixel[i * step]) / UINT16_MAX);
        }
        pixel[3 * step] = has_alpha ? pixel[4 * step] : 0;
    }
}

/* Reads the block with this corner into `block`, one plane after another, and paints it. */
static bool paint_block(TIFF *tiff, const struct layout *layout, uint32_t left, uint32_t top,
                        uint8_t *block, struct canvas *canvas)
{
    size_t width = canvas->plan.width - left;
    size_t height = canvas->plan.height - top;
    height = height < layout->block_height ? height : layout->block_height;
    struct canvas_run run = {
        .x = left,
        .count = width < layout->block_width ? width : layout->block_width,
        .pixel_step = layout->samples / layout->planes,
        .channel_step =
            layout->planes > 1 ? (ptrdiff_t)(layout->block_bytes / layout->sample_bytes) : 1,
    };
    size_t row_bytes = layout->block_width * run.pixel_step * layout->sample_bytes;
    for (size_t plane = 0; plane < layout->planes; plane++) {
        uint8_t *target = block + plane * layout->block_bytes;
        tmsize_t size = (tmsize_t)layout->block_bytes;
        size = TIFFIsTiled(tiff)
                   ? TIFFReadTile(tiff, target, left, top, 0, (uint16_t)plane)
                   : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, (uint16_t)plane),
                                          target, size);
        if (size < (tmsize_t)(height * row_bytes)) {
            return false;
        }
    }
    for (size_t y = 0; y < height; y++) {
        run.y = top + y;
        if (layout->has_deep_inks) {
            mix_inks((void *)(block + y * row_bytes), run, canvas->plan.has_alpha);
        }
        canvas_paint(canvas, run, block + y * row_bytes);
    }
    return true;
}

static bool paint_samples(TIFF *tiff, const struct layout *layout, void *block,
                          struct canvas *canvas)
{
    for (size_t top = 0; top < canvas->plan.height; top += layout->block_height) {
        for (size_t left = 0; left < canvas->plan.width; left += layout->block_width) {
            if (!paint_block(tiff, layout, (uint32_t)left, (uint32_t)top, block, canvas)) {
                return false;
            }
        }
    }
    return true;
}

static bool paint_converted(TIFF *tiff, uint32_t *raster, struct canvas *canvas)
{
    const struct canvas_plan *plan = &canvas->plan;
    /* Asked for the stored orientation, it turns nothing. It could not swap rows and columns. */
    if (!TIFFReadRGBAImageOriented(tiff, (uint32_t)plan->width, (uint32_t)plan->height, raster,
                                   (int)canvas->exif.orientation, true)) {
        return false;
    }
    for (size_t y = 0; y < plan->height; y++) {
        struct canvas_run run = {.y = y, .count = plan->width, .pixel_step = sizeof *raster};
        canvas_paint(canvas, run, raster + y * plan->width);
    }
    return true;
}

static bool read_page(TIFF *tiff, struct file *file, struct canvas *canvas, struct error *error)
{
    char cause[1024]; /* the size that libtiff asks for */
    struct layout layout;
    struct canvas_plan plan = {long_field(tiff, TIFFTAG_IMAGEWIDTH),
                               long_field(tiff, TIFFTAG_IMAGELENGTH), .colours = 3};
    if (long_field(tiff, TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) {
        return refuse_kind("it starts with a preview, as a camera's raw file does", error);
    }
    if (!TIFFIsCODECConfigured(short_field(tiff, TIFFTAG_COMPRESSION))) {
        return refuse_kind("its compression is unknown", error);
    }
    if (!picture_check_size(plan.width, plan.height, error) ||
        !read_layout(tiff, &plan, &layout, error)) {
        return false;
    }
    bool is_direct = plan_samples(tiff, &layout, &plan);
    TIFFRGBAImage converter = {0};
    if (!is_direct && !TIFFRGBAImageBegin(&converter, tiff, true, cause)) {
        return refuse_kind(cause, error);
    }
    TIFFRGBAImageEnd(&converter);
    size_t block_bytes = layout.planes * layout.block_bytes;
    size_t raster_bytes = is_direct ? 0 : plan.width * plan.height * sizeof(uint32_t);
    plan.scratch_bytes = block_bytes + raster_bytes;
    canvas->exif.orientation = short_field(tiff, TIFFTAG_ORIENTATION);
    if (!canvas_open(canvas, plan, error)) {
        return false;
    }
    canvas->picture->cost +=
        (TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff)) *
        layout.block_bytes / sizeof(uint32_t);
    void *scratch = calloc(1, is_direct ? block_bytes : raster_bytes);
    if (!scratch) {
        return error_no_memory(error);
    }
    *file = (struct file){file->bytes, file->position, .is_decoding = true};
    bool painted = is_direct ? paint_samples(tiff, &layout, scratch, canvas)
                             : paint_converted(tiff, scratch, canvas);
    bool ok = (painted && !file->fault[0]) || explain(file, error);
    free(scratch);
    return ok;
}

bool picture_decode_tiff(struct span bytes, struct canvas *canvas, struct error *error)
{
    struct file file = {.bytes = bytes};
    current_file = &file;
    errno = 0;
    /* It never writes to a file that is open to read, but insists on a function for that. */
    TIFF *tiff = TIFFClientOpen("TIFF", "rm", &file, on_read, on_read, on_seek, on_close, on_size,
                                NULL, NULL);
    bool ok = tiff ? read_page(tiff, &file, canvas, error) : explain(&file, error);
    if (tiff) {
        TIFFClose(tiff);
    }
    current_file = NULL;
    return ok;
}
