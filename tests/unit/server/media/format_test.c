#include "server/media/format.h"

#include "tests/unit/server/media/media.h"

#include <stdio.h>

static void signatures_are_named(void **state)
{
    (void)state;
    const struct {
        struct span bytes;
        const char *name;
    } others[] = {
        {BYTES("II*\0\20\0\0\0CR\2\0"), "Canon raw"},
        {BYTES("\0\0\0\30ftypheic"), "HEIC"},
        {BYTES("\0\0\0\34ftypavif"), "AVIF"},
        {BYTES("\0\0\0\14JXL \r\n"), "JPEG XL"},
        {BYTES("\0\0\0\14jP  \r\n"), "JPEG 2000"},
        {BYTES("\0\0\1\0\1\0\20\20\0\0\1\0\40\0"), "ICO"},
        {BYTES("8BPS\0\1"), "PSD"},
        {BYTES("P7\nWIDTH 1\n"), "PAM"},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        assert_int_equal(format_detect(others[i].bytes), FORMAT_OTHER_PICTURE);
        assert_string_equal(format_name(others[i].bytes), others[i].name);
        assert_refused(others[i].bytes, ERROR_UNSUPPORTED_FORMAT, others[i].name);
    }
}

static void text_is_unknown(void **state)
{
    (void)state;
    const char *texts[] = {
        "",
        "BMW,Audi,Opel,Skoda,Fiat,Seat\n",
        "P1 is the parking sign",
        "P1,P2,P3\n1,2,3\n",
        "P12 13 14\n",
        "P3\n",
        "{\"inputs\": []}",
        "<annotation><svg/></annotation>",
        "GIF files are not read",
        "<!-- <svg> --><annotation/>",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_int_equal(format_detect(span_of_text(texts[i])), FORMAT_UNKNOWN);
        assert_refused(span_of_text(texts[i]), ERROR_INVALID_PICTURE,
                       i ? "not a picture" : "empty");
    }
}

static void a_tar_is_known_whatever_its_first_name(void **state)
{
    (void)state;
    const char *names[] = {"BM", "P1 2 2 .png", "{a}.png", "GIF89a.png", "<svg>", "--a"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char header[512] = {0};
        unsigned sum = 8 * ' ';
        for (size_t j = 0; names[i][j]; j++) {
            header[j] = names[i][j];
            sum += (uint8_t)names[i][j];
        }
        snprintf(header + 148, 8, "%06o", sum);
        assert_int_equal(format_detect(span_of(header, sizeof header)), FORMAT_TAR);
        header[100]++;
        assert_int_not_equal(format_detect(span_of(header, sizeof header)), FORMAT_TAR);
    }
}

static void extensions_claim_pictures(void **state)
{
    (void)state;
    assert_true(format_path_claims_picture("a/b.c.png"));
    assert_true(format_path_claims_picture("IMG_1.HEIC"));
    assert_false(format_path_claims_picture("a.png/notes"));
    assert_false(format_path_claims_picture("a.png.txt"));
    assert_false(format_path_claims_picture("png"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signatures_are_named),
        cmocka_unit_test(text_is_unknown),
        cmocka_unit_test(a_tar_is_known_whatever_its_first_name),
        cmocka_unit_test(extensions_claim_pictures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
