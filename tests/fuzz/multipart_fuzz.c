/* The input is a Content-Type, a NUL and a body, or a body alone. */
#include "server/media/multipart.h"
#include "tests/fuzz/fuzz.h"

static bool read_parts(struct multipart *form, struct span body, struct error *error)
{
    const uint8_t *passed = body.data;
    while (!form->finished) {
        struct multipart_part part;
        if (!multipart_next(form, &part, error)) {
            return false;
        }
        REQUIRE(part.content.data > passed);
        passed = part.content.data + part.content.size;
        REQUIRE(passed < body.data + body.size);
        REQUIRE(strlen(part.name) < sizeof part.name);
        REQUIRE(part.has_filename || part.filename[0] == 0);
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span body = span_of(data, size);
    const char *content_type = NULL;
    if (memchr(data, 0, size)) {
        content_type = (const char *)data;
        body = span_after(body, strlen(content_type) + 1);
    }
    struct multipart form;
    struct error error = {0};
    bool opened = multipart_open(&form, body, content_type, &error);
    REQUIRE(opened == multipart_detect(body, content_type));
    if (!opened || !read_parts(&form, body, &error)) {
        require_refusal(&error);
    }
    return 0;
}
