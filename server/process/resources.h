/* How the daemon uses memory and descriptors. */
#ifndef SERVER_PROCESS_RESOURCES_H
#define SERVER_PROCESS_RESOURCES_H

/* Call it before any thread starts. */
void resources_prepare(void);

#endif
