#include "server/media/exif.h"

#include "server/base/buffer.h"
#include "server/media/timestamp.h"

#include <libexif/exif-data.h>

#include <math.h>
#include <stdio.h>

enum {
    MOST_EXIF_BYTES = 65535, /* libexif reads no further */
    LONGEST_TEXT = 23,
};

static const double FILM_DIAGONAL = 43.27; /* millimetres, of a frame of 35 mm film */

struct tag_text {
    char text[LONGEST_TEXT + 1];
};

/* Empty if there is none. */
static struct tag_text text_of(ExifData *data, ExifIfd directory, int tag)
{
    const ExifEntry *entry = exif_content_get_entry(data->ifd[directory], (ExifTag)tag);
    struct tag_text value = {""};
    if (entry && entry->format == EXIF_FORMAT_ASCII && entry->size > 0) {
        memcpy(value.text, entry->data, entry->size < LONGEST_TEXT ? entry->size : LONGEST_TEXT);
    }
    return value;
}

/* NaN if there is none. */
static double number_of(ExifData *data, ExifIfd directory, int tag, size_t index)
{
    const ExifEntry *entry = exif_content_get_entry(data->ifd[directory], (ExifTag)tag);
    size_t size = entry ? exif_format_get_size(entry->format) : 0;
    if (!entry || !entry->data || entry->size < (index + 1) * size) {
        return NAN;
    }
    const unsigned char *bytes = entry->data + index * size;
    ExifByteOrder order = exif_data_get_byte_order(data);
    switch (entry->format) {
    case EXIF_FORMAT_SHORT:
        return exif_get_short(bytes, order);
    case EXIF_FORMAT_LONG:
        return exif_get_long(bytes, order);
    case EXIF_FORMAT_RATIONAL:
    case EXIF_FORMAT_SRATIONAL: {
        ExifRational ratio = exif_get_rational(bytes, order);
        return ratio.denominator ? (double)ratio.numerator / ratio.denominator : NAN;
    }
    default:
        return NAN;
    }
}

/* Degrees or hours, from those and their minutes and seconds. Some leave the seconds as 0/0. */
static double sexagesimal(ExifData *data, int tag)
{
    return number_of(data, EXIF_IFD_GPS, tag, 0) +
           fmax(0, number_of(data, EXIF_IFD_GPS, tag, 1)) / 60 +
           fmax(0, number_of(data, EXIF_IFD_GPS, tag, 2)) / 3600;
}

/* `sides` has the letter for positive degrees, and that for negative ones. */
static double degrees_of(ExifData *data, int tag, int side_tag, const char *sides)
{
    char side = text_of(data, EXIF_IFD_GPS, side_tag).text[0];
    return sexagesimal(data, tag) * (side == sides[0] ? 1 : side == sides[1] ? -1 : NAN);
}

static void read_place(ExifData *data, struct exif *exif)
{
    struct engram_place place = {
        degrees_of(data, EXIF_TAG_GPS_LATITUDE, EXIF_TAG_GPS_LATITUDE_REF, "NS"),
        degrees_of(data, EXIF_TAG_GPS_LONGITUDE, EXIF_TAG_GPS_LONGITUDE_REF, "EW")};
    bool is_void = text_of(data, EXIF_IFD_GPS, EXIF_TAG_GPS_STATUS).text[0] == 'V' ||
                   (place.latitude == 0 && place.longitude == 0);
    if (!is_void && fabs(place.latitude) <= 90 && fabs(place.longitude) <= 180) {
        exif->has_place = true;
        exif->fix.place = place;
        exif->fix.dilution = fmax(0, number_of(data, EXIF_IFD_GPS, EXIF_TAG_GPS_DOP, 0));
    }
}

/* The camera's own clock comes first: the receiver's gives the time of its last fix. */
static void read_time(ExifData *data, struct exif *exif)
{
    struct tag_text fraction = text_of(data, EXIF_IFD_EXIF, EXIF_TAG_SUB_SEC_TIME_ORIGINAL);
    struct tag_text offset = text_of(data, EXIF_IFD_EXIF, EXIF_TAG_OFFSET_TIME_ORIGINAL);
    char text[4 * LONGEST_TEXT];
    snprintf(text, sizeof text, "%s.%.*s%s",
             text_of(data, EXIF_IFD_EXIF, EXIF_TAG_DATE_TIME_ORIGINAL).text,
             (int)strspn(fraction.text, "0123456789"), fraction.text,
             strchr("+-", offset.text[0]) ? offset.text : "");
    if (timestamp_parse(text, &exif->fix.time)) {
        exif->has_time = true;
        return;
    }
    double hours = sexagesimal(data, EXIF_TAG_GPS_TIME_STAMP);
    snprintf(text, sizeof text, "%s 00:00",
             text_of(data, EXIF_IFD_GPS, EXIF_TAG_GPS_DATE_STAMP).text);
    if (hours <= 24 && timestamp_parse(text, &exif->fix.time)) {
        exif->has_time = true;
        exif->fix.time += 3600 * hours;
    }
}

/* Phones state what the lens would be on film. Many cameras state their sensor instead. */
static double focal_length_of(ExifData *data)
{
    double on_film = number_of(data, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM, 0);
    if (on_film > 0) {
        return on_film / FILM_DIAGONAL;
    }
    bool is_metric = number_of(data, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_PLANE_RESOLUTION_UNIT, 0) == 3;
    double pixels = hypot(number_of(data, EXIF_IFD_EXIF, EXIF_TAG_PIXEL_X_DIMENSION, 0),
                          number_of(data, EXIF_IFD_EXIF, EXIF_TAG_PIXEL_Y_DIMENSION, 0));
    double sensor = (is_metric ? 10 : 25.4) * pixels /
                    number_of(data, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_PLANE_X_RESOLUTION, 0);
    return number_of(data, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH, 0) / sensor;
}

static void read_tags(ExifData *data, struct exif *exif)
{
    double orientation = number_of(data, EXIF_IFD_0, EXIF_TAG_ORIENTATION, 0);
    if (orientation >= 0) {
        exif->orientation = (unsigned)orientation;
    }
    double focal_length = focal_length_of(data);
    if (focal_length >= 0.1 && focal_length <= 20) { /* from a fisheye to a long telephoto */
        exif->focal_length = focal_length;
    }
    read_place(data, exif);
    read_time(data, exif);
}

static void note_no_memory(ExifLog *log, ExifLogCode code, const char *domain, const char *format,
                           va_list arguments, void *context)
{
    (void)log, (void)domain, (void)format, (void)arguments;
    bool *no_memory = context;
    *no_memory |= code == EXIF_LOG_CODE_NO_MEMORY;
}

bool exif_read(struct span block, struct exif *exif, struct error *error)
{
    if (block.size == 0) {
        return true;
    }
    struct buffer tagged = {0};
    buffer_append(&tagged, "Exif\0", sizeof "Exif\0");
    buffer_append(&tagged, block.data, block.size < MOST_EXIF_BYTES ? block.size : MOST_EXIF_BYTES);
    ExifData *data = exif_data_new();
    ExifLog *log = exif_log_new();
    bool no_memory = tagged.failed || !data || !log;
    if (!no_memory) {
        exif_log_set_func(log, note_no_memory, &no_memory);
        exif_data_log(data, log);
        exif_data_unset_option(data, EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
        exif_data_load_data(data, tagged.data, (unsigned)tagged.size);
        read_tags(data, exif);
    }
    exif_data_unref(data);
    exif_log_unref(log);
    buffer_free(&tagged);
    return !no_memory || error_no_memory(error);
}
