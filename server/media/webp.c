/* WebP through libwebp. Its demuxer finds the EXIF block, and the first frame of an animation. */
#include "server/media/canvas.h"

#include <webp/decode.h>
#include <webp/demux.h>

enum {
    RGBA = 4
};

static bool explain(VP8StatusCode status, struct error *error)
{
    return status == VP8_STATUS_OUT_OF_MEMORY
               ? error_no_memory(error)
               : picture_damaged(error, "WebP", "its image data cannot be decoded");
}

static bool paint_frame(const WebPIterator *frame, struct canvas *canvas, struct error *error)
{
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config)) {
        return FAIL(error, ERROR_INTERNAL, "libwebp is not the version that was built against");
    }
    config.output.colorspace = canvas->plan.has_alpha ? MODE_RGBA : MODE_RGB;
    VP8StatusCode status = WebPDecode(frame->fragment.bytes, frame->fragment.size, &config);
    struct canvas_run run = {.x = (size_t)frame->x_offset, .count = (size_t)config.output.width};
    size_t top = (size_t)frame->y_offset;
    size_t height = (size_t)config.output.height;
    bool ok = (status == VP8_STATUS_OK || explain(status, error)) &&
              ((run.x + run.count <= canvas->plan.width && top + height <= canvas->plan.height) ||
               picture_damaged(error, "WebP", "its frame is larger than its canvas"));
    if (ok && (run.count < canvas->plan.width || height < canvas->plan.height)) {
        canvas_clear(canvas);
    }
    const WebPRGBABuffer *rows = &config.output.u.RGBA;
    for (size_t y = 0; ok && y < height; y++) {
        run.y = top + y;
        canvas_paint(canvas, run, rows->rgba + y * (size_t)rows->stride);
    }
    WebPFreeDecBuffer(&config.output);
    return ok;
}

static bool read_exif(const WebPDemuxer *file, struct canvas *canvas, struct error *error)
{
    WebPChunkIterator chunk;
    if (!WebPDemuxGetChunk(file, "EXIF", 1, &chunk)) {
        return true;
    }
    struct span exif = span_of(chunk.chunk.bytes, chunk.chunk.size);
    struct span tag = span_of("Exif\0", sizeof "Exif\0"); /* some programs copy it from JPEG */
    WebPDemuxReleaseChunkIterator(&chunk);
    return exif_read(span_starts_with(exif, tag) ? span_after(exif, tag.size) : exif, &canvas->exif,
                     error);
}

static bool read_file(const WebPDemuxer *file, struct canvas *canvas, struct error *error)
{
    WebPIterator frame;
    if (!WebPDemuxGetFrame(file, 1, &frame)) {
        return picture_damaged(error, "WebP", "it has no image data");
    }
    struct canvas_plan plan = {
        .width = WebPDemuxGetI(file, WEBP_FF_CANVAS_WIDTH),
        .height = WebPDemuxGetI(file, WEBP_FF_CANVAS_HEIGHT),
        .colours = 3,
        .has_alpha = frame.has_alpha || WebPDemuxGetI(file, WEBP_FF_FORMAT_FLAGS) & ANIMATION_FLAG,
    };
    plan.scratch_bytes = plan.width * plan.height * 2 * RGBA; /* lossless holds a second copy */
    bool ok = read_exif(file, canvas, error) && canvas_open(canvas, plan, error) &&
              paint_frame(&frame, canvas, error);
    WebPDemuxReleaseIterator(&frame);
    return ok;
}

bool picture_decode_webp(struct span bytes, struct canvas *canvas, struct error *error)
{
    WebPDemuxState state = WEBP_DEMUX_PARSE_ERROR;
    WebPDemuxer *file = WebPDemuxPartial(&(WebPData){bytes.data, bytes.size}, &state);
    bool ok = file && state == WEBP_DEMUX_DONE
                  ? read_file(file, canvas, error)
                  : picture_damaged(error, "WebP",
                                    state == WEBP_DEMUX_PARSE_ERROR ? "its chunks are malformed"
                                                                    : PICTURE_TRUNCATED);
    WebPDemuxDelete(file);
    return ok;
}
