/* On v2 a group cannot both hold processes and give controllers to children. So the processes of
 * the group that we were started in, we among them, wait in a leaf beside the nest: the lodge.
 * They stay under the same limits, and the last cgbench to leave puts them back.
 *
 * The writes here are direct, because libcgroup does not tell EBUSY from success. */
#include "internal.h"

#include <sys/xattr.h>
#include <unistd.h>

#define OWED_ATTRIBUTE "user.cgbench.enabled"
enum { ATTEMPTS = 50 }; /* processes can fork while we move them */

static bool switch_controllers(struct pool *pool, const char *dir, const char *names, char sign)
{
    struct strings words = text_split(pool, names, ' ');

    for (size_t i = 0; i < words.count; i++)
        words.items[i] = text_format(pool, "%c%s", sign, words.items[i]);
    return !*names || file_put(AT_FDCWD, text_format(pool, "%s/cgroup.subtree_control", dir),
                               strings_join(pool, &words, " "));
}

static bool move_all(struct pool *pool, const char *from, const char *to)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct strings pids = group_read_ids(pool, from, "cgroup.procs");
        if (pids.count == 0)
            return true;
        for (size_t i = 0; i < pids.count; i++)
            if (!file_put(AT_FDCWD, text_format(pool, "%s/cgroup.procs", to), pids.items[i]) &&
                errno != ESRCH)
                return false;
    }
    errno = EBUSY;
    return false;
}

/* The mark is about the parent, so it counts only from one who may switch its controllers. */
const char *lodge_owed(struct pool *pool, const char *nest_dir)
{
    const char *parent = path_parent(pool, nest_dir),
               *names = mark_read(pool, nest_dir, OWED_ATTRIBUTE);
    uid_t author = mark_owner(nest_dir).uid;

    if (author != 0 &&
        (author != mark_owner(parent).uid ||
         author != mark_owner(text_format(pool, "%s/cgroup.subtree_control", parent)).uid))
        return "";
    if (text_has_word(names, "cpu", " "))
        return text_has_word(names, "cpuset", " ") ? "cpu cpuset" : "cpu";
    return text_has_word(names, "cpuset", " ") ? "cpuset" : "";
}

/* Controllers that are on only for cgbench's sake are written on every nest beside them, so that
 * whoever removes the last one switches them off. */
static void note_owed(struct pool *pool, const char *dir, const char *nest_name, const char *needed)
{
    const char *enabled = file_text(pool, "%s/cgroup.subtree_control", dir);
    struct strings siblings = file_list(pool, dir, true), names = text_split(pool, needed, ' '),
                   owed = {0};

    for (size_t n = 0; n < names.count; n++) {
        bool ours = !text_has_word(enabled, names.items[n], " ");
        for (size_t i = 0; i < siblings.count; i++)
            ours = ours || text_has_word(
                               lodge_owed(pool, text_format(pool, "%s/%s", dir, siblings.items[i])),
                               names.items[n], " ");
        if (ours)
            strings_add(pool, &owed, names.items[n]);
    }
    const char *text = strings_join(pool, &owed, " ");
    setxattr(text_format(pool, "%s/%s", dir, nest_name), OWED_ATTRIBUTE, text, strlen(text), 0);
}

bool lodge_enable(const struct nest *nest, const struct hierarchy *hierarchy, struct error *err)
{
    SCRATCH_POOL(pool);
    const char *dir = hierarchy->place.dir, *lodge = text_format(&pool, "%s/" LODGE_NAME, dir);
    const char *names = hierarchy_enables(hierarchy, false);
    bool is_top = !file_text(&pool, "%s/cgroup.type", dir); /* the rule spares the real root */

    if (!is_top && group_read_ids(&pool, dir, "cgroup.procs").count > 0) {
        if (!nest->own_parent) {
            error_host(err, "%s holds processes, so cgroup v2 lets it have no groups with limits",
                       dir);
            return error_hint(err,
                              "give --parent an empty group, or start cgbench inside this one");
        }
        struct cpulist affinity;
        bool known = cpulist_get_affinity(0, &affinity);
        if (!library_create(hierarchy, lodge, &(struct settings){0}, err))
            return false;
        if (!move_all(&pool, dir, lodge))
            return error_system(err, "cannot move the processes of %s into a leaf", dir);
        if (known) /* a move resets it on older kernels */
            cpulist_set_affinity(0, &affinity);
    }
    note_owed(&pool, dir, nest->name, names);
    if (switch_controllers(&pool, dir, names, '+') &&
        switch_controllers(&pool, text_format(&pool, "%s/%s", dir, nest->name), names, '+'))
        return true;
    error_system(err, "cannot enable the controllers \"%s\" in %s", names, dir);
    return error_hint(err, "real-time processes outside the top group prevent it; or pass --parent "
                           "a group that has them");
}

void lodge_release(const struct hierarchy *hierarchy, const char *owed)
{
    SCRATCH_POOL(pool);
    const char *dir = hierarchy->place.dir, *lodge = text_format(&pool, "%s/" LODGE_NAME, dir);
    struct strings children = file_list(&pool, dir, true);

    for (size_t i = 0; i < children.count; i++)
        if (nest_name_is_valid(children.items[i]))
            return;
    if (strings_find(&children, LODGE_NAME) == NOT_FOUND) {
        switch_controllers(&pool, dir, owed, '-');
        return;
    }
    /* The group held processes, so it had no controller enabled before. That is the word of
     * whoever made the lodge. */
    ACT_AS(mark_owner(lodge));
    switch_controllers(&pool, dir, "cpuset", '-');
    switch_controllers(&pool, dir, "cpu", '-');
    for (int attempt = 0;
         attempt < ATTEMPTS && move_all(&pool, lodge, dir) && !library_delete(hierarchy, lodge);
         attempt++)
        clock_sleep_until(clock_now_ns() + 2 * MS); /* a dying process cannot be moved */
}
