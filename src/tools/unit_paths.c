/* Where systemd looks for a unit and its drop-ins. */
#include "cgbench/tools.h"

#include "cgbench/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

static int compare_pairs(const void *a, const void *b)
{
    return strcmp(((const struct pair *)a)->name, ((const struct pair *)b)->name);
}

/* The search paths of the system's manager and of a user's, each from the lowest priority up. Those
 * in a home have that for their root. */
static const char *const search_paths[] = {
    "/usr/lib/systemd/system/ /lib/systemd/system/ /usr/local/lib/systemd/system/ "
    "/run/systemd/system/ "
    "/etc/systemd/system/ /run/systemd/system.control/ /etc/systemd/system.control/",
    "/usr/lib/systemd/user/ /usr/local/lib/systemd/user/ /run/systemd/user/ /etc/systemd/user/",
    "/.local/share/systemd/user/ /.config/systemd/user/ /.config/systemd/user.control/",
    "/usr/share/containers/systemd/ /etc/containers/systemd/ /run/containers/systemd/"};

/* The folders of the same root that are searched along with that of `path`. */
static struct strings list_folders(struct pool *pool, const char *path)
{
    const char *own = text_format(pool, "%s/", path_real(pool, path_beside(pool, path, "")));
    struct strings folders = {0};

    FOR_EACH (list, search_paths, COUNT(search_paths)) {
        struct strings usual = text_split(pool, *list, ' ');
        size_t root = SIZE_MAX;

        FOR_EACH (folder, usual.items, usual.count)
            if (text_ends(own, *folder))
                root = MIN(root, strlen(own) - strlen(*folder));
        FOR_EACH (folder, usual.items, usual.count)
            if (root != SIZE_MAX)
                strings_add(pool, &folders, text_format(pool, "%.*s%s", (int)root, own, *folder));
    }
    if (folders.count == 0)
        strings_add(pool, &folders, path_beside(pool, path, ""));
    return folders;
}

const char *unit_path_in_force(struct pool *pool, const char *path)
{
    struct strings folders = list_folders(pool, path);

    for (size_t i = folders.count; i-- > 0;) {
        const char *other = text_format(pool, "%s%s", folders.items[i], basename(path));

        if (access(other, F_OK) == 0)
            return text_equal(path_real(pool, other), path_real(pool, path)) ? path : other;
    }
    return path;
}

/* By file name; of two with one name, that of the higher priority. */
struct pairs unit_list_drop_ins(struct pool *pool, const char *path)
{
    const char *name = basename(path), *type = strrchr(name, '.');
    struct strings folders = list_folders(pool, path), names = {0};
    struct pairs found = {0};

    strings_add(pool, &names, type + 1);
    for (const char *c = name; c < type; c++)
        if (*c == '-' || *c == '@')
            strings_add(pool, &names, text_format(pool, "%.*s%s", (int)(c + 1 - name), name, type));
    strings_add_once(pool, &names, name);
    FOR_EACH (folder, folders.items, folders.count) {
        FOR_EACH (unit, names.items, names.count) {
            const char *dir = text_format(pool, "%s%s.d", *folder, *unit);
            struct strings files = file_list(pool, dir, false);

            FOR_EACH (file, files.items, files.count)
                if (text_ends(*file, ".conf") && **file != '.')
                    pairs_set(pool, &found, *file, text_format(pool, "%s/%s", dir, *file));
        }
    }
    if (found.count)
        qsort(found.items, found.count, sizeof(*found.items), compare_pairs);
    return found;
}
