#include "cgbench/units.h"
#include "cgbench/yaml_tree.h"

#include "cgbench/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

char *input_read_text(struct pool *pool, const char *path, size_t limit, struct error *err)
{
    SCRATCH_POOL(scratch);
    size_t size = 0;
    const char *bytes =
        file_read(&scratch, AT_FDCWD, text_equal(path, "-") ? "/dev/stdin" : path, limit, &size);

    if (!bytes && errno == EFBIG) {
        error_input(err, "%s is larger than such a file may be (%zu MiB)", path, limit >> 20);
        error_hint(err, limit == MOST_FILE_BYTES
                            ? "use `parameters` and `copies` instead of long lists"
                            : "keep only the part that you need");
        return NULL;
    }
    if (!bytes) {
        error_input(err, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    const char *text = utf8_decode(&scratch, bytes, size, &size);
    /* An old editor's end-of-file mark, or padding, may follow the text. */
    while (size > 0 && (text[size - 1] == '\0' || text[size - 1] == '\x1A'))
        size--;
    if (strnlen(text, size) == size)
        return text_slice(pool, text, size);
    error_input(err, "%s is not a text file", path);
    return NULL;
}
