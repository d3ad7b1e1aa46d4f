/* The confinement itself, with programs that do try to reach out. */
#include "server/media/converter.h"

#include "tests/unit/server/media/media.h"

#include <netinet/in.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

static struct error error;
static char output[256];

static bool run(const char *const *arguments, const char *input)
{
    struct converter_job job = {arguments,           "its-package",       "thing",
                                ERROR_INVALID_INPUT, span_of_text(input), .memory = 32 << 20,
                                .cpu_seconds = 1};
    struct converter converter;
    struct buffer bytes = {0};
    bool ok = converter_run(&converter, &job, 1 << 20, &bytes, &error);
    snprintf(output, sizeof output, "%s", bytes.data ? (const char *)bytes.data : "");
    buffer_free(&bytes);
    return ok;
}

static bool run_script(const char *script)
{
    return run(NAMES("bash", "--norc", "-c", script), "");
}

static void it_gets_its_input_and_not_our_environment(void **state)
{
    (void)state;
    assert_true(run(NAMES("cat", CONVERTER_INPUT), "given"));
    assert_string_equal(output, "given");
    assert_true(run(NAMES("env"), ""));
    assert_string_equal(output, "OPENBLAS_NUM_THREADS=1\n");
}

static void it_reaches_no_file_and_no_descriptor_of_ours(void **state)
{
    (void)state;
    char path[] = "/tmp/engram-secret-XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(pwrite(file, "secret\n", 7, 0), 7);
    assert_int_equal(dup2(file, 9), 9);
    char ours[64];
    snprintf(ours, sizeof ours, "/proc/%d/environ", getpid());
    assert_false(run(NAMES("cat", path), ""));
    assert_error(&error, ERROR_INVALID_INPUT, "Permission denied");
    assert_false(run(NAMES("cat", ours), ""));
    assert_false(run(NAMES("tee", path), "overwritten"));
    assert_false(run(NAMES("rm", "-f", path), ""));
    assert_false(run_script("read -u 9"));
    assert_int_equal(lseek(file, 0, SEEK_END), 7);
    assert_int_equal(unlink(path), 0);
    close(file);
    close(9);
}

static void a_playlist_that_is_followed_reaches_no_server(void **state)
{
    (void)state;
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int server = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    assert_true(server >= 0 && bind(server, (void *)&address, size) == 0 &&
                listen(server, 1) == 0 && getsockname(server, (void *)&address, &size) == 0);
    char playlist[64];
    snprintf(playlist, sizeof playlist, "file 'tcp://127.0.0.1:%d'\n", ntohs(address.sin_port));
    assert_false(run(NAMES("ffprobe", "-v", "error", "-protocol_whitelist", "file,tcp", "-f",
                           "concat", "-safe", "0", CONVERTER_INPUT),
                     playlist));
    assert_error(&error, ERROR_INVALID_INPUT, "tcp://");
    assert_true(accept(server, NULL, NULL) < 0);
    close(server);
}

static void it_starts_no_process_and_signals_none(void **state)
{
    (void)state;
    assert_true(run_script("echo alone"));
    assert_false(run_script("(echo forked); echo on"));
    assert_string_equal(output, "");
    assert_false(run_script("kill -0 $$"));
}

static void its_time_memory_and_output_are_limited(void **state)
{
    (void)state;
    assert_false(run_script("ulimit -t 2; while :; do :; done"));
    assert_error(&error, ERROR_PICTURE_TOO_LARGE, "limit of 1 s");
    assert_true(run(NAMES("dd", "bs=16M"), "given"));
    assert_false(run(NAMES("dd", "bs=200M"), "given"));
    assert_false(run(NAMES("yes"), ""));
    assert_error(&error, ERROR_INVALID_INPUT, "more than it should");
}

static void a_missing_program_is_named_with_its_package(void **state)
{
    (void)state;
    assert_false(run(NAMES("no-such-converter"), ""));
    assert_error(&error, ERROR_UNSUPPORTED_FORMAT, "apt install its-package");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_gets_its_input_and_not_our_environment),
        cmocka_unit_test(it_reaches_no_file_and_no_descriptor_of_ours),
        cmocka_unit_test(a_playlist_that_is_followed_reaches_no_server),
        cmocka_unit_test(it_starts_no_process_and_signals_none),
        cmocka_unit_test(its_time_memory_and_output_are_limited),
        cmocka_unit_test(a_missing_program_is_named_with_its_package),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
