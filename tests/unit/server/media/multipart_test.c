#include "server/media/multipart.h"

#include "tests/unit/server/media/media.h"

#define PART(parameters, content)                                                                  \
    "--X\r\nContent-Disposition: form-data; " parameters "\r\n\r\n" content "\r\n"
#define END "--X--\r\n"

/* Lists the parts as NAME(FILENAME)=CONTENT; */
static bool list(struct span body, const char *content_type, struct buffer *parts,
                 struct error *error)
{
    struct multipart form;
    if (!multipart_open(&form, body, content_type, error)) {
        return false;
    }
    while (!form.finished) {
        struct multipart_part part;
        if (!multipart_next(&form, &part, error)) {
            return false;
        }
        buffer_printf(parts, part.has_filename ? "%s(%s)=" : "%s%s=", part.name, part.filename);
        buffer_printf(parts, "%.*s;", (int)part.content.size, (const char *)part.content.data);
    }
    return buffer_append(parts, "", 0);
}

static void assert_parts(const char *body, const char *content_type, const char *expected)
{
    struct buffer parts = {0};
    struct error error = {0};
    bool listed = list(span_of_text(body), content_type, &parts, &error);
    assert_string_equal(listed ? (char *)parts.data : error.message, expected);
    assert_true(multipart_detect(span_of_text(body), content_type));
    buffer_free(&parts);
}

static void assert_malformed(struct span body, const char *words)
{
    struct buffer parts = {0};
    struct error error = {0};
    assert_false(list(body, NULL, &parts, &error));
    assert_error(&error, ERROR_INVALID_MULTIPART, words);
    buffer_free(&parts);
}

static void content_is_kept_byte_for_byte(void **state)
{
    (void)state;
    assert_parts(PART("name=a", "1") PART("name=b", "") END, NULL, "a=1;b=;");
    assert_parts(PART("name=a", "\r\n--XY\r\n--X--Y --X\r\n") END, NULL,
                 "a=\r\n--XY\r\n--X--Y --X\r\n;");
    assert_parts("--X\ncontent-disposition:form-data;\n NAME=a\n\n1\r\n--X--", NULL, "a=1\r;");
    assert_parts(PART("name=a", "1") "--X-- \r\nan epilogue", NULL, "a=1;");
    assert_parts(END, NULL, "");
}

static void names_are_unescaped(void **state)
{
    (void)state;
    assert_parts(PART("name=\"a\"; filename=\"\"", "") END, NULL, "a()=;");
    assert_parts(PART("filename=b c.png ; name=a", "") END, NULL, "a(b c.png)=;");
    assert_parts(PART("filename=\"; name=b\"; name=a", "") END, NULL, "a(; name=b)=;");
    assert_parts(PART("name=a; filename=\"\\\"%22\\\\%41\"", "") END, NULL, "a(\"\"\\%41)=;");
    assert_parts(PART("name=a; filename=\"C:\\b\\\"", "") END, NULL, "a(C:\\b\\)=;");
    assert_parts(PART("name=a; filename=b; filename*=utf-8'de'%C3%9F", "") END, NULL, "a(ß)=;");
    assert_parts(PART("name=a; filename*=ISO-8859-1''%DF%A7", "") END, NULL, "a(ß§)=;");
}

static void the_content_type_only_passes_a_preamble(void **state)
{
    (void)state;
    const char *type = "multipart/form-data; boundary=\"X\"; charset=utf-8";
    assert_parts("\r\n" PART("name=a", "1") END, "multipart/form-data; boundary=Y", "a=1;");
    assert_parts("-- a preamble\r\n--XY\r\n" PART("name=a", "1") END, type, "a=1;");
    assert_false(multipart_detect(BYTES("a preamble\r\n" PART("name=a", "1") END), NULL));
    assert_false(multipart_detect(BYTES("{\"inputs\": []}"), type));
    assert_false(multipart_detect(BYTES("-- a comment\nSELECT 1;\n"), NULL));
    assert_false(multipart_detect(span_of(NULL, 0), type));
}

static void faults_are_named(void **state)
{
    (void)state;
    struct span whole = BYTES(PART("name=a", "1") PART("name=b", "2") "--X--");
    for (size_t size = 0; size < whole.size; size++) {
        assert_malformed(span_of(whole.data, size), size < 30 ? "" : "truncated");
    }
    assert_malformed(BYTES(PART("filename=a", "") END), "no name");
    assert_malformed(BYTES(PART("name=a; filename=\"b", "") END), "never closed");
    assert_malformed(BYTES(PART("name=a; filename*=''%00", "") END), "NUL");
    assert_malformed(BYTES(PART("name=a\r\nno header", "") END), "blank line");
    assert_malformed(BYTES(PART("name=a\r\nContent-Transfer-Encoding: base64", "") END),
                     "Encoding");
    assert_malformed(BYTES("--X\r\nContent-Type: a\r\n\r\n\r\n" END), "no Content-Disposition");

    struct buffer body = {0};
    assert_true(buffer_printf(&body, PART("name=%0256d", "") END, 1));
    assert_malformed(buffer_span(&body), "too long");
    buffer_free(&body);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(content_is_kept_byte_for_byte),
        cmocka_unit_test(names_are_unescaped),
        cmocka_unit_test(the_content_type_only_passes_a_preamble),
        cmocka_unit_test(faults_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
