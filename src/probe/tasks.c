/* The kernel's Documentation/accounting/taskstats.rst has the protocol. */
#include "cgbench/tasks.h"

#include "cgbench/file.h"
#include "cgbench/units.h"

#include <errno.h>
#include <linux/genetlink.h>
#include <linux/taskstats.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    HEAD = NLMSG_HDRLEN + GENL_HDRLEN,
    MESSAGE_BYTES = 4096,
    BUFFER_BYTES = 32 << 20, /* some 50,000 ends between two readings */
    FIRST_VERSION = 12,      /* ac_tgid came with it, in Linux 5.19 */
};

/* Where the ids lie in struct taskstats. Version 15 (Linux 6.14) put two fields after each delay's
 * total, and 16 moved them to the end. So the running kernel's version counts, not the header's. */
enum {
    PID_OFFSET = 128,
    TGID_OFFSET = 368,
    SHIFTED_VERSION = 15,
    PID_SHIFT = 48,
    TGID_SHIFT = 96,
};
#if TASKSTATS_VERSION >= 12
enum { IS_SHIFTED = TASKSTATS_VERSION == SHIFTED_VERSION };
_Static_assert(offsetof(struct taskstats, ac_pid) == PID_OFFSET + IS_SHIFTED * PID_SHIFT &&
                   offsetof(struct taskstats, ac_tgid) == TGID_OFFSET + IS_SHIFTED * TGID_SHIFT,
               "this version of taskstats has moved its members");
#endif

struct bytes {
    const char *data;
    size_t size;
};

void tasks_add_living(struct pool *pool, pid_t id, struct tasks *tasks)
{
    SCRATCH_POOL(scratch);
    const char *second = strchr(file_text(&scratch, "/proc/%d/schedstat", id) ?: "", ' ');

    if (second)
        *PUSH(pool, tasks->items, tasks->count) =
            (struct task){.id = id, .wait_s = strtod(second, NULL) / SECOND};
}

/* The payload of the attribute of that type; empty if there is none. */
static struct bytes attribute_of(struct bytes all, unsigned type)
{
    struct nlattr head;

    for (size_t at = 0; at + sizeof(head) <= all.size; at += roundup(head.nla_len, sizeof(head))) {
        memcpy(&head, all.data + at, sizeof(head));
        if (head.nla_len < sizeof(head) || head.nla_len > all.size - at)
            break;
        if ((head.nla_type & ~(unsigned)NLA_F_NESTED) == type)
            return (struct bytes){all.data + at + sizeof(head), head.nla_len - sizeof(head)};
    }
    return (struct bytes){0};
}

static struct bytes payload_of(const char *message, size_t size)
{
    return size > HEAD ? (struct bytes){message + HEAD, size - HEAD} : (struct bytes){0};
}

bool exits_parse(struct pool *pool, const char *message, size_t size, struct tasks *tasks)
{
    struct bytes found = attribute_of(
        attribute_of(payload_of(message, size), TASKSTATS_TYPE_AGGR_PID), TASKSTATS_TYPE_STATS);
    struct taskstats start = {0}; /* up to cpu_delay_total, all versions are alike */
    struct {
        pid_t id, parent;
    } ids;
    pid_t process = 0;

    if (!found.size)
        return true;
    memcpy(&start, found.data, MIN(found.size, sizeof(start)));
    bool is_shifted = start.version == SHIFTED_VERSION;
    size_t pid_at = PID_OFFSET + (is_shifted ? PID_SHIFT : 0),
           tgid_at = TGID_OFFSET + (is_shifted ? TGID_SHIFT : 0);
    if (start.version < FIRST_VERSION || found.size < tgid_at + sizeof(process))
        return false;
    memcpy(&ids, found.data + pid_at, sizeof(ids));
    memcpy(&process, found.data + tgid_at, sizeof(process));
    *PUSH(pool, tasks->items, tasks->count) = (struct task){
        ids.id, process, ids.parent, (double)start.cpu_delay_total / SECOND, start.cpu_count};
    return true;
}

/* A command with one attribute. The kernel has answered by the time that it is sent. */
static bool send_command(int fd, unsigned family, unsigned command, unsigned type,
                         struct bytes value)
{
    struct {
        struct nlmsghdr message;
        struct genlmsghdr generic;
        struct nlattr attribute;
        char value[MESSAGE_BYTES];
    } request = {.message = {.nlmsg_len = (uint32_t)(HEAD + sizeof(struct nlattr) +
                                                     MIN(value.size, MESSAGE_BYTES)),
                             .nlmsg_type = (uint16_t)family,
                             .nlmsg_flags = NLM_F_REQUEST},
                 .generic = {.cmd = (uint8_t)command, .version = 1},
                 .attribute = {(uint16_t)(sizeof(struct nlattr) + value.size), (uint16_t)type}};

    memcpy(request.value, value.data, MIN(value.size, MESSAGE_BYTES));
    return send(fd, &request, request.message.nlmsg_len, 0) >= 0;
}

/* Sets errno to the kernel's refusal, and gives -1 then, or when nothing waits. */
static ssize_t receive(int fd, char *message)
{
    ssize_t size = recv(fd, message, MESSAGE_BYTES, 0);
    struct {
        struct nlmsghdr head;
        int error;
    } start;

    if (size < (ssize_t)sizeof(start)) {
        errno = size < 0 ? errno : EBADMSG;
        return -1;
    }
    memcpy(&start, message, sizeof(start));
    if (start.head.nlmsg_type != NLMSG_ERROR)
        return size;
    errno = -start.error;
    return -1;
}

static bool send_cpus(const struct exits *exits, unsigned type)
{
    return send_command(exits->fd, exits->family, TASKSTATS_CMD_GET, type,
                        (struct bytes){exits->cpus, strlen(exits->cpus) + 1});
}

static bool start_listening(struct pool *pool, struct exits *exits, struct error *err)
{
    char message[MESSAGE_BYTES];
    uint32_t self = (uint32_t)getpid();
    uint16_t family = 0;
    struct tasks own = {0};

    send_command(exits->fd, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, CTRL_ATTR_FAMILY_NAME,
                 (struct bytes){TASKSTATS_GENL_NAME, sizeof(TASKSTATS_GENL_NAME)});
    ssize_t size = receive(exits->fd, message);
    struct bytes id = attribute_of(payload_of(message, (size_t)MAX(size, 0)), CTRL_ATTR_FAMILY_ID);
    if (id.size != sizeof(family))
        return error_host(err, "this kernel or container has no taskstats");
    exits->family = *(uint16_t *)memcpy(&family, id.data, sizeof(family));

    send_command(exits->fd, family, TASKSTATS_CMD_GET, TASKSTATS_CMD_ATTR_PID,
                 (struct bytes){(const char *)&self, sizeof(self)});
    size = receive(exits->fd, message);
    if (size < 0)
        return error_host(err, "taskstats is only for root");
    if (!exits_parse(pool, message, (size_t)size, &own))
        return error_host(err, "it takes Linux 5.19 or later");
    if (own.count == 0 || own.items->turns == 0)
        return error_host(err, "this kernel was built without CONFIG_TASK_DELAY_ACCT");

    setsockopt(exits->fd, SOL_SOCKET, SO_RCVBUFFORCE, &(int){BUFFER_BYTES}, sizeof(int));
    return (send_cpus(exits, TASKSTATS_CMD_ATTR_REGISTER_CPUMASK) &&
            (receive(exits->fd, message) >= 0 || errno == EAGAIN)) ||
           error_host(err, "taskstats is closed to containers");
}

bool exits_open(struct pool *pool, struct exits *exits, struct error *err)
{
    *exits = (struct exits){
        .fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_GENERIC),
        .cpus = file_text(pool, "/sys/devices/system/cpu/possible") ?: ""};
    if (exits->fd < 0)
        return error_system(err, "cannot open a socket to taskstats");
    if (start_listening(pool, exits, err))
        return true;
    fd_close(&exits->fd);
    return false;
}

bool exits_read(struct pool *pool, const struct exits *exits, struct tasks *tasks)
{
    char message[MESSAGE_BYTES];
    bool is_whole = true;

    for (ssize_t size; (size = receive(exits->fd, message)) >= 0 || errno == ENOBUFS;)
        is_whole = size >= 0 && exits_parse(pool, message, (size_t)size, tasks) && is_whole;
    return is_whole;
}

void exits_close(struct exits *exits)
{
    if (exits->fd >= 0)
        send_cpus(exits, TASKSTATS_CMD_ATTR_DEREGISTER_CPUMASK);
    fd_close(&exits->fd);
}
