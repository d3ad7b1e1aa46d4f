#include "server/media/format.h"

#include <ctype.h>
#include <strings.h>

enum {
    TAR_BLOCK = 512,
    TAR_CHECKSUM_AT = 148,
    TAR_CHECKSUM_SIZE = 8,
    TAR_MAGIC_AT = 257,
    TS_PACKET = 188,
};

struct identity {
    enum format format;
    const char *name;
};

/* A '_' stands for any byte. Each is long enough, or odd enough, that text does not start so. */
#define SIGNATURE(pattern, format, name)                                                           \
    {                                                                                              \
        pattern, sizeof(pattern) - 1,                                                              \
        {                                                                                          \
            FORMAT_##format, name                                                                  \
        }                                                                                          \
    }

static const struct signature {
    const char *pattern;
    size_t size;
    struct identity identity;
} signatures[] = {
    SIGNATURE("\x89PNG", PNG, "PNG"),
    SIGNATURE("________\0\0\0_IHDR", PNG, "PNG"),
    SIGNATURE("\xC2\x89PNG", PNG, "PNG"),     /* read as Latin-1 text */
    SIGNATURE("\xEF\xBF\xBDPNG", PNG, "PNG"), /* read as UTF-8 text */
    SIGNATURE("\xFF\xD8\xFF", JPEG, "JPEG"),
    SIGNATURE("\x1F\x8B\x08", GZIP, "gzip"),
    SIGNATURE("PK\3\4", ZIP, "zip"),
    SIGNATURE("PK\5\6", ZIP, "zip"),
    SIGNATURE("PK\7\10", ZIP, "zip"),
    SIGNATURE("GIF87a", GIF, "GIF"),
    SIGNATURE("GIF89a", GIF, "GIF"),
    SIGNATURE("BM___________\0_\0\0\0", BMP, "BMP"),
    SIGNATURE("II*\0____CR\2\0", OTHER_PICTURE, "Canon raw"),
    SIGNATURE("II*\0", TIFF, "TIFF"),
    SIGNATURE("MM\0*", TIFF, "TIFF"),
    SIGNATURE("II+\0", TIFF, "TIFF"),
    SIGNATURE("MM\0+", TIFF, "TIFF"),
    SIGNATURE("RIFF____WEBP", WEBP, "WebP"),
    SIGNATURE("\0___ftypavi", OTHER_PICTURE, "AVIF"),
    SIGNATURE("\0___ftyphei", OTHER_PICTURE, "HEIC"),
    SIGNATURE("\0___ftyphev", OTHER_PICTURE, "HEIC"),
    SIGNATURE("\0___ftypm_f1", OTHER_PICTURE, "HEIF"),
    SIGNATURE("\0___ftypcrx", OTHER_PICTURE, "Canon raw"),
    SIGNATURE("\0___ftyp", MP4, "MP4"),
    SIGNATURE("\0___moov", MP4, "MOV"),
    SIGNATURE("\0___wide", MP4, "MOV"),
    SIGNATURE("\x1A\x45\xDF\xA3", MKV, "MKV"),
    SIGNATURE("RIFF____AVI ", AVI, "AVI"),
    SIGNATURE("\xFF\x0A", OTHER_PICTURE, "JPEG XL"),
    SIGNATURE("\0\0\0\x0CJXL ", OTHER_PICTURE, "JPEG XL"),
    SIGNATURE("\0\0\0\x0CjP  ", OTHER_PICTURE, "JPEG 2000"),
    SIGNATURE("\xFF\x4F\xFF\x51", OTHER_PICTURE, "JPEG 2000"),
    SIGNATURE("\0\0\1\0_\0___\0_\0_\0", OTHER_PICTURE, "ICO"),
    SIGNATURE("8BPS\0", OTHER_PICTURE, "PSD"),
    SIGNATURE("gimp xcf ", OTHER_PICTURE, "XCF"),
    SIGNATURE("P7\nWIDTH ", OTHER_PICTURE, "PAM"),
    SIGNATURE("P7\nHEIGHT ", OTHER_PICTURE, "PAM"),
    SIGNATURE("P7\n#", OTHER_PICTURE, "PAM"),
    SIGNATURE("qoif\0", OTHER_PICTURE, "QOI"),
    SIGNATURE("v/1\1", OTHER_PICTURE, "OpenEXR"),
    SIGNATURE("#?RADIANCE", OTHER_PICTURE, "Radiance HDR"),
    SIGNATURE("DDS |\0", OTHER_PICTURE, "DDS"),
    SIGNATURE("BZh_1AY&SY", OTHER_ARCHIVE, "bzip2"),
    SIGNATURE("\3757zXZ\0", OTHER_ARCHIVE, "xz"),
    SIGNATURE("\x28\xB5\x2F\xFD", OTHER_ARCHIVE, "Zstandard"),
    SIGNATURE("7z\xBC\xAF\x27\x1C", OTHER_ARCHIVE, "7z"),
    SIGNATURE("Rar!\x1A\7", OTHER_ARCHIVE, "RAR"),
};

static const char *const picture_extensions[] = {
    "png", "apng", "jpg", "jpeg", "jpe",  "jfif", "pbm",  "pgm",  "ppm",  "pnm",
    "pam", "pfm",  "gif", "bmp",  "tif",  "tiff", "webp", "heic", "heif", "avif",
    "jxl", "jp2",  "j2k", "svg",  "svgz", "ico",  "psd",  "xcf",  "qoi",  "exr",
    "tga", "pcx",  "dng", "cr2",  "cr3",  "nef",  "arw",
};

static const char *const video_extensions[] = {"mp4", "m4v",  "mov", "mkv",  "webm", "avi",
                                               "mts", "m2ts", "mpg", "mpeg", "wmv",  "flv"};

static bool matches(struct span bytes, const struct signature *signature)
{
    if (bytes.size < signature->size) {
        return false;
    }
    for (size_t i = 0; i < signature->size; i++) {
        if (signature->pattern[i] != '_' && (uint8_t)signature->pattern[i] != bytes.data[i]) {
            return false;
        }
    }
    return true;
}

/* The oldest tar has no magic: only an octal checksum, which counts itself as spaces. */
static bool has_tar_checksum(const uint8_t *header)
{
    const uint8_t *field = header + TAR_CHECKSUM_AT;
    unsigned stated = 0;
    for (size_t i = 0; i < TAR_CHECKSUM_SIZE; i++) {
        if (field[i] >= '0' && field[i] <= '7') {
            stated = 8 * stated + (unsigned)(field[i] - '0');
        } else if (field[i] != ' ' && field[i] != 0) {
            return false;
        }
    }
    unsigned sum = 0;
    for (size_t i = 0; i < TAR_BLOCK; i++) {
        sum += i >= TAR_CHECKSUM_AT && i < TAR_CHECKSUM_AT + TAR_CHECKSUM_SIZE ? ' ' : header[i];
    }
    return sum == stated;
}

static bool is_tar(struct span bytes)
{
    static const uint8_t no_files[2 * TAR_BLOCK];
    if (bytes.size <= TAR_MAGIC_AT) {
        return false;
    }
    struct span magic = span_after(bytes, TAR_MAGIC_AT);
    return span_starts_with(magic, span_of("ustar", sizeof "ustar")) ||
           span_starts_with(magic, span_of("ustar  ", sizeof "ustar  ")) ||
           (bytes.size >= TAR_BLOCK && has_tar_checksum(bytes.data)) ||
           span_starts_with(bytes, span_of(no_files, sizeof no_files));
}

/* "P1" to "P6", then a width and a height among white space and comments. */
static bool is_pnm(struct span bytes)
{
    if (bytes.size < 3 || bytes.data[0] != 'P' || bytes.data[1] < '1' || bytes.data[1] > '6' ||
        isdigit(bytes.data[2])) {
        return false;
    }
    int numbers = 0;
    bool in_number = false;
    bool in_comment = false;
    for (size_t i = 2; i < bytes.size; i++) {
        uint8_t byte = bytes.data[i];
        in_comment = byte == '#' || (in_comment && byte != '\n' && byte != '\r');
        if (in_comment || isspace(byte)) {
            numbers += in_number;
            in_number = false;
        } else if (isdigit(byte)) {
            in_number = true;
        } else {
            return false;
        }
        if (numbers == 2) {
            return true;
        }
    }
    return bytes.size == FORMAT_PREFIX_BYTES; /* the comments go on */
}

/* XML whose first element is <svg>, with any prefix. */
bool format_is_svg(struct span bytes)
{
    struct span byte_order_mark = span_of_text("\xEF\xBB\xBF");
    size_t at = span_starts_with(bytes, byte_order_mark) ? byte_order_mark.size : 0;
    while (at < bytes.size && isspace(bytes.data[at])) {
        at++;
    }
    if (at == bytes.size || bytes.data[at] != '<') {
        return false;
    }
    for (; at + 1 < bytes.size && !(bytes.data[at] == '<' && isalpha(bytes.data[at + 1])); at++) {
        struct span rest = span_after(bytes, at);
        if (span_starts_with(rest, span_of_text("<!DOCTYPE svg"))) {
            return true;
        }
        if (span_starts_with(rest, span_of_text("<!--"))) {
            const uint8_t *end = memmem(rest.data, rest.size, "-->", 3);
            at = end ? (size_t)(end - bytes.data) : bytes.size - 1;
        }
    }
    return span_starts_with(span_after(bytes, at), span_of_text("<svg"));
}

/* Packets that each start with 'G', after `lead` bytes in M2TS. Text has no NUL. */
static bool is_mpeg_ts(struct span bytes, size_t lead)
{
    size_t packet = lead + TS_PACKET;
    return bytes.size > 3 * packet + lead && bytes.data[lead] == 'G' &&
           bytes.data[lead + packet] == 'G' && bytes.data[lead + 2 * packet] == 'G' &&
           bytes.data[lead + 3 * packet] == 'G' && memchr(bytes.data, 0, 3 * packet);
}

static struct identity identify(struct span bytes)
{
    bytes.size = bytes.size < FORMAT_PREFIX_BYTES ? bytes.size : FORMAT_PREFIX_BYTES;
    /* A tar starts with a file name, which can look like any signature. */
    if (is_tar(bytes)) {
        return (struct identity){FORMAT_TAR, "tar"};
    }
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        if (matches(bytes, &signatures[i])) {
            return signatures[i].identity;
        }
    }
    if (is_pnm(bytes)) {
        return (struct identity){FORMAT_PNM, "PNM"};
    }
    if (format_is_svg(bytes)) {
        return (struct identity){FORMAT_SVG, "SVG"};
    }
    if (is_mpeg_ts(bytes, 0) || is_mpeg_ts(bytes, 4)) {
        return (struct identity){FORMAT_MPEG_TS, "MPEG-TS"};
    }
    return (struct identity){FORMAT_UNKNOWN, NULL};
}

enum format format_detect(struct span bytes)
{
    return identify(bytes).format;
}

const char *format_name(struct span bytes)
{
    return identify(bytes).name;
}

static bool has_extension(const char *path, const char *const *extensions, size_t count)
{
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < count; i++) {
        if (strcasecmp(dot + 1, extensions[i]) == 0) {
            return true;
        }
    }
    return false;
}

bool format_path_claims_picture(const char *path)
{
    return has_extension(path, picture_extensions, COUNT_OF(picture_extensions));
}

bool format_path_claims_video(const char *path)
{
    return has_extension(path, video_extensions, COUNT_OF(video_extensions));
}
