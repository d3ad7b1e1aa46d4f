#include "server/process/cpus.h"

#include "server/base/limits.h"
#include "server/process/file.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The `index`th number in a file, or 0 if there is none, as where it says "max". */
static long long read_number(const char *folder, const char *name, int index)
{
    struct buffer path = {0};
    struct buffer content = {0};
    struct error ignored;
    long long number = 0;
    if (buffer_printf(&path, "%s/%s", folder, name) &&
        file_read((const char *)path.data, MEBIBYTE, &content, &ignored)) {
        char *at = (char *)content.data;
        for (int i = 0; i <= index; i++) {
            number = strtoll(at, &at, 10);
        }
    }
    buffer_free(&content);
    buffer_free(&path);
    return number;
}

static size_t quota_of_folder(const char *folder, bool unified)
{
    long long quota = read_number(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
    long long period = read_number(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified);
    return quota > 0 && period > 0 ? (size_t)((quota - 1) / period + 1) : SIZE_MAX;
}

/* A container often sees its own group at the root, so every folder on the way up is tried. */
static size_t quota_of_group(const char *root, char *group, bool unified)
{
    size_t quota = SIZE_MAX;
    for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
        *end = '\0';
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s%s%s", root, unified ? "" : "/cpu", group);
        quota = least(quota, quota_of_folder(folder, unified));
    }
    return quota;
}

static bool names_cpu(char *controllers)
{
    while (controllers) {
        if (strcmp(strsep(&controllers, ","), "cpu") == 0) {
            return true;
        }
    }
    return false;
}

size_t cpus_quota(const char *membership, const char *root)
{
    struct buffer content = {0};
    struct error ignored;
    size_t quota = SIZE_MAX;
    char *rest = file_read(membership, MEBIBYTE, &content, &ignored) ? (char *)content.data : NULL;
    while (rest) {
        /* ID:CONTROLLERS:GROUP, with no controllers in version 2 */
        char *line = strsep(&rest, "\n");
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        bool unified = line && !controllers[0];
        if (unified || (line && names_cpu(controllers))) {
            quota = least(quota, quota_of_group(root, line, unified));
        }
    }
    buffer_free(&content);
    return quota;
}

size_t cpus_available(void)
{
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return least(count > 1 ? (size_t)count : 1, cpus_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
}
