/* The first frame of a GIF, through giflib, a row at a time. */
#include "server/media/canvas.h"

#include <gif_lib.h>

#include <stdlib.h>

enum {
    RGBA = 4
};

struct pass {
    size_t top;
    size_t step;
};

static const struct pass whole[] = {{0, 1}};
static const struct pass interlaced[] = {{0, 8}, {4, 8}, {2, 4}, {1, 2}};

static int on_read(GifFileType *gif, GifByteType *target, int wanted)
{
    struct span *rest = gif->UserData;
    size_t size = (size_t)wanted < rest->size ? (size_t)wanted : rest->size;
    memcpy(target, rest->data, size);
    *rest = span_after(*rest, size);
    return (int)size;
}

static bool explain(int code, const struct span *rest, struct error *error)
{
    if (code == D_GIF_ERR_NOT_ENOUGH_MEM) {
        return error_no_memory(error);
    }
    const char *cause = rest->size == 0 ? PICTURE_TRUNCATED : GifErrorString(code);
    return picture_damaged(error, "GIF", cause ? cause : "it has no image data");
}

static bool read_extension(GifFileType *gif, GraphicsControlBlock *control)
{
    int code = 0;
    GifByteType *block = NULL; /* its length, and then its bytes */
    bool ok = DGifGetExtension(gif, &code, &block) == GIF_OK;
    if (ok && block && code == GRAPHICS_EXT_FUNC_CODE) {
        DGifExtensionToGCB(block[0], block + 1, control);
    }
    while (ok && block) {
        ok = DGifGetExtensionNext(gif, &block) == GIF_OK;
    }
    return ok;
}

static bool find_frame(GifFileType *gif, GraphicsControlBlock *control)
{
    GifRecordType type = UNDEFINED_RECORD_TYPE;
    do {
        if (DGifGetRecordType(gif, &type) != GIF_OK) {
            return false;
        }
    } while (type == EXTENSION_RECORD_TYPE && read_extension(gif, control));
    return type == IMAGE_DESC_RECORD_TYPE && DGifGetImageDesc(gif) == GIF_OK;
}

/* Reads the next row as RGBA. */
static bool read_row(GifFileType *gif, int transparent, uint8_t *row, struct error *error)
{
    const ColorMapObject *palette = gif->Image.ColorMap ? gif->Image.ColorMap : gif->SColorMap;
    if (DGifGetLine(gif, row, gif->Image.Width) != GIF_OK) {
        return explain(gif->Error, gif->UserData, error);
    }
    for (size_t x = (size_t)gif->Image.Width; x-- > 0;) {
        int index = row[x];
        if (index == transparent) {
            memset(row + RGBA * x, 0, RGBA);
        } else if (palette && index < palette->ColorCount) {
            GifColorType colour = palette->Colors[index];
            memcpy(row + RGBA * x, (uint8_t[]){colour.Red, colour.Green, colour.Blue, UINT8_MAX},
                   RGBA);
        } else {
            return picture_damaged(error, "GIF", "a pixel's colour is not in its palette");
        }
    }
    return true;
}

static bool paint_frame(GifFileType *gif, int transparent, struct canvas *canvas,
                        struct error *error)
{
    const GifImageDesc *frame = &gif->Image;
    const struct pass *passes = frame->Interlace ? interlaced : whole;
    struct canvas_run run = {.x = (size_t)frame->Left, .count = (size_t)frame->Width};
    uint8_t *row = malloc(RGBA * run.count);
    bool ok = row || error_no_memory(error);
    for (size_t i = 0; i < (frame->Interlace ? COUNT_OF(interlaced) : COUNT_OF(whole)); i++) {
        for (size_t y = passes[i].top; ok && y < (size_t)frame->Height; y += passes[i].step) {
            run.y = (size_t)frame->Top + y;
            ok = read_row(gif, transparent, row, error);
            if (ok) {
                canvas_paint(canvas, run, row);
            }
        }
    }
    free(row);
    return ok;
}

/* As in browsers, the screen grows to hold a frame that spills over it. */
static size_t screen_side(int screen, int frame_end)
{
    return (size_t)(screen > frame_end ? screen : frame_end);
}

static bool read_file(GifFileType *gif, struct canvas *canvas, struct error *error)
{
    GraphicsControlBlock control = {.TransparentColor = NO_TRANSPARENT_COLOR};
    if (!find_frame(gif, &control)) {
        return explain(gif->Error, gif->UserData, error);
    }
    const GifImageDesc *frame = &gif->Image;
    struct canvas_plan plan = {
        .width = screen_side(gif->SWidth, frame->Left + frame->Width),
        .height = screen_side(gif->SHeight, frame->Top + frame->Height),
        .colours = 3,
        .has_alpha = true,
    };
    if (!picture_check_size((size_t)frame->Width, (size_t)frame->Height, error) ||
        !canvas_open(canvas, plan, error)) {
        return false;
    }
    if ((size_t)frame->Width < plan.width || (size_t)frame->Height < plan.height) {
        canvas_clear(canvas);
    }
    return paint_frame(gif, control.TransparentColor, canvas, error);
}

bool picture_decode_gif(struct span bytes, struct canvas *canvas, struct error *error)
{
    int code = 0;
    GifFileType *gif = DGifOpen(&bytes, on_read, &code);
    if (!gif) {
        return explain(code, &bytes, error);
    }
    bool ok = read_file(gif, canvas, error);
    DGifCloseFile(gif, &code);
    return ok;
}
