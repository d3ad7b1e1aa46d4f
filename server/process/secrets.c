#include "server/process/secrets.h"

#include "server/base/limits.h"
#include "server/base/text.h"
#include "server/process/file.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    LONGEST_KEY = 4096
};

/* Leaves out what editors and `echo` put around a key. */
static struct span trim(struct span text)
{
    struct span byte_order_mark = span_of_text("\xef\xbb\xbf");
    if (span_starts_with(text, byte_order_mark)) {
        text = span_after(text, byte_order_mark.size);
    }
    while (text.size > 0 && isspace(text.data[0])) {
        text = span_after(text, 1);
    }
    while (text.size > 0 && isspace(text.data[text.size - 1])) {
        text.size--;
    }
    return text;
}

static bool adopt_key(struct span text, char **key, struct error *error)
{
    text = trim(text);
    if (text.size == 0) {
        return FAIL(error, ERROR_INVALID_SETTING,
                    "the key is empty; give one, such as `openssl rand -hex 32` prints");
    }
    if (text.size > LONGEST_KEY || !text_is_printable(text)) {
        return FAIL(error, ERROR_INVALID_SETTING,
                    "the key must be one line of UTF-8 text, of at most %d bytes", LONGEST_KEY);
    }
    *key = strndup((const char *)text.data, text.size);
    return *key || error_no_memory(error);
}

static bool load_key(const char *variable, const char *file_variable, char **key,
                     struct error *error)
{
    const char *text = getenv(variable);
    const char *path = getenv(file_variable);
    if (text && text[0] && path && path[0]) {
        return FAIL(error, ERROR_INVALID_SETTING, "set %s or %s, not both", variable,
                    file_variable);
    }
    bool from_file = path && path[0];
    if (!text && !from_file) {
        return true;
    }
    struct buffer content = {0};
    bool loaded = from_file ? file_read(path, MEBIBYTE, &content, error) &&
                                  adopt_key(buffer_span(&content), key, error)
                            : adopt_key(span_of_text(text), key, error);
    buffer_free(&content);
    if (!loaded) {
        error_prefix(error, "%s", from_file ? file_variable : variable);
    }
    return loaded;
}

static bool load_pem(const char *flag, const char *path, char **text, struct error *error)
{
    struct buffer content = {0};
    bool loaded = !path || file_read(path, MEBIBYTE, &content, error);
    *text = (char *)content.data;
    if (!loaded) {
        error_prefix(error, "%s", flag);
    }
    return loaded;
}

bool secrets_load(const struct options *options, struct secrets *secrets, struct error *error)
{
    *secrets = (struct secrets){0};
    if (!load_key("ENGRAM_API_KEY", "ENGRAM_API_KEY_FILE", &secrets->write_key, error) ||
        !load_key("ENGRAM_READ_KEY", "ENGRAM_READ_KEY_FILE", &secrets->read_key, error)) {
        return false;
    }
    if (secrets->write_key && secrets->read_key &&
        strcmp(secrets->write_key, secrets->read_key) == 0) {
        return FAIL(error, ERROR_INVALID_SETTING,
                    "ENGRAM_READ_KEY equals ENGRAM_API_KEY, so it could write; choose another");
    }
    return load_pem("--tls-cert", options->tls_cert, &secrets->tls_cert, error) &&
           load_pem("--tls-key", options->tls_key, &secrets->tls_key, error);
}

void secrets_free(struct secrets *secrets)
{
    free(secrets->write_key);
    free(secrets->read_key);
    free(secrets->tls_cert);
    free(secrets->tls_key);
    *secrets = (struct secrets){0};
}
