#include "server/base/path.h"

#include <unicase.h>
#include <uninorm.h>
#include <unistr.h>

#include <stdlib.h>
#include <strings.h>

struct span path_take_last(struct span *path)
{
    size_t start = path->size;
    while (start > 0 && path->data[start - 1] != '/' && path->data[start - 1] != '\\') {
        start--;
    }
    struct span last = span_after(*path, start);
    path->size = start > 0 ? start - 1 : 0;
    return last;
}

size_t path_shared_names(struct span a, struct span b)
{
    size_t count = 0;
    while (a.size > 0 && b.size > 0 && span_equals(path_take_last(&a), path_take_last(&b))) {
        count++;
    }
    return count;
}

struct span name_stem(struct span name)
{
    const uint8_t *dot = memrchr(name.data, '.', name.size);
    return dot && dot > name.data ? span_of(name.data, (size_t)(dot - name.data)) : name;
}

size_t name_among(struct span name, const char *const *words)
{
    for (size_t i = 0; words[i]; i++) {
        if (name.size > 0 && (words[i][0] | 0x20) != (name.data[0] | 0x20)) {
            continue; /* as most do, and quickly */
        }
        if (strlen(words[i]) == name.size &&
            strncasecmp(words[i], (const char *)name.data, name.size) == 0) {
            return i + 1;
        }
    }
    return 0;
}

bool name_has_extension(struct span name, const char *const *extensions)
{
    return name_among(span_after(name, name_stem(name).size), extensions) > 0;
}

void name_append_folded(struct buffer *key, struct span text)
{
    bool is_ascii = true;
    for (size_t i = 0; i < text.size; i++) {
        is_ascii &= text.data[i] < 0x80;
    }
    if (!is_ascii && !u8_check(text.data, text.size)) {
        size_t size = 0;
        uint8_t *folded = u8_casefold(text.data, text.size, NULL, UNINORM_NFC, NULL, &size);
        key->failed |= !folded;
        buffer_append(key, folded, size);
        free(folded);
        return;
    }
    uint8_t *copy = buffer_extend(key, text.size);
    for (size_t i = 0; copy && i < text.size; i++) {
        copy[i] = text.data[i] >= 'A' && text.data[i] <= 'Z' ? text.data[i] | 0x20 : text.data[i];
    }
}
