/* CPUs that go offline. The list shows those that still are; the kernel's events also show those
 * that have come back, but do not reach every container. */
#include "cgbench/file.h"
#include "cgbench/host.h"

#include <linux/netlink.h>
#include <sys/socket.h>
#include <unistd.h>

void hotplug_open(struct hotplug *watch)
{
    struct sockaddr_nl kernel = {.nl_family = AF_NETLINK, .nl_groups = 1};

    watch->list_fd = open("/sys/devices/system/cpu/online", O_RDONLY | O_CLOEXEC);
    watch->events_fd =
        socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_KOBJECT_UEVENT);
    if (watch->events_fd >= 0 &&
        bind(watch->events_fd, (struct sockaddr *)&kernel, sizeof(kernel)) != 0)
        fd_close(&watch->events_fd);
    watch->lost = -1;
}

int hotplug_lost_cpu(struct hotplug *watch, const struct cpulist *arena)
{
    static const char event[] = "offline@/devices/system/cpu/cpu";
    char text[4096];
    ssize_t got = 0;

    while ((got = read(watch->events_fd, text, sizeof(text) - 1)) > 0) {
        text[got] = '\0';
        int id = text_starts(text, event) ? (int)strtol(text + strlen(event), NULL, 10) : -1;
        if (id >= 0 && cpulist_has(arena, id))
            watch->lost = id;
    }
    if (watch->lost < 0 && (got = pread(watch->list_fd, text, sizeof(text) - 1, 0)) > 0) {
        text[got] = '\0';
        struct cpulist online = cpulist_of(text_trim(text)), gone = *arena;
        /* A container may be shown a made-up list, which starts at 0. */
        watch->online = watch->is_primed ? watch->online : online;
        watch->is_primed = true;
        cpulist_keep(&gone, &watch->online);
        cpulist_remove(&gone, &online);
        watch->lost = cpulist_count(&gone) ? cpulist_next(&gone, -1) : -1;
    }
    return watch->lost;
}

void hotplug_close(struct hotplug *watch)
{
    fd_close(&watch->list_fd);
    fd_close(&watch->events_fd);
}
