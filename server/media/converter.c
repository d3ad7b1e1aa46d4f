#include "server/media/converter.h"

#include "server/base/clock.h"
#include "server/base/limits.h"

#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <seccomp.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum stream {
    OUTPUT,
    COMPLAINTS,
    NOTES,
    STREAM_COUNT
};

enum {
    NOT_STARTED = 126,              /* the child's status */
    STACK_BYTES = 2 * MEBIBYTE,     /* of each of its threads */
    RESERVED_BYTES = 48 * MEBIBYTE, /* by libraries and stacks, which leave most of it untouched */
    PIPE_BYTES = MEBIBYTE,
    MOST_SILENT_SECONDS = 120,
    CANCEL_CHECK_MILLISECONDS = 50,
};

/* Beside the program, its input, and a "lib" beside the program's folder. */
static const char *const readable_paths[] = {
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/etc/ld.so.cache",
    "/usr/local/lib",
    "/etc/fonts",
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "/usr/share/fontconfig",
    "/var/cache/fontconfig",
    "/usr/share/mime",
};

/* Debian's ffmpeg may load OpenBLAS, whose threads wait for ever for memory past the limit. */
#define ENVIRONMENT "OPENBLAS_NUM_THREADS=1"

/* Beside those that make_filter narrows. All others fail with ENOSYS. */
#define ALLOWED_CALLS                                                                              \
    "execve exit exit_group restart_syscall arch_prctl set_tid_address set_robust_list rseq "      \
    "read readv pread64 write writev lseek close poll ppoll epoll_create1 epoll_ctl eventfd2 "     \
    "getdents64 access faccessat stat fstat newfstatat statx fstatfs readlink readlinkat getcwd "  \
    "brk mmap mprotect mremap munmap madvise futex sched_yield sched_getaffinity "                 \
    "nanosleep clock_nanosleep clock_gettime gettimeofday getrusage "                              \
    "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack "                                        \
    "getpid gettid getuid geteuid getgid getegid getrandom uname sysinfo"

/* All that the child needs, made beforehand, since it may only make system calls. */
struct launch {
    char program[PATH_MAX];
    int input, ruleset;
    int pipes[STREAM_COUNT];
    struct sock_filter instructions[512];
    struct sock_fprog filter;
    pid_t parent;
};

static bool fail_to_start(const struct converter_job *job, struct error *error)
{
    return errno == ENOMEM ? error_no_memory(error)
                           : FAIL(error, errno == EAGAIN ? ERROR_BUSY : ERROR_INTERNAL,
                                  "cannot start %s: %s", job->arguments[0], strerror(errno));
}

static bool find_program(const struct converter_job *job, char *program, struct error *error)
{
    const char *folders = getenv("PATH");
    for (folders = folders ? folders : "/usr/local/bin:/usr/bin"; *folders;) {
        char path[PATH_MAX];
        size_t length = strcspn(folders, ":");
        snprintf(path, sizeof path, "%.*s/%s", (int)length, folders, job->arguments[0]);
        if (path[0] == '/' && access(path, X_OK) == 0 && realpath(path, program)) {
            return true;
        }
        folders += length + (folders[length] == ':');
    }
    return FAIL(error, ERROR_UNSUPPORTED_FORMAT,
                "reading the %s needs the program %s; install it where the daemon runs, as with "
                "apt install %s",
                job->subject, job->arguments[0], job->package);
}

/* Returns a descriptor of its own that can only read the input, or -1. */
static int open_input(const struct converter_job *job)
{
    bool has_file = job->spool && job->spool->has_file;
    int file = has_file ? job->spool->file : memfd_create("input", MFD_CLOEXEC);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    bool is_whole = has_file || (file >= 0 && write(file, job->input.data, job->input.size) ==
                                                  (ssize_t)job->input.size);
    int input = is_whole ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (!has_file && file >= 0) {
        close(file);
    }
    return input;
}

/* A failure leaves the file hidden, which is safe. A file in memory needs no rule. */
static void allow_file(int ruleset, int file)
{
    struct stat status;
    bool is_folder = fstat(file, &status) == 0 && S_ISDIR(status.st_mode);
    struct landlock_path_beneath_attr rule = {LANDLOCK_ACCESS_FS_EXECUTE |
                                                  LANDLOCK_ACCESS_FS_READ_FILE |
                                                  (is_folder ? LANDLOCK_ACCESS_FS_READ_DIR : 0),
                                              file};
    syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

static void allow_path(int ruleset, const char *path)
{
    int file = open(path, O_PATH | O_CLOEXEC);
    if (file >= 0) {
        allow_file(ruleset, file);
        close(file);
    }
}

/* Only reading needs rules, as the filter lets nothing be opened for writing. */
static bool make_ruleset(const struct converter_job *job, struct launch *launch,
                         struct error *error)
{
    struct landlock_ruleset_attr hidden = {.handled_access_fs = LANDLOCK_ACCESS_FS_EXECUTE |
                                                                LANDLOCK_ACCESS_FS_READ_FILE |
                                                                LANDLOCK_ACCESS_FS_READ_DIR};
    launch->ruleset = (int)syscall(SYS_landlock_create_ruleset, &hidden, sizeof hidden, 0);
    if (launch->ruleset < 0) {
        return errno == ENOSYS || errno == EOPNOTSUPP || errno == EPERM
                   ? FAIL(error, ERROR_UNSUPPORTED_FORMAT,
                          "%s runs only under Landlock, which this system lacks or forbids; the "
                          "daemon needs Linux 5.13 with Landlock enabled to read the %s",
                          job->arguments[0], job->subject)
                   : fail_to_start(job, error);
    }
    char libraries[PATH_MAX + sizeof "/../lib"];
    snprintf(libraries, sizeof libraries, "%.*s/../lib",
             (int)(strrchr(launch->program, '/') - launch->program), launch->program);
    allow_file(launch->ruleset, launch->input);
    allow_path(launch->ruleset, launch->program);
    allow_path(launch->ruleset, libraries);
    for (size_t i = 0; i < COUNT_OF(readable_paths); i++) {
        allow_path(launch->ruleset, readable_paths[i]);
    }
    return true;
}

static bool make_filter(struct launch *launch)
{
    const struct {
        int call;
        struct scmp_arg_cmp condition;
    } narrowed[] = {
        {SCMP_SYS(openat), {2, SCMP_CMP_MASKED_EQ, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY}},
        {SCMP_SYS(prlimit64), {2, SCMP_CMP_EQ, 0, 0}}, /* it sets no limit */
        {SCMP_SYS(clone), {0, SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD}},
        {SCMP_SYS(fcntl), {1, SCMP_CMP_LE, F_GETFL, 0}}, /* it arranges no signal */
    };
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
    int file = memfd_create("filter", MFD_CLOEXEC);
    bool ok = filter && file >= 0;
    char names[] = ALLOWED_CALLS;
    for (char *rest = names; ok && rest;) {
        int call =
            seccomp_syscall_resolve_name(strsep(&rest, " ")); /* negative if the CPU lacks it */
        ok = call < 0 || seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 0) == 0;
    }
    for (size_t i = 0; ok && i < COUNT_OF(narrowed); i++) {
        ok = seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, narrowed[i].call, 1,
                                    &narrowed[i].condition) == 0;
    }
    ssize_t size = ok && seccomp_export_bpf(filter, file) == 0
                       ? pread(file, launch->instructions, sizeof launch->instructions, 0)
                       : -1;
    launch->filter = (struct sock_fprog){
        (unsigned short)((size_t)size / sizeof *launch->instructions), launch->instructions};
    seccomp_release(filter);
    if (file >= 0) {
        close(file);
    }
    return size > 0;
}

static bool make_pipes(struct converter *converter, struct launch *launch)
{
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0) {
            return false;
        }
        converter->pipes[i] = ends[0];
        launch->pipes[i] = ends[1];
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
    }
    fcntl(converter->pipes[OUTPUT], F_SETPIPE_SZ,
          PIPE_BYTES); /* fewer switches, if it is granted */
    return true;
}

/* The hard limit is one more, so that CPU time ends in a signal of its own. */
static bool lower_limit(unsigned resource, rlim_t most)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 &&
           (limit.rlim_max <= most || setrlimit(resource, &(struct rlimit){most, most + 1}) == 0);
}

__attribute__((noreturn)) static void become_child(const struct converter_job *job,
                                                   const struct launch *launch)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == launch->parent &&
        lower_limit(RLIMIT_DATA, job->memory + RESERVED_BYTES) &&
        lower_limit(RLIMIT_STACK, STACK_BYTES) && lower_limit(RLIMIT_CPU, job->cpu_seconds) &&
        lower_limit(RLIMIT_CORE, 0) && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        syscall(SYS_landlock_restrict_self, launch->ruleset, 0) == 0 &&
        dup2(launch->input, 0) >= 0 && dup2(launch->pipes[OUTPUT], 1) >= 0 &&
        dup2(launch->pipes[COMPLAINTS], 2) >= 0 && dup2(launch->pipes[NOTES], 3) >= 0 &&
        close_range(4, UINT_MAX, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &launch->filter) == 0) {
        execve(launch->program, (char *const *)job->arguments, (char *[]){ENVIRONMENT, NULL});
    }
    _exit(NOT_STARTED);
}

/* fork would copy the page tables of every model, and posix_spawn cannot confine. */
static pid_t spawn(const struct converter_job *job, const struct launch *launch)
{
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    pid_t child = vfork();
    if (child == 0) {
        become_child(job, launch);
    }
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    return child;
}

static void close_all(int *files, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (files[i] > 0) {
            close(files[i]);
        }
        files[i] = -1;
    }
}

bool converter_start(struct converter *converter, const struct converter_job *job,
                     struct error *error)
{
    *converter = (struct converter){*job, .program = job->arguments[0]};
    struct launch launch = {.parent = getpid()};
    if (!find_program(job, launch.program, error)) {
        return false;
    }
    launch.input = open_input(job);
    bool ok = ((launch.input >= 0 && make_filter(&launch) && make_pipes(converter, &launch)) ||
               fail_to_start(job, error)) &&
              make_ruleset(job, &launch, error);
    if (ok) {
        converter->child = spawn(job, &launch);
        ok = converter->child > 0 || fail_to_start(job, error);
    }
    close_all((int[]){launch.input, launch.ruleset}, 2);
    close_all(launch.pipes, STREAM_COUNT);
    return ok;
}

/* Takes what is there, without waiting. */
static size_t take(struct converter *converter, enum stream stream, void *block, size_t size)
{
    ssize_t got = converter->pipes[stream] < 0 ? -1 : read(converter->pipes[stream], block, size);
    if (got == 0) {
        close_all(&converter->pipes[stream], 1);
    }
    return got > 0 ? (size_t)got : 0;
}

static void take_line(struct converter *converter, enum stream stream, const char *line)
{
    size_t kept = strlen(converter->complaint);
    if (stream == NOTES && converter->job.hear) {
        converter->job.hear(converter->job.context, line);
    } else if (stream == COMPLAINTS && !strcasestr(line, "warning")) {
        snprintf(converter->complaint + kept, sizeof converter->complaint - kept, "%s\n", line);
        converter->complaint_count++;
    }
}

/* One read empties a pipe of the usual size, so a child that never pauses cannot keep us here. */
static void listen_to_child(struct converter *converter)
{
    for (enum stream stream = COMPLAINTS; stream <= NOTES; stream++) {
        char block[64 * 1024];
        struct converter_line *line = &converter->lines[stream];
        size_t size = take(converter, stream, block, sizeof block);
        for (size_t i = 0; i < size; i++) {
            line->text[line->size] = block[i];
            if (block[i] == '\n') {
                line->text[line->size] = '\0';
                line->size = 0;
                take_line(converter, stream, line->text);
            } else if (line->size + 1 < sizeof line->text) {
                line->size++;
            }
        }
    }
}

/* Until a pipe has something, or a moment has passed. `*heard_at` is when one last had. */
static bool await_child(struct converter *converter, double *heard_at, struct error *error)
{
    struct pollfd pipes[STREAM_COUNT];
    bool is_open = false;
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        pipes[i] = (struct pollfd){.fd = converter->pipes[i], .events = POLLIN};
        is_open |= pipes[i].fd >= 0;
    }
    if (poll(pipes, STREAM_COUNT, is_open ? CANCEL_CHECK_MILLISECONDS : 1) > 0) {
        *heard_at = clock_now();
    }
    return (engram_work_proceed(converter->job.work, NULL, 0, 0) ||
            error_check(error, ENGRAM_CANCELLED)) &&
           (clock_now() - *heard_at < MOST_SILENT_SECONDS ||
            FAIL(error, ERROR_BUSY, "%s gave nothing for %d s, and was stopped", converter->program,
                 MOST_SILENT_SECONDS));
}

bool converter_read(struct converter *converter, void *block, size_t size, size_t *got,
                    struct error *error)
{
    double heard_at = clock_now();
    for (*got = 0; *got < size && converter->pipes[OUTPUT] >= 0;) {
        if (!await_child(converter, &heard_at, error)) {
            return false;
        }
        *got += take(converter, OUTPUT, (uint8_t *)block + *got, size - *got);
        listen_to_child(converter);
    }
    return true;
}

/* Even if it went on: a decoder that cannot allocate passes over the frame. */
static bool has_lacked_memory(const struct converter *converter)
{
    return strstr(converter->complaint, "NoMemory") ||
           strstr(converter->complaint, "allocate memory") ||
           strstr(converter->complaint, "get_buffer() failed");
}

static bool explain(const struct converter *converter, int status, struct error *error)
{
    const struct converter_job *job = &converter->job;
    if (WIFEXITED(status) && WEXITSTATUS(status) >= NOT_STARTED) {
        return FAIL(error, ERROR_INTERNAL, "%s cannot run confined: %s", converter->program,
                    converter->complaint[0] ? converter->complaint : "it could not be started");
    }
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU) {
        return FAIL(error, ERROR_PICTURE_TOO_LARGE,
                    "the %s takes more than the limit of %u s to convert", job->subject,
                    job->cpu_seconds);
    }
    if (WIFSIGNALED(status) || has_lacked_memory(converter)) {
        return FAIL(error, ERROR_PICTURE_TOO_LARGE,
                    "the %s needs more than the limit of %zu MiB to convert%s", job->subject,
                    (size_t)(job->memory / MEBIBYTE),
                    has_lacked_memory(converter) ? "" : ", or else it crashes its converter");
    }
    const char *cause = converter->complaint;
    const char *after_tag = cause[0] == '[' ? strstr(cause, "] ") : NULL; /* holds an address */
    cause = after_tag ? after_tag + 2 : cause;
    return FAIL(error, job->code, "the %s is damaged (%.*s)", job->subject,
                (int)strcspn(cause, "\n"), cause);
}

bool converter_finish(struct converter *converter, struct error *error)
{
    int status = 0;
    struct rusage usage = {0};
    for (double heard_at = clock_now(); wait4(converter->child, &status, WNOHANG, &usage) == 0;
         listen_to_child(converter)) {
        if (!await_child(converter, &heard_at, error)) {
            return false;
        }
    }
    converter->child = 0;
    converter->cpu_seconds = (double)usage.ru_utime.tv_sec + (double)usage.ru_utime.tv_usec / 1e6;
    listen_to_child(converter);
    return (status == 0 && !has_lacked_memory(converter)) || explain(converter, status, error);
}

void converter_stop(struct converter *converter)
{
    if (converter->child > 0) {
        kill(converter->child, SIGKILL);
        waitpid(converter->child, NULL, 0);
    }
    converter->child = 0;
    close_all(converter->pipes, STREAM_COUNT);
}

bool converter_run(struct converter *converter, const struct converter_job *job, size_t most,
                   struct buffer *output, struct error *error)
{
    uint8_t block[16 * 1024];
    bool ok = converter_start(converter, job, error);
    for (size_t got = sizeof block; ok && got == sizeof block;) {
        ok = converter_read(converter, block, sizeof block, &got, error) &&
             (buffer_append(output, block, got) || error_no_memory(error)) &&
             (output->size <= most ||
              FAIL(error, job->code, "the %s gives more than it should", job->subject));
    }
    ok = ok && converter_finish(converter, error);
    converter_stop(converter);
    return ok;
}
