#include "server/media/charset.h"

#include <uniconv.h>
#include <unictype.h>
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

/* The letters that code pages 437 and 850 share, but for ÿ, whose byte is more often a Polish ś. */
static const uint8_t western_letters[] = "ÄÅÆÇÉÑÖÜßàáâäåæçèéêëìíîïñòóôöùúûü";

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

bool charset_refuse(const char *charset, struct error *error)
{
    return FAIL(error, ERROR_INVALID_ARCHIVE,
                "a file name in the archive cannot be read as %s; give the ?charset= of the system "
                "that packed it, or pack it with UTF-8 names",
                charset);
}

bool charset_decode(const char *charset, const char *stored, struct buffer *text,
                    struct error *error)
{
    size_t size = 0;
    uint8_t *decoded =
        u8_conv_from_encoding(charset, iconveh_error, stored, strlen(stored), NULL, NULL, &size);
    if (!decoded) {
        return errno == ENOMEM ? error_no_memory(error) : charset_refuse(charset, error);
    }
    buffer_truncate(text, 0);
    bool ok = buffer_append(text, decoded, size) || error_no_memory(error);
    free(decoded);
    return ok;
}

static bool is_small(ucs4_t letter)
{
    return uc_is_lower(letter) && letter != U'ß'; /* which stands among capitals too */
}

/*
 * Takes a word and what ends it. Other alphabets come out with no plain letter, and double-byte
 * text as pairs that each start with an accent, or with capitals in odd places.
 */
static bool take_western_word(struct span *rest)
{
    size_t letters = 0;
    size_t accents = 0;
    bool is_paired = true;
    ucs4_t last = 0;
    while (rest->size > 0) {
        ucs4_t next = 0;
        *rest = span_after(*rest, (size_t)u8_mbtouc(&next, rest->data, rest->size));
        bool is_accent = next > 0x7f;
        if (!is_accent && !uc_is_alpha(next)) {
            break;
        }
        if ((is_accent && !u8_strchr(western_letters, next)) ||
            ((is_accent || last > 0x7f) && is_small(last) && uc_is_upper(next))) {
            return false;
        }
        is_paired &= is_accent || letters % 2 == 1;
        accents += is_accent;
        letters++;
        last = next;
    }
    return accents == 0 || (letters == 1 && last == U'à') ||
           (accents < letters && !(is_paired && letters % 2 == 0));
}

bool charset_looks_western(struct span name)
{
    while (name.size > 0) {
        if (!take_western_word(&name)) {
            return false;
        }
    }
    return true;
}
