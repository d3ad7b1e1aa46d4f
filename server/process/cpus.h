/* How many CPUs the process may use. */
#ifndef SERVER_PROCESS_CPUS_H
#define SERVER_PROCESS_CPUS_H

#include <stddef.h>

/* The lesser of its affinity and its container's quota; at least 1. */
size_t cpus_available(void);

/*
 * The tightest quota, in whole CPUs rounded up, on the groups that a /proc/self/cgroup file names
 * and on their ancestors, where `root` stands for /sys/fs/cgroup. SIZE_MAX if there is none.
 */
size_t cpus_quota(const char *membership, const char *root);

#endif
