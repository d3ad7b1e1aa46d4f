#include "server/http/linger.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    DISCARD_BYTES = 64 * 1024
};

static void close_at(struct lingerers *lingerers, size_t index)
{
    close(lingerers->sockets[index]);
    lingerers->count--;
    for (size_t i = index; i < lingerers->count; i++) {
        lingerers->sockets[i] = lingerers->sockets[i + 1];
        lingerers->deadlines[i] = lingerers->deadlines[i + 1];
    }
}

void linger_add(struct lingerers *lingerers, int socket, double now)
{
    if (lingerers->count == LINGER_SOCKETS) {
        close_at(lingerers, 0);
    }
    int duplicate = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    if (duplicate >= 0) {
        shutdown(duplicate, SHUT_WR);
        lingerers->sockets[lingerers->count] = duplicate;
        lingerers->deadlines[lingerers->count++] = now + LINGER_SECONDS;
    }
}

void linger_watch(const struct lingerers *lingerers, struct pollfd *watched)
{
    for (size_t i = 0; i < lingerers->count; i++) {
        watched[i] = (struct pollfd){.fd = lingerers->sockets[i], .events = POLLIN};
    }
}

/* Returns whether more may come. */
static bool discard(int socket)
{
    char bytes[DISCARD_BYTES];
    ssize_t size = recv(socket, bytes, sizeof bytes, MSG_DONTWAIT);
    return size > 0 || (size < 0 && errno == EAGAIN);
}

void linger_serve(struct lingerers *lingerers, const struct pollfd *watched, double now)
{
    for (size_t i = lingerers->count; i-- > 0;) {
        if (now > lingerers->deadlines[i] ||
            (watched[i].revents && !discard(lingerers->sockets[i]))) {
            close_at(lingerers, i);
        }
    }
}

void linger_close(struct lingerers *lingerers)
{
    while (lingerers->count > 0) {
        close_at(lingerers, lingerers->count - 1);
    }
}
