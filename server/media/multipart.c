#include "server/media/multipart.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

enum {
    DASHES = 2,
    SEARCH_BYTES = 8 << 20, /* at a time, so that a mapped video does not count in full as memory */
    LONGEST_DELIMITER = 200, /* RFC 2046 allows a boundary 70 bytes, and some clients take more */
    MOST_HEADER_BYTES = 16 * 1024,
};

/* Of a header such as `type; name=value; name="value"`. */
struct header_parameter {
    struct span name;
    struct span value; /* without its quotes, and still escaped */
    bool quoted;
};

/* Without white space at either end. */
static struct span header_trim(struct span text)
{
    while (text.size > 0 && isspace(text.data[0])) {
        text = span_after(text, 1);
    }
    while (text.size > 0 && isspace(text.data[text.size - 1])) {
        text.size--;
    }
    return text;
}

/* Whether `text`, trimmed, is `word` in any case. */
static bool header_is(struct span text, const char *word)
{
    text = header_trim(text);
    return text.size == strlen(word) && strncasecmp((const char *)text.data, word, text.size) == 0;
}

/* Takes what comes before the first of `stops`, or everything. */
static struct span take_until(struct span *rest, const char *stops)
{
    size_t size = 0;
    while (size < rest->size && (rest->data[size] == 0 || !strchr(stops, rest->data[size]))) {
        size++;
    }
    struct span taken = span_of(rest->data, size);
    *rest = span_after(*rest, size);
    return taken;
}

/* Browsers escape no backslash, so one before any other byte stands for itself. */
static bool starts_with_escape(struct span text)
{
    return text.size >= 2 && text.data[0] == '\\' && (text.data[1] == '"' || text.data[1] == '\\');
}

/* `rest` starts at the opening quote. */
static bool take_quoted(struct span *rest, struct span *value)
{
    for (size_t at = 1; at < rest->size; at++) {
        if (rest->data[at] == '"') {
            *value = span_of(rest->data + 1, at - 1);
            *rest = span_after(*rest, at + 1);
            return true;
        }
        /* The very last byte closes the value, whatever is before it. */
        at += at + 2 < rest->size && starts_with_escape(span_after(*rest, at));
    }
    return false;
}

/* Returns false at the end, and at a quote that is never closed, where it leaves `rest`. */
static bool take_parameter(struct span *rest, struct header_parameter *parameter)
{
    take_until(rest, ";");
    if (rest->size == 0) {
        return false;
    }
    *rest = span_after(*rest, 1);
    parameter->name = header_trim(take_until(rest, "=;"));
    if (span_starts_with(*rest, span_of_text("="))) {
        *rest = header_trim(span_after(*rest, 1));
    }
    parameter->quoted = span_starts_with(*rest, span_of_text("\""));
    if (parameter->quoted) {
        return take_quoted(rest, &parameter->value);
    }
    parameter->value = header_trim(take_until(rest, ";"));
    return true;
}

/* Whether every parameter that starts with a quote also ends with one. */
static bool header_quotes_are_closed(struct span value)
{
    struct header_parameter parameter;
    while (take_parameter(&value, &parameter)) {
    }
    return value.size == 0;
}

/* Finds the first parameter called `name`, in any case. */
static bool header_find(struct span value, const char *name, struct header_parameter *parameter)
{
    while (take_parameter(&value, parameter)) {
        if (header_is(parameter->name, name)) {
            return true;
        }
    }
    return false;
}

static uint8_t take_byte(struct span *rest, bool quoted, bool extended)
{
    const uint8_t *at = rest->data;
    if (rest->size >= 3 && at[0] == '%' && isxdigit(at[1]) && isxdigit(at[2])) {
        uint8_t byte = (uint8_t)strtoul((char[]){(char)at[1], (char)at[2], 0}, NULL, 16);
        if (extended || byte == '"' || byte == '\r' || byte == '\n') {
            *rest = span_after(*rest, 3);
            return byte;
        }
    }
    size_t size = quoted && starts_with_escape(*rest) ? 2 : 1;
    *rest = span_after(*rest, size);
    return at[size - 1];
}

/* Takes the CHARSET'LANGUAGE' of an extended value, if it is there. Returns the charset. */
static struct span take_charset(struct span *value)
{
    struct span rest = *value;
    struct span charset = take_until(&rest, "'");
    if (rest.size > 0) {
        rest = span_after(rest, 1);
        take_until(&rest, "'");
    }
    if (rest.size > 0) {
        *value = span_after(rest, 1);
    }
    return charset;
}

/*
 * Writes a value out as a string. Undoes \" and \\, the %22, %0D and %0A of browsers, and for a
 * name that ends in '*' the encoding of RFC 8187. Returns false if it holds a NUL or does not fit.
 */
static bool header_unescape(const struct header_parameter *parameter, char *text, size_t capacity)
{
    struct span rest = parameter->value;
    bool extended = parameter->name.data[parameter->name.size - 1] == '*';
    bool latin1 = extended && header_is(take_charset(&rest), "ISO-8859-1");
    size_t length = 0;
    while (rest.size > 0) {
        uint8_t byte = take_byte(&rest, parameter->quoted, extended);
        bool needs_two = latin1 && byte >= 0x80;
        if (byte == 0 || length + needs_two + 1 >= capacity) {
            return false;
        }
        if (needs_two) {
            text[length++] = (char)(0xC0 | byte >> 6);
            byte &= 0xBF;
        }
        text[length++] = (char)byte;
    }
    text[length] = 0;
    return true;
}

static bool invalid(struct error *error, const char *cause)
{
    return FAIL(error, ERROR_INVALID_MULTIPART, "the multipart body is malformed: %s", cause);
}

static bool take_prefix(struct span *rest, const char *prefix)
{
    bool found = span_starts_with(*rest, span_of_text(prefix));
    if (found) {
        *rest = span_after(*rest, strlen(prefix));
    }
    return found;
}

/* Takes a line with its line break, or everything. */
static struct span take_line(struct span *rest)
{
    const uint8_t *end = rest->size > 0 ? memchr(rest->data, '\n', rest->size) : NULL;
    struct span line = span_of(rest->data, end ? (size_t)(end + 1 - rest->data) : rest->size);
    *rest = span_after(*rest, line.size);
    return line;
}

/* If `rest`, which follows a boundary, ends a delimiter line, moves the form past that line. */
static bool pass_delimiter(struct multipart *form, struct span rest)
{
    bool closing = take_prefix(&rest, "--");
    while (rest.size > 0 && (rest.data[0] == ' ' || rest.data[0] == '\t')) {
        rest = span_after(rest, 1);
    }
    take_prefix(&rest, "\r");
    if (!take_prefix(&rest, "\n") && !(closing && rest.size == 0)) {
        return false;
    }
    form->finished = closing;
    form->rest = rest;
    return true;
}

/* Moves past the next delimiter line. Returns the LF before it, or NULL if there is none. */
static const uint8_t *find_delimiter(struct multipart *form)
{
    uint8_t needle[1 + LONGEST_DELIMITER] = {'\n'};
    size_t size = 1 + form->delimiter.size;
    memcpy(needle + 1, form->delimiter.data, form->delimiter.size);
    for (struct span rest = form->rest; rest.size >= size;) {
        size_t stretch = rest.size < SEARCH_BYTES ? rest.size : SEARCH_BYTES;
        const uint8_t *found = memmem(rest.data, stretch, needle, size);
        if (!found) {
            rest = span_after(rest, stretch - size + 1);
            if (form->spool) {
                spool_release_view(form->spool);
            }
            continue;
        }
        rest = span_after(rest, (size_t)(found - rest.data) + size);
        if (pass_delimiter(form, rest)) {
            return found;
        }
    }
    return NULL;
}

static bool starts_with_header(struct span text)
{
    size_t at = 0;
    while (at < text.size && (isalnum(text.data[at]) || text.data[at] == '-')) {
        at++;
    }
    return at > 0 && at < text.size && text.data[at] == ':';
}

/* Opens the form at `rest`, if its first line is a delimiter that a header follows. */
static bool open_at_line(struct multipart *form, struct span rest)
{
    struct span line = take_line(&rest);
    struct span delimiter = header_trim(line);
    if (!span_starts_with(line, span_of_text("--")) || delimiter.size <= DASHES) {
        return false;
    }
    /* A form with no parts has only its closing delimiter. */
    bool empty = delimiter.size > 2 * (size_t)DASHES && header_trim(rest).size == 0 &&
                 memcmp(delimiter.data + delimiter.size - DASHES, "--", DASHES) == 0;
    *form = (struct multipart){empty, delimiter, rest, line.data[line.size - 2] == '\r', NULL};
    return empty || starts_with_header(rest);
}

static bool open_after_preamble(struct multipart *form, struct span body, const char *content_type)
{
    struct header_parameter boundary;
    if (!content_type || !header_find(span_of_text(content_type), "boundary", &boundary) ||
        boundary.value.size == 0) {
        return false;
    }
    for (struct span rest = body; rest.size > 0;) {
        struct span start = rest;
        struct span line = take_line(&rest);
        if (take_prefix(&line, "--") && span_equals(header_trim(line), boundary.value)) {
            return open_at_line(form, start);
        }
    }
    return false;
}

static bool open_form(struct multipart *form, struct span body, const char *content_type)
{
    while (body.size > 0 && isspace(body.data[0])) {
        body = span_after(body, 1);
    }
    return body.size > 0 &&
           (open_at_line(form, body) || open_after_preamble(form, body, content_type));
}

bool multipart_detect(struct span body, const char *content_type)
{
    struct multipart form;
    return open_form(&form, body, content_type);
}

bool multipart_open(struct multipart *form, struct span body, const char *content_type,
                    struct error *error)
{
    return open_form(form, body, content_type) ||
           invalid(error, "it does not start with a --boundary line and a header");
}

static bool read_disposition(struct span value, struct multipart_part *part, struct error *error)
{
    struct header_parameter name;
    struct header_parameter filename;
    if (!header_quotes_are_closed(value)) {
        return invalid(error, "a quote in a part's Content-Disposition is never closed");
    }
    if (!header_find(value, "name", &name)) {
        return invalid(error, "a part's Content-Disposition has no name");
    }
    part->has_filename =
        header_find(value, "filename*", &filename) || header_find(value, "filename", &filename);
    if (!header_unescape(&name, part->name, sizeof part->name) ||
        (part->has_filename &&
         !header_unescape(&filename, part->filename, sizeof part->filename))) {
        return invalid(error, "a part's name or file name is too long, or holds a NUL");
    }
    return true;
}

/* Takes a line, with the indented lines that continue it. */
static struct span take_header(struct span *rest)
{
    struct span header = take_line(rest);
    bool blank = header_trim(header).size == 0;
    while (!blank && rest->size > 0 && (rest->data[0] == ' ' || rest->data[0] == '\t')) {
        header.size += take_line(rest).size;
    }
    return header_trim(header);
}

/* Moves the part's content past its headers. */
static bool read_headers(struct multipart_part *part, struct error *error)
{
    const uint8_t *start = part->content.data;
    struct span disposition = {0};
    for (struct span header = take_header(&part->content); header.size > 0;
         header = take_header(&part->content)) {
        const uint8_t *colon = memchr(header.data, ':', header.size);
        if (!colon || !starts_with_header(header) ||
            part->content.data - start > MOST_HEADER_BYTES) {
            return invalid(error, "a part's headers are too long, or no blank line ends them");
        }
        struct span name = span_of(header.data, (size_t)(colon - header.data));
        struct span value = span_after(header, name.size + 1);
        if (header_is(name, "Content-Disposition")) {
            disposition = value;
        } else if (header_is(name, "Content-Transfer-Encoding") &&
                   (header_is(value, "base64") || header_is(value, "quoted-printable"))) {
            return invalid(error,
                           "a part has a Content-Transfer-Encoding; send its bytes as they are");
        }
    }
    return disposition.data ? read_disposition(disposition, part, error)
                            : invalid(error, "a part has no Content-Disposition header");
}

bool multipart_next(struct multipart *form, struct multipart_part *part, struct error *error)
{
    if (form->delimiter.size > LONGEST_DELIMITER) {
        return FAIL(error, ERROR_INVALID_MULTIPART, "a form's boundary has at most %d bytes",
                    LONGEST_DELIMITER - DASHES);
    }
    const uint8_t *start = form->rest.data;
    const uint8_t *end = find_delimiter(form);
    if (!end) {
        return invalid(error, "it is truncated, ending before its closing --boundary-- line");
    }
    if (form->crlf && end > start && end[-1] == '\r') {
        end--;
    }
    part->filename[0] = 0;
    part->content = span_of(start, (size_t)(end - start));
    return read_headers(part, error);
}
