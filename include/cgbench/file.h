/* Paths, files and descriptors. */
#pragma once

#include "cgbench/text.h"

#include <fcntl.h>

const char *path_below(const char *path, const char *ancestor); /* "" or "/rest"; NULL: not below */
const char *path_parent(struct pool *pool, const char *path);
/* `path`, taken from the folder of `file` if it is relative. */
const char *path_beside(struct pool *pool, const char *file, const char *path);
/* Without links, so that two spellings of a path are equal. */
const char *path_real(struct pool *pool, const char *path);
enum { ID_DIGITS = 64, SHORT_ID = 12 }; /* of a container */
const char *
container_id_in(const char *group); /* the start of it, in the path's last part; or NULL */
const char *path_of_program(void);  /* that starts cgbench again; it may be a link */
const char *path_find_program(struct pool *pool, const char *name); /* on PATH; or NULL */
const char *path_temporary(void); /* $TMPDIR if it is absolute, else /tmp */

/* Reads at most `limit` bytes; a longer file fails with EFBIG. Returns NULL and sets errno. */
char *file_read(struct pool *pool, int dir, const char *path, size_t limit, size_t *size);
/* The trimmed content of a kernel file, or NULL. */
PRINTF(2) char *file_text(struct pool *pool, const char *format, ...);
bool file_write_all(int fd, const void *data, size_t size);
/* Gives a file new content, whole or not at all. Sets errno. */
bool file_replace(const char *path, const char *data, size_t size);
/* One write to an existing kernel file. */
bool file_put(int dir, const char *path, const char *text);
/* The names in a directory, sorted; with `only_dirs`, those of its subdirectories. */
struct strings file_list(struct pool *pool, const char *path, bool only_dirs);
/* What follows `key` at the start of a line, as in cpu.stat or /proc/PID/status; or NULL. */
const char *file_field(const char *text, const char *key);
double file_field_number(const char *text, const char *key);
void fd_close(int *fd);
/* Closes every descriptor from 3 up that is not in `keep`. */
void fd_close_others(const int *keep, size_t count);
/* Descriptors on their way through a socket are in no table, so a fork need not copy them.
 * `fd_park` closes them, and `fd_fetch` brings back the oldest batch. */
enum { MOST_PARKED = 128 }; /* at one go */
bool fd_park(int socket, int *fds, size_t count);
bool fd_fetch(int socket, int *fds, size_t count);
#define SCOPED_FD __attribute__((cleanup(fd_close))) int
