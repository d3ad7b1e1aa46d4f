#include "server/api/receipts.h"

#include "server/store/snapshot.h"

#include <jansson.h>

#include <inttypes.h>
#include <stdio.h>

/* A reply can be too large to parse whole. Within a string, these quotes would be escaped. */
#define START_OF_RESULT "{\"input\":"

static const uint8_t *find(struct span text, const char *word)
{
    return memmem(text.data, text.size, word, strlen(word));
}

static int collect(const char *piece, size_t size, void *text)
{
    return buffer_append(text, piece, size) ? 0 : -1;
}

/* Moves the result at the start of `rest` to `struck`. Fails only for want of memory. */
static bool strike_result(struct span *rest, int64_t cluster, struct buffer *struck)
{
    json_error_t end;
    json_t *result = json_loadb((const char *)rest->data, rest->size, JSON_DISABLE_EOF_CHECK, &end);
    const json_t *own = json_object_get(result, "cluster");
    bool ok = result != NULL;
    if (ok && json_is_integer(own) && json_integer_value(own) == cluster) {
        json_object_del(result, "id");
        for (const char *const *name = NAMES("label", "bits", "vector", "image"); *name; name++) {
            ok = ok && (!json_object_get(result, *name) ||
                        json_object_set(result, *name, json_null()) == 0);
        }
        ok = ok && json_dump_callback(result, collect, struck,
                                      JSON_COMPACT | JSON_REAL_PRECISION(15)) == 0;
    } else {
        ok = ok && buffer_append(struck, rest->data, (size_t)end.position);
    }
    *rest = span_after(*rest, ok ? (size_t)end.position : 0);
    json_decref(result);
    return ok;
}

static bool strike_reply(struct span reply, int64_t cluster, struct buffer *struck)
{
    bool ok = true;
    for (const uint8_t *start = find(reply, START_OF_RESULT); ok && start;
         start = find(reply, START_OF_RESULT)) {
        buffer_append(struck, reply.data, (size_t)(start - reply.data));
        reply = span_after(reply, (size_t)(start - reply.data));
        ok = strike_result(&reply, cluster, struck);
    }
    return ok && buffer_append(struck, reply.data, reply.size);
}

bool receipts_strike(struct draft *draft, int64_t cluster, struct error *error)
{
    struct sql *snapshot = lookup_snapshot(&draft->lookup, error);
    if (!snapshot) {
        return false;
    }
    char mention[sizeof "\"cluster\":9223372036854775807,"];
    snprintf(mention, sizeof mention, "\"cluster\":%" PRId64 ",", cluster);
    struct cursor rows = snapshot_receipts(snapshot, draft->base->record.id, NULL, error);
    bool ok = true;
    for (struct receipt_record receipt; ok && next_receipt(&rows, &receipt);) {
        struct buffer struck = {0};
        ok = !find(receipt.reply, mention) ||
             ((strike_reply(receipt.reply, cluster, &struck) || error_no_memory(error)) &&
              script_set_reply(&draft->script, receipt.key, buffer_span(&struck), error));
        buffer_free(&struck);
    }
    return cursor_close(&rows) && ok;
}
