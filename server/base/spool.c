#include "server/base/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    WRITE_BYTES = 64 * 1024,      /* gathered for each write, once there is a file */
    NEGLIGIBLE_BYTES = 16 * 1024, /* less than a connection itself takes */
};

static bool fail_with_errno(const struct spool *spool, struct error *error)
{
    if (errno == ENOMEM) {
        return error_no_memory(error);
    }
    bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return FAIL(error, full ? ERROR_DISK_FULL : ERROR_STORAGE,
                "cannot keep a temporary file in %s: %s; %s, or name another folder in TMPDIR",
                spool->folder, strerror(errno), full ? "free some space" : "check that folder");
}

/* O_TMPFILE would spare the name, but some file systems of containers lack it. */
static bool create_file(struct spool *spool)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.engram-XXXXXX", spool->folder);
    spool->file = mkostemp(path, O_CLOEXEC);
    spool->has_file = spool->file >= 0;
    return spool->has_file && unlink(path) == 0;
}

static bool write_all(int file, struct span bytes)
{
    while (bytes.size > 0) {
        ssize_t written = write(file, bytes.data, bytes.size);
        if (written < 0) {
            return false;
        }
        bytes = span_after(bytes, (size_t)written);
    }
    return true;
}

static void end_view(struct spool *spool)
{
    if (spool->mapping) {
        munmap(spool->mapping, spool->size);
        spool->mapping = NULL;
    }
}

/* Small spools are never refused, so that large ones cannot shut them out. */
static bool charge_disk(struct spool *spool, struct error *error)
{
    struct statvfs disk;
    uint64_t free = fstatvfs(spool->file, &disk) == 0 ? disk.f_bavail * disk.f_frsize : UINT64_MAX;
    return budget_charge_disk(&spool->charge, spool->size, free, error) ||
           spool->size <= SPOOL_MEMORY_BYTES;
}

/* Moves the bytes that are in memory to the file, and frees that memory. */
static bool flush(struct spool *spool, struct error *error)
{
    if (!(spool->has_file || create_file(spool)) ||
        !write_all(spool->file, buffer_span(&spool->tail))) {
        return fail_with_errno(spool, error);
    }
    buffer_free(&spool->tail);
    budget_charge_memory(&spool->charge, 0);
    return charge_disk(spool, error);
}

static bool fits_in_memory(struct spool *spool, size_t extra)
{
    size_t limit = spool->memory_limit ? spool->memory_limit : SPOOL_MEMORY_BYTES;
    size_t size = spool->tail.size + extra;
    return !spool->folder || (spool->size <= NEGLIGIBLE_BYTES && size <= limit) ||
           (size <= (spool->has_file ? WRITE_BYTES : limit) &&
            budget_charge_memory(&spool->charge, size));
}

bool spool_append(struct spool *spool, const void *data, size_t size, struct error *error)
{
    end_view(spool);
    spool->size += size;
    if (fits_in_memory(spool, size)) {
        return buffer_append(&spool->tail, data, size) || error_no_memory(error);
    }
    return flush(spool, error) &&
           (write_all(spool->file, span_of(data, size)) || fail_with_errno(spool, error));
}

bool spool_view(struct spool *spool, struct span *view, struct error *error)
{
    if (!spool->has_file || spool->size == 0) {
        *view = spool->size > 0 ? buffer_span(&spool->tail) : span_of_text("");
        return true;
    }
    if (!spool->mapping) {
        if (!flush(spool, error)) {
            return false;
        }
        void *mapping = mmap(NULL, spool->size, PROT_READ, MAP_SHARED, spool->file, 0);
        if (mapping == MAP_FAILED) {
            return fail_with_errno(spool, error);
        }
        spool->mapping = mapping;
    }
    *view = span_of(spool->mapping, spool->size);
    return true;
}

void spool_release_view(const struct spool *spool)
{
    if (spool->mapping) {
        madvise(spool->mapping, spool->size, MADV_DONTNEED);
    }
}

void spool_free(struct spool *spool)
{
    end_view(spool);
    if (spool->has_file) {
        close(spool->file);
    }
    buffer_free(&spool->tail);
    budget_discharge(&spool->charge);
    *spool = (struct spool){.folder = spool->folder, .charge = spool->charge};
}
