#include "server/api/inputs/report.h"

#include "server/api/reply.h"
#include "server/base/text.h"

#include <stdio.h>

enum {
    MOST_LISTED = 10000,
    MOST_NAME_BYTES = 300, /* in a message, which must also hold the first cause */
    PATH_BYTES = 1024,
};

json_t *report_name_json(const char *path)
{
    char printable[PATH_BYTES];
    snprintf(printable, sizeof printable, "%s", path);
    text_make_printable(printable);
    return json_string(printable);
}

static bool append(json_t **list, json_t *item, struct error *error)
{
    *list = reply_with_item(*list ? *list : json_array(), item);
    return *list || error_no_memory(error);
}

bool report_skip(struct report *report, const char *path, struct error *error)
{
    return json_array_size(report->skipped) == MOST_LISTED ||
           append(&report->skipped, report_name_json(path), error);
}

static bool tally(json_t **list, const char *reason, size_t count, const char *path,
                  struct error *error)
{
    if (count == 0) {
        return true;
    }
    for (size_t i = 0; i < json_array_size(*list); i++) {
        const json_t *item = json_array_get(*list, i);
        if (strcmp(json_string_value(json_object_get(item, "reason")), reason) == 0) {
            json_t *total = json_object_get(item, "count");
            json_integer_set(total, json_integer_value(total) + (json_int_t)count);
            return true;
        }
    }
    json_t *item = reply_with(json_object(), "reason", json_string(reason));
    item = reply_with(item, "count", reply_count(count));
    item = reply_with(item, "first", path ? report_name_json(path) : json_null());
    return append(list, item, error);
}

bool report_leave_out(struct report *report, const char *reason, size_t count, const char *path,
                      struct error *error)
{
    return tally(&report->left_out, reason, count, path, error);
}

bool report_assume(struct report *report, const char *reason, size_t count, const char *path,
                   struct error *error)
{
    return tally(&report->assumed, reason, count, path, error);
}

static void name_in_message(struct damage *damage, const struct source *source)
{
    const char *name = json_string_value(source->id);
    if (damage->others_named + 1 < damage->count ||
        damage->others.size + (name ? strlen(name) : 0) > MOST_NAME_BYTES) {
        return;
    }
    buffer_printf(&damage->others, "%s", damage->others_named++ > 0 ? ", " : ": ");
    if (name) {
        buffer_printf(&damage->others, "\"%s\"", name);
    } else {
        buffer_printf(&damage->others, "input %zu", source->index);
    }
}

static bool add_to_list(struct damage *damage, const struct source *source,
                        const struct error *cause, struct error *error)
{
    json_t *item = reply_with(json_object(), "input", reply_count(source->index));
    item = reply_with(item, "id", source->id ? json_incref(source->id) : json_null());
    buffer_printf(&damage->list, "%s", damage->count == 0 ? "\"damaged\":[" : ",");
    return reply_dump(&damage->list, reply_with_error(item, cause), error);
}

bool report_damage(struct report *report, const struct source *source, const struct error *cause,
                   struct error *error)
{
    struct damage *damage = &report->damage;
    if (damage->count == 0) {
        damage->first = *cause;
        source_blame(source, &damage->first);
    } else {
        name_in_message(damage, source);
    }
    bool ok = damage->count >= MOST_LISTED || add_to_list(damage, source, cause, error);
    damage->count++;
    char number[32];
    snprintf(number, sizeof number, "input %zu", source->index);
    const char *name = source->id ? source_id_text(source) : number;
    return ok && report_skip(report, name, error) &&
           report_leave_out(report, "damaged", 1, name, error);
}

bool report_refuse_damage(struct report *report, bool advises_skipping, struct error *error)
{
    struct damage *damage = &report->damage;
    const struct error *first = &damage->first;
    if (!buffer_append(&damage->list, "]", 1) || damage->others.failed) {
        return error_no_memory(error);
    }
    damage->is_refused = true;
    if (damage->count == 1) {
        return FAIL(error, first->code, "%s%s", first->message,
                    advises_skipping ? "; ?skip_damaged=true would leave it out" : "");
    }
    return FAIL(error, first->code, "%.550s; %zu more cannot be used either%s%s%s", first->message,
                damage->count - 1, damage->others.data ? (const char *)damage->others.data : "",
                damage->others_named + 1 < damage->count ? " (\"damaged\" lists them)" : "",
                advises_skipping ? "; ?skip_damaged=true would leave them out" : "");
}

static json_t *with_list(json_t *object, const char *name, json_t *list)
{
    return list ? reply_with(object, name, json_incref(list)) : object;
}

json_t *report_add_to(json_t *object, const struct report *report)
{
    object = report->split ? reply_with(object, "split", json_string(report->split)) : object;
    object = with_list(object, "skipped", report->skipped);
    return with_list(with_list(object, "left_out", report->left_out), "assumed", report->assumed);
}

void report_free(struct report *report)
{
    json_decref(report->skipped);
    json_decref(report->left_out);
    json_decref(report->assumed);
    buffer_free(&report->damage.others);
    buffer_free(&report->damage.list);
}
