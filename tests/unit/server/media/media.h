/* What the media tests share. */
#ifndef TESTS_UNIT_SERVER_MEDIA_MEDIA_H
#define TESTS_UNIT_SERVER_MEDIA_MEDIA_H

#include "server/media/picture.h"
#include "tests/unit/support/unit.h"

/* A string literal, with any NULs inside it. */
#define BYTES(literal) span_of(literal, sizeof(literal) - 1)

static inline void assert_error(const struct error *error, enum error_code code, const char *words)
{
    if (error->code != code || !strstr(error->message, words)) {
        fail_msg("wanted %s with \"%s\", got: %s", error_name(code), words, error->message);
    }
}

static inline void assert_bytes(struct span actual, struct span expected)
{
    assert_int_equal(actual.size, expected.size);
    assert_true(span_equals(actual, expected));
}

static inline struct picture decoded(struct span bytes)
{
    struct picture picture;
    struct error error = {0};
    assert_string_equal(picture_decode(bytes, &picture, &error) ? "" : error.message, "");
    return picture;
}

static inline void assert_picture(struct span bytes, size_t width, size_t height,
                                  struct span pixels)
{
    struct picture picture = decoded(bytes);
    assert_int_equal(picture.image.width, width);
    assert_int_equal(picture.image.height, height);
    assert_bytes(span_of(picture.image.pixels, height * picture.image.stride), pixels);
    picture_free(&picture);
}

static inline void assert_refused(struct span bytes, enum error_code code, const char *words)
{
    struct picture picture;
    struct error error = {0};
    assert_false(picture_decode(bytes, &picture, &error));
    assert_null(picture.pixels);
    assert_error(&error, code, words);
}

static inline void assert_every_cut_is_refused(struct span bytes)
{
    for (size_t size = 0; size < bytes.size; size++) {
        assert_refused(span_of(bytes.data, size), ERROR_INVALID_PICTURE,
                       size < 8 ? "" : "truncated");
    }
}

static inline void assert_no_memory_is_reported(struct span bytes)
{
    bool failed = true;
    for (long successes = 0; failed; successes++) {
        struct picture picture;
        struct error error = {0};
        allocation_fail_after(successes);
        bool done = picture_decode(bytes, &picture, &error);
        failed = allocation_restore();
        assert_int_equal(done ? ERROR_NONE : error.code, failed ? ERROR_NO_MEMORY : ERROR_NONE);
        picture_free(&picture);
    }
}

/* A big-endian EXIF block that holds only an orientation, which is a string of one byte. */
#define EXIF(orientation) "MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0" orientation "\0\0\0\0\0\0"

#endif
