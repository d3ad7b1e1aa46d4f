/*
 * Fails each allocation of each sort of request in turn: ours, jansson's and, for one kind, those
 * of SQLite. Leaks show under SANITIZE=address. Where a try is slow, only a thinning sample of
 * them fail, unless EVERY_ALLOCATION is set in the environment.
 */
#include "server/base/log.h"
#include "tests/unit/server/api/samples.h"
#include "tests/unit/support/unit.h"

#include <jansson.h>

#include <malloc.h>
#include <sqlite3.h>
#include <stdatomic.h>

#define SETTINGS "the sample's settings"
#define EXPORT "the sample's export"
#define FORM                                                                                       \
    "--X\r\nContent-Disposition: form-data; name=a; filename=c.pbm\r\n\r\nP1 3 3 111000101\r\n"    \
    "--X\r\nContent-Disposition: form-data; name=a; filename=notes.txt\r\n\r\n\r\n--X--\r\n"
#define TABLES /* with the same headings, in two orders */                                         \
    "--X\r\nContent-Disposition: form-data; name=a; filename=1.csv\r\n\r\n"                        \
    "a,b,c,d,e,f,g,h,i,label\n1,1,1,1,0,0,0,0,0,x\r\n"                                             \
    "--X\r\nContent-Disposition: form-data; name=a; filename=2.csv\r\n\r\n"                        \
    "I,b,c,d,e,f,g,h,a,label\n1,1,1,1,0,0,0,0,0,y\r\n--X--\r\n"
#define PICTURE "P1 6 4 110010001101100111000101"
#define FRAME /* of PICTURE */                                                                     \
    "{\"inputs\":[{\"image\":\"UDEgNiA0IDExMDAxMDAwMTEwMTEwMDExMTAwMDEwMQ==\","                    \
    "\"objects\":[{\"box\":[0,0,4,4],\"label\":\"a\"}]}]}"

static const struct request {
    const char *kinds; /* NULL for all */
    const char *method;
    const char *target;
    const char *body;
    const char *header[3];
} requests[] = {
    {NULL, "PUT", "/v1/models/new", SETTINGS, {0}},
    {NULL, "POST", "/v1/models/new/import", EXPORT, {0}},
    {NULL, "POST", "/v1/models/m/recall?include=image", SECOND_INPUTS, {0}},
    {"hopfield hamming photo", "POST", "/v1/models/m/train", SECOND_INPUTS, {0}},
    {"hopfield hamming photo", "PATCH", "/v1/models/m/patterns/1", "{\"label\":\"z\"}", {0}},
    {"hopfield hamming photo", "DELETE", "/v1/models/m/patterns?label=a", "", {0}},
    {"hopfield photo", "GET", "/v1/models/m/patterns?include=image", "", {0}},
    {"hopfield photo", "GET", "/v1/models/m/patterns/1", "", {"Accept", "image/png"}},
    {"hopfield", "PATCH", "/v1/models/m", "{\"rule\":\"hebb\"}", {0}},
    {"hopfield", "GET", "/v1/models/m/topology?include=edges", "", {0}},
    {"hopfield", "POST", "/v1/models/m/evaluate?trials=2", "", {0}},
    {"hopfield", "POST", "/v1/models/m/recall", "P1 3 3 111000101", {"Accept", "image/png"}},
    {"hopfield art1", "POST", "/v1/models/m/recall?include=trace,bits", SECOND_INPUTS, {0}},
    {"hamming art1", "POST", "/v1/models/m/evaluate", SECOND_INPUTS, {0}},
    {"hamming", "POST", "/v1/models/m/train", FORM, {0}},
    {"hamming", "POST", "/v1/models/m/train", TABLES, {0}},
    {"hamming", "POST", "/v1/models/m/recall?box=0,0,4,4&box=9,9,9,9", PICTURE, {0}},
    {"hamming", "POST", "/v1/models/m/rename", "{\"to\":\"other\",\"replace\":true}", {0}},
    {"hamming", "POST", "/v1/models/m/copy", "{\"to\":\"new\"}", {0}},
    {"hamming", "POST", "/v1/models/m/train?dry_run=true", SECOND_INPUTS, {0}},
    {"hamming", "POST", "/v1/models/m/evaluate?include=mistakes", SECOND_INPUTS, {0}},
    {"hamming", "PATCH", "/v1/models/m/patterns?label=a", "{\"label\":\"z\"}", {0}},
    {"hamming", "DELETE", "/v1/models/m/patterns?batch=1", "", {0}},
    {"hamming", "GET", "/v1/models/m/patterns?source=7", "", {0}},
    {"hamming", "GET", "/v1/models/m/batches", "", {0}},
    {"hamming", "GET", "/v1/kinds", "", {0}},
    {"photo", "POST", "/v1/models/m/train", FRAME, {0}},
    {"photo", "GET", "/v1/models/m/dataset?format=yolo", "", {0}},
    {"photo", "GET", "/v1/models/m/dataset?format=coco", "", {0}},
    {"photo", "GET", "/v1/models/m/dataset?format=folders", "", {0}},
    {"photo", "POST", "/v1/models/m/audit", "", {0}},
    {"photo", "POST", "/v1/models/m/discover", SECOND_INPUTS, {0}},
    {"hamming", "DELETE", "/v1/models/m", "", {0}},
    {"hamming", "GET", "/v1/models/m/export", "", {0}},
    {"hamming", "GET", "/v1/models/m/labels", "", {0}},
    {"hamming", "GET", "/v1/models", "", {0}},
    {"hamming", "GET", "/v2/models/m", "", {0}},
    {"hamming art1",
     "POST",
     "/v2/models/m/infer",
     "{\"inputs\":[{\"name\":\"pixels\",\"datatype\":\"UINT8\",\"shape\":[1,1,2,1],"
     "\"data\":[0,255]}]}",
     {0}},
    {"art1 art2", "POST", "/v1/models/m/cluster", SECOND_INPUTS, {"Idempotency-Key", "k"}},
    {"art1 art2", "POST", "/v1/models/m/cluster?until=stable", SECOND_INPUTS, {0}},
    {"art1 art2", "PATCH", "/v1/models/m", "{\"vigilance\":0.5}", {0}},
    {"art1 art2", "DELETE", "/v1/models/m/clusters/0", "", {0}},
    {"art1 art2", "GET", "/v1/models/m/clusters/1", "", {0}},
};

static struct home home;
static struct instance writer;
static atomic_bool sqlite_may_fail;

void *unfailing_realloc(void *block, size_t size) __asm__("__real_realloc");

static void *sqlite_resize(void *block, int size)
{
    return (sqlite_may_fail ? realloc : unfailing_realloc)(block, (size_t)size);
}

static void *sqlite_allocate(int size)
{
    return sqlite_resize(NULL, size);
}

static int sqlite_size(void *block)
{
    return (int)malloc_usable_size(block);
}

static int set_up(void **state)
{
    (void)state;
    sqlite3_mem_methods methods;
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &methods);
    methods.xMalloc = sqlite_allocate;
    methods.xRealloc = sqlite_resize;
    methods.xFree = free;
    methods.xSize = sqlite_size;
    assert_int_equal(sqlite3_config(SQLITE_CONFIG_MALLOC, &methods), SQLITE_OK);
    log_configure(LOG_WARNING, LOG_TEXT);
    home_create(&home);
    instance_open(&writer, &home, false);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    instance_close(&writer);
    home_remove(&home);
    return 0;
}

static long sparingly(long stride)
{
    return getenv("EVERY_ALLOCATION") ? 1 : stride;
}

/* All that the instance has in memory, revisions included. */
static struct buffer describe(struct instance *instance)
{
    static const char *const names[] = {"m", "new", "other"};
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        unsigned status = model_call(instance, "GET", names[i], "", (struct span){0});
        buffer_append(&text, instance->reply.data, instance->reply.size);
        if (status == 200) {
            model_call(instance, "POST", names[i], "/recall", span_of_text(SECOND_INPUTS));
            buffer_append(&text, instance->reply.data, instance->reply.size);
        }
    }
    assert_false(text.failed);
    return text;
}

static void assert_described_as(struct instance *instance, const struct buffer *expected)
{
    struct buffer found = describe(instance);
    assert_string_equal(found.data, expected->data);
    buffer_free(&found);
}

static void assert_disk_agrees(void)
{
    struct buffer in_memory = describe(&writer);
    struct instance reader;
    instance_open(&reader, &home, true);
    assert_described_as(&reader, &in_memory);
    instance_close(&reader);
    buffer_free(&in_memory);
}

static struct buffer start_afresh(const struct sample *sample)
{
    instance_call(&writer, "DELETE", "/v1/models/new", "");
    sample_teach(&writer, &samples[1], "other");
    sample_teach(&writer, sample, "m");
    return describe(&writer);
}

static struct buffer body_of(const struct request *request, const struct sample *sample)
{
    struct span text = span_of_text(request->body);
    if (strcmp(request->body, SETTINGS) == 0) {
        text = span_of_text(sample->settings);
    } else if (strcmp(request->body, EXPORT) == 0) {
        assert_int_equal(instance_call(&writer, "GET", "/v1/models/m/export", ""), 200);
        text = writer.reply;
    }
    struct buffer body = {0};
    assert_true(buffer_append(&body, text.data, text.size));
    return body;
}

static void sweep(const struct request *request, const struct sample *sample, long stride)
{
    struct buffer before = start_afresh(sample);
    struct buffer body = body_of(request, sample);
    struct http_call call = {request->method, request->target, request->header, buffer_span(&body)};
    size_t refusals = 0;
    bool has_failed = true;
    for (long successes = 0; has_failed; successes += stride + (stride > 1) * successes / 4) {
        allocation_fail_after(successes);
        unsigned status = instance_send(&writer, call);
        has_failed = allocation_restore();
        const char *reply = (const char *)writer.reply.data;
        if (has_failed && status == 503 && strstr(reply, "out_of_memory")) {
            refusals++;
            assert_described_as(&writer, &before);
            continue;
        }
        if (status / 100 != 2) {
            fail_msg("%s %s on %s, allocation %ld: %u %s", request->method, request->target,
                     sample->kind, successes, status, reply);
        }
        assert_disk_agrees(); /* a refused change that had reached the disk would show here too */
        if (has_failed) {     /* it could do without that allocation */
            buffer_free(&before);
            before = start_afresh(sample);
        }
    }
    assert_true(refusals > 0);
    buffer_free(&before);
    buffer_free(&body);
}

static void sweep_all(const struct sample *sample, long stride)
{
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        if (!requests[i].kinds || strstr(requests[i].kinds, sample->kind)) {
            sweep(&requests[i], sample, stride);
        }
    }
}

static void a_request_that_lacks_memory_is_refused_and_changes_nothing(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        sweep_all(&samples[i], strcmp(samples[i].kind, "photo") == 0 ? sparingly(11) : 1);
    }
}

static void so_is_one_for_which_the_database_lacks_it(void **state)
{
    (void)state;
    sqlite_may_fail = true;
    sweep_all(&samples[1], sparingly(13));
    sqlite_may_fail = false;
}

static void a_start_that_lacks_memory_says_so(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        sample_teach(&writer, &samples[i], samples[i].kind);
    }
    struct registry_options options = home_options(&home, true);
    bool has_failed = true;
    for (long successes = 0; has_failed; successes++) {
        struct error error;
        allocation_fail_after(successes);
        struct registry *registry = registry_open(&options, &error);
        struct maintenance *maintenance = registry ? maintenance_start(registry, &error) : NULL;
        has_failed = allocation_restore();
        assert_true(maintenance || (has_failed && error.code == ERROR_NO_MEMORY));
        maintenance_stop(maintenance);
        registry_close(registry);
    }
}

int main(void)
{
    json_set_alloc_funcs(malloc, free); /* ours, which can be made to fail */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_that_lacks_memory_is_refused_and_changes_nothing),
        cmocka_unit_test(so_is_one_for_which_the_database_lacks_it),
        cmocka_unit_test(a_start_that_lacks_memory_says_so),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
