#include "server/media/room.h"

#include "server/base/limits.h"

#include <pthread.h>

#define ROOM_BYTES (256 * MEBIBYTE)
#define SMALL_BYTES (8 * MEBIBYTE) /* a full HD frame never waits */

_Static_assert(3 * LIMIT_PICTURE_PIXELS <= ROOM_BYTES, "the largest picture must fit");

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t given_back = PTHREAD_COND_INITIALIZER;
static size_t in_use;

size_t room_take(size_t bytes)
{
    if (bytes <= SMALL_BYTES) {
        return 0;
    }
    pthread_mutex_lock(&lock);
    while (in_use + bytes > ROOM_BYTES) {
        pthread_cond_wait(&given_back, &lock);
    }
    in_use += bytes;
    pthread_mutex_unlock(&lock);
    return bytes;
}

void room_give_back(size_t taken)
{
    if (taken == 0) {
        return;
    }
    pthread_mutex_lock(&lock);
    in_use -= taken;
    pthread_cond_broadcast(&given_back);
    pthread_mutex_unlock(&lock);
}
