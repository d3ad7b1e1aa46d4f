#include "server/media/json_events.h"

#include "server/base/buffer.h"

#include <unistr.h>

#include <math.h>
#include <stdlib.h>

enum {
    LONGEST_NUMBER = 400,
    EXACT_DIGITS = 15, /* that a double always holds */
    BLOCK_BYTES = 16,
    SHOWN_BYTES = 12,
    ESCAPE_BYTES = sizeof "\\u0000" - 1,
};

struct scanner {
    const uint8_t *at, *end;
    const uint8_t *token; /* where the latest starts */
    json_listener *listen;
    void *context;
    struct error *error;
    struct buffer unescaped;
    size_t depth;
    bool skips;
    uint8_t closers[JSON_MOST_DEPTH]; /* of the objects and lists that are open */
};

/* 0 at the end. */
static inline uint8_t peek(const struct scanner *scanner)
{
    return scanner->at < scanner->end ? *scanner->at : 0;
}

static inline bool take(struct scanner *scanner, uint8_t byte)
{
    if (peek(scanner) != byte) {
        return false;
    }
    scanner->at++;
    return true;
}

/* Moves to the next token, and returns its first byte. */
static inline uint8_t start_token(struct scanner *scanner)
{
    const uint8_t *at = scanner->at;
    while (at < scanner->end && *at <= ' ' &&
           (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')) {
        at++;
    }
    scanner->token = scanner->at = at;
    return peek(scanner);
}

static bool refuse(const struct scanner *scanner, const char *cause)
{
    ptrdiff_t rest = scanner->end - scanner->token;
    if (scanner->at == scanner->end) {
        return FAIL(scanner->error, ERROR_INVALID_JSON, "it ends early");
    }
    return FAIL(scanner->error, ERROR_INVALID_JSON, "%s, near %.*s", cause,
                rest < SHOWN_BYTES ? (int)rest : SHOWN_BYTES, (const char *)scanner->token);
}

static inline bool emit(struct scanner *scanner, struct json_event *event)
{
    event->depth = scanner->depth;
    event->token = span_of(scanner->token, (size_t)(scanner->at - scanner->token));
    event->skips = &scanner->skips;
    return scanner->listen(scanner->context, event, scanner->error);
}

/* Takes \uXXXX, if that comes next. */
static bool take_unit(struct scanner *scanner, ucs4_t *unit)
{
    char digits[5] = {0};
    if (scanner->end - scanner->at < ESCAPE_BYTES || memcmp(scanner->at, "\\u", 2) != 0 ||
        strspn(memcpy(digits, scanner->at + 2, 4), "0123456789abcdefABCDEF") < 4) {
        return false;
    }
    *unit = (ucs4_t)strtoul(digits, NULL, 16);
    scanner->at += ESCAPE_BYTES;
    return true;
}

static bool unescape(struct scanner *scanner)
{
    static const char letters[] = "\"\\/bfnrt";
    ucs4_t character = 0;
    ucs4_t second = 0;
    if (!take_unit(scanner, &character)) {
        scanner->at++;
        const char *letter = memchr(letters, peek(scanner), sizeof letters - 1);
        if (!letter) {
            return refuse(scanner, "a backslash in a string must be written twice");
        }
        scanner->at++;
        character = (ucs4_t) "\"\\/\b\f\n\r\t"[letter - letters];
    } else if (character >> 10 == 0xD800 >> 10 && take_unit(scanner, &second) &&
               second >> 10 == 0xDC00 >> 10) {
        character = 0x10000 + ((character - 0xD800) << 10) + (second - 0xDC00);
    }
    uint8_t bytes[4];
    int size = u8_uctomb(bytes, character, sizeof bytes);
    if (size < 0) {
        return FAIL(scanner->error, ERROR_INVALID_JSON, "\\u%04x is half of a character",
                    character);
    }
    return buffer_append(&scanner->unescaped, bytes, (size_t)size) ||
           error_no_memory(scanner->error);
}

/* Takes the bytes of a string that stand for themselves. */
static struct span take_plain(struct scanner *scanner)
{
    const uint8_t *start = scanner->at;
    const uint8_t *at = start;
    while (at < scanner->end && *at >= ' ' && *at != '"' && *at != '\\') {
        at++;
    }
    scanner->at = at;
    return span_of(start, (size_t)(at - start));
}

static bool read_string(struct scanner *scanner, enum json_event_type type)
{
    struct buffer *unescaped = &scanner->unescaped;
    scanner->at++;
    struct span text = take_plain(scanner);
    if (peek(scanner) == '\\') {
        buffer_truncate(unescaped, 0);
        buffer_append(unescaped, text.data, text.size);
        while (peek(scanner) == '\\') {
            if (!unescape(scanner)) {
                return false;
            }
            text = take_plain(scanner);
            buffer_append(unescaped, text.data, text.size);
        }
        text = buffer_span(unescaped);
    }
    return (!unescaped->failed || error_no_memory(scanner->error)) &&
           (take(scanner, '"') || refuse(scanner, "a string holds a control character")) &&
           emit(scanner, &(struct json_event){type, .text = text});
}

/* Puts them after those of `*number`, which may wrap around, and returns how many there were. */
static inline size_t take_digits(struct scanner *scanner, uint64_t *number)
{
    const uint8_t *at = scanner->at;
    uint64_t digits = *number;
    for (; at < scanner->end && *at >= '0' && *at <= '9'; at++) {
        digits = 10 * digits + *at - '0';
    }
    size_t count = (size_t)(at - scanner->at);
    scanner->at = at;
    *number = digits;
    return count;
}

/* A short decimal is the quotient of two exact doubles, which rounds as strtod would. */
static inline bool take_number(struct scanner *scanner, double *quick)
{
    static const double tens[EXACT_DIGITS] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                              1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    bool is_negative = take(scanner, '-');
    uint64_t digits = 0;
    size_t count = take(scanner, '0') ? 1 : take_digits(scanner, &digits);
    size_t places = 0;
    if (count == 0 || (take(scanner, '.') && (places = take_digits(scanner, &digits)) == 0)) {
        return false;
    }
    if (take(scanner, 'e') || take(scanner, 'E')) {
        take(scanner, peek(scanner) == '+' ? '+' : '-');
        return take_digits(scanner, &digits) > 0;
    }
    if (count + places <= EXACT_DIGITS) {
        double size = places > 0 ? (double)(int64_t)digits / tens[places] : (double)(int64_t)digits;
        *quick = is_negative ? -size : size;
    }
    return true;
}

static bool read_scalar(struct scanner *scanner)
{
    static const struct {
        const char *text;
        enum json_event_type type;
    } words[] = {
        {"true", EVENT_TRUE},      {"false", EVENT_FALSE},         {"null", EVENT_NULL},
        {"NaN", EVENT_NOT_FINITE}, {"Infinity", EVENT_NOT_FINITE}, {"-Infinity", EVENT_NOT_FINITE},
    };
    if (peek(scanner) == '"') {
        return read_string(scanner, EVENT_STRING);
    }
    double quick = NAN;
    if (take_number(scanner, &quick)) {
        return emit(scanner, &(struct json_event){EVENT_NUMBER, .quick_number = quick});
    }
    struct span rest = span_of(scanner->token, (size_t)(scanner->end - scanner->token));
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (span_starts_with(rest, span_of_text(words[i].text))) {
            scanner->at = scanner->token + strlen(words[i].text);
            return emit(scanner, &(struct json_event){.type = words[i].type});
        }
    }
    return refuse(scanner, "a value was expected");
}

static bool read_key(struct scanner *scanner)
{
    return (start_token(scanner) == '"' ||
            refuse(scanner, "a key in double quotes was expected")) &&
           read_string(scanner, EVENT_KEY) &&
           ((start_token(scanner) && take(scanner, ':')) ||
            refuse(scanner, "a colon was expected"));
}

/* The quote that ends the string which `quote` opens, or else the last byte. */
static const uint8_t *closing_quote(const uint8_t *quote, const uint8_t *end)
{
    while ((quote = memchr(quote + 1, '"', (size_t)(end - quote - 1)))) {
        ptrdiff_t backslashes = 0;
        while (quote[-1 - backslashes] == '\\') {
            backslashes++;
        }
        if (backslashes % 2 == 0) {
            return quote;
        }
    }
    return end - 1;
}

/*
 * Passes the next block if it has no quote, and too few closing brackets to end `*depth` levels.
 * The compiler tests all its bytes at once.
 */
static bool pass_block(const uint8_t *at, ptrdiff_t *depth)
{
    uint8_t quotes = 0;
    uint8_t opened = 0;
    uint8_t closed = 0;
    for (size_t i = 0; i < BLOCK_BYTES; i++) {
        quotes |= at[i] == '"';
        opened = (uint8_t)(opened + ((at[i] | ' ') == '{'));
        closed = (uint8_t)(closed + ((at[i] | ' ') == '}'));
    }
    bool passes = !quotes && closed < *depth;
    *depth += passes ? opened - closed : 0;
    return passes;
}

/* Moves to the bracket that seems to end what has just been opened, or else to the end. */
static void skip_content(struct scanner *scanner)
{
    static const int steps[256] = {['['] = 1, ['{'] = 1, [']'] = -1, ['}'] = -1};
    const uint8_t *at = scanner->at;
    const uint8_t *end = scanner->end;
    for (ptrdiff_t depth = 1; at < end && depth > 0;) {
        while (end - at > BLOCK_BYTES && pass_block(at, &depth)) {
            at += BLOCK_BYTES;
        }
        const uint8_t *stop = end - at > BLOCK_BYTES ? at + BLOCK_BYTES : end;
        for (; at < stop && (depth += steps[*at]) > 0; at++) {
            if (*at == '"') {
                at = closing_quote(at, end);
            }
        }
    }
    scanner->at = at;
    scanner->skips = false;
}

static bool open_container(struct scanner *scanner)
{
    bool is_object = *scanner->at++ == '{';
    if (scanner->depth == JSON_MOST_DEPTH) {
        return FAIL(scanner->error, ERROR_INVALID_JSON, "it is nested more than %d deep",
                    JSON_MOST_DEPTH);
    }
    bool ok = emit(scanner, &(struct json_event){.type = is_object ? EVENT_OBJECT : EVENT_LIST});
    scanner->closers[scanner->depth++] = is_object ? '}' : ']';
    if (scanner->skips) {
        skip_content(scanner);
    }
    return ok;
}

/*
 * Reads a list's next items while they are short whole numbers that a comma follows. They are
 * nearly all of a tensor or a vector, and need few of the steps that `scan` takes.
 */
static bool read_whole_numbers(struct scanner *scanner)
{
    struct json_event event = {EVENT_NUMBER, scanner->depth, .skips = &scanner->skips};
    for (const uint8_t *at = scanner->at; scanner->end - at > EXACT_DIGITS + 1;
         scanner->at = ++at) {
        const uint8_t *start = at += *at == ' ';
        int64_t number = 0;
        for (; at - start < EXACT_DIGITS && *at >= '0' && *at <= '9'; at++) {
            number = 10 * number + (*at - '0');
        }
        if (*at != ',' || at == start || (*start == '0' && at - start > 1)) {
            break;
        }
        scanner->token = start;
        event.token = span_of(start, (size_t)(at - start));
        event.quick_number = (double)number;
        if (!scanner->listen(scanner->context, &event, scanner->error)) {
            return false;
        }
    }
    return true;
}

/* Each round reads a scalar or an opening bracket, and then all that comes before the next. */
static bool scan(struct scanner *scanner)
{
    for (;;) {
        uint8_t first = start_token(scanner);
        bool is_at_start = first == '{' || first == '[';
        if (!(is_at_start ? open_container(scanner) : read_scalar(scanner))) {
            return false;
        }
        while (start_token(scanner) && scanner->depth > 0 &&
               take(scanner, scanner->closers[scanner->depth - 1])) {
            scanner->depth--;
            is_at_start = false;
            if (!emit(scanner, &(struct json_event){.type = EVENT_END})) {
                return false;
            }
        }
        if (scanner->depth == 0) {
            return scanner->at == scanner->end || refuse(scanner, "more follows its end");
        }
        if (!is_at_start && !take(scanner, ',')) {
            return refuse(scanner, "a comma or a closing bracket was expected");
        }
        bool is_in_object = scanner->closers[scanner->depth - 1] == '}';
        if (!(is_in_object ? read_key(scanner) : read_whole_numbers(scanner))) {
            return false;
        }
    }
}

bool json_events_read(struct span text, json_listener *listen, void *context, size_t *offset,
                      struct error *error)
{
    const uint8_t *start = text.size > 0 ? text.data : (const uint8_t *)"";
    struct scanner scanner = {start, start + text.size, start, listen, context, .error = error};
    bool ok = scan(&scanner);
    buffer_free(&scanner.unescaped);
    *offset = (size_t)(scanner.token - start);
    return ok;
}

double json_long_number(struct span token)
{
    char text[LONGEST_NUMBER + 1];
    if (token.size > LONGEST_NUMBER) {
        return INFINITY;
    }
    memcpy(text, token.data, token.size);
    text[token.size] = '\0';
    return strtod(text, NULL);
}
