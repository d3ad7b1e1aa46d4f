#include "server/api/scan.h"

static bool is_space(uint8_t byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

size_t scan_skip_space(struct span text, size_t at)
{
    while (at < text.size && is_space(text.data[at])) {
        at++;
    }
    return at;
}

size_t scan_string_end(struct span text, size_t at)
{
    for (;;) {
        const uint8_t *quote = memchr(text.data + at + 1, '"', text.size - at - 1);
        if (!quote) {
            return text.size;
        }
        at = (size_t)(quote - text.data);
        size_t backslashes = 0;
        while (text.data[at - 1 - backslashes] == '\\') {
            backslashes++;
        }
        if (backslashes % 2 == 0) {
            return at;
        }
    }
}

size_t scan_find_outside(struct span text, size_t at, const char stops[2])
{
    for (size_t depth = 0; at < text.size; at++) {
        char byte = (char)text.data[at];
        if (depth == 0 && (byte == stops[0] || byte == stops[1])) {
            return at;
        }
        if (byte == '"') {
            at = scan_string_end(text, at);
        }
        depth += byte == '[' || byte == '{';
        depth -= depth > 0 && (byte == ']' || byte == '}');
    }
    return text.size;
}
