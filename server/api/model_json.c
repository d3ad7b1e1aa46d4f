#include "server/api/model_json.h"

#include "server/api/document.h"
#include "server/api/reply.h"

#include <stdio.h>

enum {
    NAME_BYTES = 128
};

/* What a model shows beside its settings. */
static const char *const facts[] = {
    "name",          "pattern_count", "cluster_count", "stable", "calibrated_min_score",
    "refit_pending", "revision",
};

static struct value value_from_json(const json_t *json)
{
    switch (json_typeof(json)) {
    case JSON_INTEGER:
        return value_integer(json_integer_value(json));
    case JSON_REAL:
        return value_real(json_real_value(json));
    case JSON_STRING:
        return value_text(json_string_value(json));
    case JSON_NULL:
        return value_text(NULL);
    default:
        return value_bytes((struct span){0}); /* which no setting takes */
    }
}

static bool is_in_group(const struct setting *setting, const char *group)
{
    size_t length = strlen(group);
    return strncmp(setting->name, group, length) == 0 && setting->name[length] == '.';
}

static bool is_group(const struct kind *kind, const char *name)
{
    for (size_t i = 0; kind->settings[i]; i++) {
        if (is_in_group(kind->settings[i], name)) {
            return true;
        }
    }
    return false;
}

static bool set_group(struct settings *settings, const char *group, json_t *members,
                      struct error *error)
{
    bool ok = json_is_object(members) || json_is_null(members) ||
              FAIL(error, ERROR_INVALID_SETTING, "the setting %s must be an object, in { }", group);
    for (size_t i = 0; json_is_null(members) && settings->kind->settings[i]; i++) {
        if (is_in_group(settings->kind->settings[i], group)) {
            settings->values[i] = value_text(NULL);
        }
    }
    for (void *at = json_object_iter(members); ok && at; at = json_object_iter_next(members, at)) {
        char name[NAME_BYTES];
        snprintf(name, sizeof name, "%s.%s", group, json_object_iter_key(at));
        ok = settings_set(settings, name, value_from_json(json_object_iter_value(at)), error);
    }
    return ok;
}

static bool forbid_facts(const json_t *object, struct error *error)
{
    const char *first = NULL;
    struct buffer list = {0};
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        if (json_object_get(object, facts[i])) {
            buffer_printf(&list, "%s\"%s\"", first ? ", " : "", facts[i]);
            first = first ? first : facts[i];
        }
    }
    bool ok = !first || FAIL(error, ERROR_INVALID_SETTING,
                             "\"%s\" is a fact about the model, and not a setting; leave out %s",
                             first, list.data ? (const char *)list.data : "such members");
    buffer_free(&list);
    return ok;
}

static bool set_all(struct settings *settings, json_t *object, struct error *error)
{
    bool ok = forbid_facts(object, error);
    for (void *at = json_object_iter(object); ok && at; at = json_object_iter_next(object, at)) {
        const char *name = json_object_iter_key(at);
        json_t *value = json_object_iter_value(at);
        if (is_group(settings->kind, name)) {
            ok = set_group(settings, name, value, error);
        } else if (strcmp(name, "kind") != 0) {
            ok = settings_set(settings, name, value_from_json(value), error);
        }
    }
    return ok;
}

static bool start_with_kind(json_t *object, const struct kind *otherwise, struct settings *settings,
                            struct error *error)
{
    const json_t *kind = document_member(object, "kind");
    if (kind && !json_is_string(kind)) {
        return FAIL(error, ERROR_INVALID_SETTING,
                    "the setting kind must be a string, such as \"%s\"", otherwise->name);
    }
    return settings_init(settings, kind ? json_string_value(kind) : otherwise->name, error);
}

bool settings_from_json(json_t *object, struct settings *settings, struct error *error)
{
    return start_with_kind(object, kinds[0], settings, error) && set_all(settings, object, error) &&
           settings_complete(settings, error);
}

static bool refuse_fixed(const char *name, struct error *error)
{
    return FAIL(error, ERROR_FIXED_SETTING,
                "the setting %s is fixed once a model exists; train a new model, and rename it "
                "over this one",
                name);
}

bool settings_patch_from_json(json_t *object, struct settings *settings, struct error *error)
{
    struct settings next;
    if (!start_with_kind(object, settings->kind, &next, error)) {
        return false;
    }
    if (next.kind != settings->kind) {
        return refuse_fixed("kind", error);
    }
    next = *settings;
    if (!set_all(&next, object, error)) {
        return false;
    }
    /* A changed fixed setting explains any clash that completing has found. */
    bool is_complete = settings_complete(&next, error);
    const struct setting *fixed = settings_difference(settings, &next, SETTING_FIXED);
    *settings = next;
    return fixed ? refuse_fixed(fixed->name, error) : is_complete;
}

static json_t *with_setting(json_t *object, const char *name, json_t *value)
{
    const char *dot = strchr(name, '.');
    if (!dot) {
        return reply_with(object, name, value);
    }
    char group[NAME_BYTES];
    snprintf(group, sizeof group, "%.*s", (int)(dot - name), name);
    json_t *members = json_incref(json_object_get(object, group));
    return reply_with(object, group, reply_with(members ? members : json_object(), dot + 1, value));
}

static json_t *with_settings(json_t *object, const struct settings *settings)
{
    object = reply_with(object, "kind", json_string(settings->kind->name));
    for (size_t i = 0; settings->kind->settings[i]; i++) {
        if (settings->values[i].type != VALUE_NONE) {
            object = with_setting(object, settings->kind->settings[i]->name,
                                  reply_value(settings->values[i]));
        }
    }
    return object;
}

json_t *settings_to_json(const struct settings *settings)
{
    return with_settings(json_object(), settings);
}

json_t *model_with_state(json_t *object, const struct model *model)
{
    const struct kind *kind = model->settings.kind;
    object = reply_with(object, kind_clusters(kind) ? "cluster_count" : "pattern_count",
                        reply_count(model_count(model)));
    if (kind->fact) {
        struct fact fact = kind->fact(model->memory);
        object = reply_with(object, fact.name, reply_value(fact.value));
    }
    if (kind->derivation && kind->derivation->is_quick) {
        object = reply_with(object, "refit_pending", json_boolean(model->stale));
    }
    return reply_with(object, "revision", json_integer(model->record.revision));
}

bool model_append_json(struct http_response *response, const struct model *model,
                       struct error *error)
{
    json_t *object = reply_with(json_object(), "name", json_string(model->record.name));
    /* Printed apart, or a fact that needs 17 digits would give them to every setting. */
    struct buffer settings = {0};
    struct buffer state = {0};
    bool ok = reply_dump(&settings, with_settings(object, &model->settings), true, error) &&
              reply_dump(&state, model_with_state(json_object(), model), true, error) &&
              reply_append(response, span_of(settings.data, settings.size - strlen("}")), error) &&
              reply_append_text(response, ",", error) &&
              reply_append(response, span_after(buffer_span(&state), strlen("{")), error);
    buffer_free(&settings);
    buffer_free(&state);
    return ok;
}

bool model_reply(struct http_response *response, const struct model *model, struct error *error)
{
    return model_append_json(response, model, error) && reply_append_text(response, "\n", error);
}

bool model_reply_created(struct http_response *response, const struct model *model,
                         struct error *error)
{
    char location[NAME_BYTES];
    snprintf(location, sizeof location, "/v1/models/%s", model->record.name);
    http_add_header(response, "Location", location);
    response->status = 201;
    return model_reply(response, model, error);
}
