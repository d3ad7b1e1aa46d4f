/*
 * The memory that large pictures share while they are decoded and used. A file of a few kilobytes
 * can need 200 MB, so without this a handful of requests at once could exhaust a container.
 */
#ifndef SERVER_MEDIA_ROOM_H
#define SERVER_MEDIA_ROOM_H

#include <stddef.h>

/* Waits until there is room for these bytes. Returns how many it took: none for a small picture. */
size_t room_take(size_t bytes);

/* A thread must give back what it has before it takes more. */
void room_give_back(size_t taken);

#endif
