#include "server/process/secrets.h"

#include "tests/unit/support/unit.h"

#include <string.h>
#include <unistd.h>

static struct secrets secrets;
static struct error error;

static bool load(void)
{
    secrets_free(&secrets);
    return secrets_load(&(struct options){0}, &secrets, &error);
}

static bool load_from_file(const char *content)
{
    char path[] = P_tmpdir "/engram-key-XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(write(file, content, strlen(content)), strlen(content));
    close(file);
    setenv("ENGRAM_API_KEY_FILE", path, 1);
    bool loaded = load();
    unlink(path);
    return loaded;
}

static void a_key_file_may_be_as_editors_save_it(void **state)
{
    (void)state;
    clearenv();
    assert_true(load_from_file("\xef\xbb\xbfsecret \r\n"));
    assert_string_equal(secrets.write_key, "secret");
    assert_null(secrets.read_key);
}

static void an_unfit_key_stops_the_start_and_is_not_quoted(void **state)
{
    (void)state;
    clearenv();
    assert_true(!load_from_file("\n") && strstr(error.message, "empty"));
    assert_true(!load_from_file("secret\nmore") && !strstr(error.message, "secret"));
    assert_true(!load() && strstr(error.message, "ENGRAM_API_KEY_FILE: cannot open"));
    setenv("ENGRAM_API_KEY", "secret", 1);
    assert_true(!load_from_file("other") && strstr(error.message, "not both"));
    unsetenv("ENGRAM_API_KEY_FILE");
    setenv("ENGRAM_READ_KEY", "secret", 1);
    assert_true(!load() && strstr(error.message, "equals"));
    setenv("ENGRAM_READ_KEY", "", 1);
    assert_true(!load() && strstr(error.message, "ENGRAM_READ_KEY: the key is empty"));
    secrets_free(&secrets);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_file_may_be_as_editors_save_it),
        cmocka_unit_test(an_unfit_key_stops_the_start_and_is_not_quoted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
