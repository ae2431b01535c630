/* The least that a trial can cost on cgroup v1: create, set, run `true`, read, remove.
 * Usage: minimal TRIALS TENANTS FILE */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const hierarchies[] = {"cpu", "cpuacct", "cpuset"};
enum { CPU, CPUACCT, CPUSET, HIERARCHIES };
static pid_t owner;

static const char *path(int hierarchy, long tenant, const char *file)
{
    static char buffer[256];
    snprintf(buffer, sizeof(buffer), "/sys/fs/cgroup/%s/cgbench-peer-%d-%ld/%s",
             hierarchies[hierarchy], owner, tenant, file);
    return buffer;
}

static void put(int hierarchy, long tenant, const char *file, const char *text)
{
    int fd = open(path(hierarchy, tenant, file), O_WRONLY);
    if (write(fd, text, strlen(text)) < 0)
        perror(file);
    close(fd);
}

static void start(long tenant)
{
    for (int h = 0; h < HIERARCHIES; h++)
        mkdir(path(h, tenant, ""), 0755);
    put(CPUSET, tenant, "cpuset.cpus", "0");
    put(CPUSET, tenant, "cpuset.mems", "0");
    put(CPU, tenant, "cpu.cfs_quota_us", "100000");
    if (fork() != 0)
        return;
    for (int h = 0; h < HIERARCHIES; h++)
        put(h, tenant, "tasks", "0");
    execl("/bin/true", "true", NULL);
    _exit(1);
}

static void finish(long tenant, int out)
{
    char usage[32];
    int fd = open(path(CPUACCT, tenant, "cpuacct.usage"), O_RDONLY);
    ssize_t got = read(fd, usage, sizeof(usage));

    if (got < 0 || write(out, usage, (size_t)got) < 0)
        perror("usage");
    close(fd);
    for (int h = 0; h < HIERARCHIES; h++)
        rmdir(path(h, tenant, ""));
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    long trials = strtol(argv[1], NULL, 10), tenants = strtol(argv[2], NULL, 10);
    int out = open(argv[3], O_WRONLY | O_CREAT | O_APPEND, 0644);

    if (out < 0)
        return 1;
    owner = getpid();
    while (trials-- > 0) {
        for (long t = 0; t < tenants; t++)
            start(t);
        while (wait(NULL) > 0)
            continue;
        for (long t = 0; t < tenants; t++)
            finish(t, out);
    }
    return fdatasync(out);
}
