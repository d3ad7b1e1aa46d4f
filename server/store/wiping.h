/*
 * When SQLite rearranges a page, old copies of its rows can stay in the unused middle of it, and
 * secure_delete never finds them. This VFS is the default one, except that it zeroes that middle in
 * each page that it writes to a database file. SQLite's only own cure is VACUUM, which would
 * rewrite the whole file, and need as much free disk, each time that something is forgotten.
 */
#ifndef SERVER_STORE_WIPING_H
#define SERVER_STORE_WIPING_H

/*
 * What a connection must run before it writes. A page of overflow starts with the number of the
 * next, which in a larger file could be taken for the mark of a page of rows.
 */
#define WIPING_PRAGMAS "PRAGMA max_page_count = 33554431;"

/* The name to open a database with. */
const char *wiping_vfs(void);

#endif
