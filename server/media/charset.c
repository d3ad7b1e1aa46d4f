#include "server/media/charset.h"

#include <uniconv.h>
#include <unistr.h>

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

/* Those that keep ASCII as it is, and that iconv decodes without holding a letter back. */
static const char *const charsets[] = {
    "cp437",  "cp737",  "cp775",  "cp850",  "cp852",  "cp855",  "cp857",
    "cp862",  "cp866",  "cp874",  "cp932",  "cp936",  "cp949",  "cp950",
    "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1256", "cp1257",
};

bool charset_check(const char *charset, struct error *error)
{
    bool is_known = !charset;
    for (size_t i = 0; !is_known && i < COUNT_OF(charsets); i++) {
        is_known = strcasecmp(charset, charsets[i]) == 0;
    }
    if (is_known) {
        return true;
    }
    struct buffer list = {0};
    for (size_t i = 0; i < COUNT_OF(charsets); i++) {
        buffer_printf(&list, "%s%s", i ? ", " : "", charsets[i]);
    }
    error_set(error, ERROR_INVALID_PARAMETER, "charset cannot be \"%.50s\"; it takes %s", charset,
              list.data ? (const char *)list.data : "a code page");
    buffer_free(&list);
    return false;
}

bool charset_is_utf8(struct span bytes)
{
    return !u8_check(bytes.data, bytes.size);
}

bool charset_decode(const char *charset, struct span bytes, struct buffer *text,
                    struct error *error)
{
    size_t size = 0;
    uint8_t *decoded = u8_conv_from_encoding(charset, iconveh_error, (const char *)bytes.data,
                                             bytes.size, NULL, NULL, &size);
    if (!decoded) {
        return errno == ENOMEM ? error_no_memory(error)
                               : FAIL(error, ERROR_INVALID_INPUT,
                                      "the text cannot be read as %s; save it as UTF-8", charset);
    }
    buffer_truncate(text, 0);
    bool ok = buffer_append(text, decoded, size) || error_no_memory(error);
    free(decoded);
    return ok;
}

bool charset_to_utf8(struct span file, const char *charset, struct buffer *decoded,
                     struct span *text, struct error *error)
{
    struct span mark = span_of_text("\xef\xbb\xbf");
    bool is_utf16 = span_starts_with(file, span_of_text("\xff\xfe")) ||
                    span_starts_with(file, span_of_text("\xfe\xff"));
    *text = span_starts_with(file, mark) ? span_after(file, mark.size) : file;
    if (!is_utf16 && (!charset || text->size < file.size)) {
        return true;
    }
    bool ok = charset_decode(is_utf16 ? "UTF-16" : charset, *text, decoded, error);
    *text = ok ? buffer_span(decoded) : *text;
    return ok;
}
