/* The input is the body of a PUT and, after a NUL, that of a PATCH. */
#include "server/api/document.h"
#include "server/api/model_json.h"
#include "server/api/reply.h"
#include "tests/fuzz/fuzz.h"

typedef bool settings_reader(json_t *object, struct settings *settings, struct error *error);

static bool read_body(struct span body, settings_reader *reader, struct settings *settings)
{
    struct error error = {0};
    struct document document;
    bool ok = document_parse(&document, body, &error) && reader(document.root, settings, &error);
    document_free(&document);
    if (!ok) {
        require_refusal(&error);
    }
    return ok;
}

/* Settings that were accepted make a model, and come back from their own JSON unchanged. */
static void check(const struct settings *settings)
{
    struct error error;
    struct buffer text = {0};
    struct settings again;
    REQUIRE(reply_dump(&text, settings_to_json(settings), true, &error));
    REQUIRE(read_body(buffer_span(&text), settings_from_json, &again));
    REQUIRE(settings_equal(settings, &again));
    buffer_free(&text);

    REQUIRE(settings->kind->capacity(settings) > 0);
    struct model *model = model_create(settings, engram_kernels_best(), &error);
    REQUIRE(model);
    model_release(model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span put = span_of(data, strnlen((const char *)data, size));
    struct settings settings;
    if (!read_body(put, settings_from_json, &settings)) {
        return 0;
    }
    check(&settings);
    struct settings patched = settings;
    if (put.size < size && read_body(span_after(span_of(data, size), put.size + 1),
                                     settings_patch_from_json, &patched)) {
        REQUIRE(!settings_difference(&settings, &patched, SETTING_FIXED));
        check(&patched);
    }
    return 0;
}
