/* A fixed number of one kind of system call, on a kernel object that the threads share or have to
 * themselves. */
#include "crew.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BYTES = 8, BATCH = 64, BRIEF = 5 };

/* Writes repeat the start of this, so it still tells whose the file is. */
static const char *const content = workload_file_content;

/* What one thread calls on. A cache line each, for the sake of `word`. */
struct object {
    _Alignas(128) uint32_t word;
    uint32_t *futex;
    int fd;
    const char *path; /* from `fd` */
};

static bool read_start(const struct object *object)
{
    char bytes[BYTES];

    return pread(object->fd, bytes, BYTES, 0) >= 0;
}

static bool write_start(const struct object *object)
{
    return pwrite(object->fd, content, BYTES, 0) >= 0;
}

static bool stat_path(const struct object *object)
{
    struct stat info;

    return fstatat(object->fd, object->path, &info, 0) == 0;
}

static bool open_path(const struct object *object)
{
    int fd = openat(object->fd, object->path, O_RDONLY | O_NONBLOCK);

    return fd >= 0 && close(fd) == 0;
}

static bool map_page(const struct object *object)
{
    volatile char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    (void)object;
    if (page == MAP_FAILED)
        return false;
    *page = 1;
    return munmap((void *)page, 1) == 0;
}

/* A wait for a value that is not there takes the bucket's lock. A wake with no waiter does not. */
static bool wait_in_vain(const struct object *object)
{
    return syscall(SYS_futex, object->futex, FUTEX_WAIT_PRIVATE, 1, NULL, NULL, 0) == 0 ||
           errno == EAGAIN;
}

static const struct operation {
    const char *name;
    bool (*call)(const struct object *object);
    enum { ON_CONTENT, ON_PATH, ON_ADDRESS_SPACE, ON_WORD } target;
    int64_t ops_per_cpu; /* of the arena; about as long for each operation */
} operations[] = {
    {"read", read_start, ON_CONTENT, 1100000},    {"write", write_start, ON_CONTENT, 900000},
    {"stat", stat_path, ON_PATH, 1000000},        {"open", open_path, ON_PATH, 400000},
    {"mmap", map_page, ON_ADDRESS_SPACE, 120000}, {"futex", wait_in_vain, ON_WORD, 1300000},
};

struct contend_settings {
    const struct operation *operation;
    bool is_private;
    int64_t ops;
    const char *file;
};

static const struct option_row rows[] = {
    {"--op", "CALL", "read, write, stat, open, mmap or futex (mmap)", NULL, ~0U},
    {"--object", "KIND", "shared by all threads, or private to each (shared)", NULL, ~0U},
    {"--ops", "N", "operations of all threads together (grows with --work-cpus)", NULL, ~0U},
    OPTION_WORK_CPUS,
    {"--brief", NULL, "a fifth of the usual operations", NULL, ~0U},
    OPTION_THREADS("8, or twice the CPUs if that is more"),
    {"--file", "PATH", "the shared file; made and removed if it is not there", NULL, ~0U},
};

static struct object *objects; /* by thread */

static bool configure(const struct options *options, struct workload_config *config,
                      struct error *err)
{
    static const char *const kinds[] = {"shared", "private"};
    struct contend_settings *own = config->settings;
    const char *name = options_get(options, "--op") ?: "mmap",
               *kind = options_get(options, "--object") ?: *kinds;

    own->operation = LOOKUP(name, operations);
    if (!own->operation)
        return ERROR_UNKNOWN(err, "operation", name, operations);
    if (!LOOKUP(kind, kinds))
        return ERROR_UNKNOWN(err, "kind of object", kind, kinds);
    own->is_private = text_equal(kind, kinds[1]);
    own->file = options_get(options, "--file");
    config->made_file = own->file && access(own->file, F_OK) != 0 ? own->file : NULL;
    if (own->file && own->operation->target > ON_PATH)
        return error_input(err, "--op %s uses no file: leave out --file", name);
    if (own->file && own->is_private) {
        error_input(err, "--file is one file for all threads, and --object private a file each");
        return error_hint(err, "leave out --file; $TMPDIR says where private files go");
    }
    if (!crew_configure(options, MAX(8, 2 * config->arena), 0, config, err))
        return false;
    own->ops = own->operation->ops_per_cpu * config->work_cpus /
               (options_get(options, "--brief") ? BRIEF : 1);
    if (!options_integer(options, "--ops", 1, INT64_MAX / 2, &own->ops, err))
        return false;
    config->work_s = 0.7 * (double)own->ops / (double)own->operation->ops_per_cpu;
    return true;
}

static void work(struct worker *worker)
{
    const struct workload_config *config = worker->crew->config;
    const struct contend_settings *own = config->settings;
    int64_t left = config->loop ? INT64_MAX : (own->ops + (int64_t)worker->index) / config->threads;

    for (int64_t batch; (batch = MIN(left, BATCH)) > 0; left -= batch) {
        for (int64_t i = 0; i < batch; i++) {
            if (!own->operation->call(&objects[worker->index])) {
                worker->error = errno;
                return;
            }
        }
        crew_count(worker, 0, (uint64_t)batch);
    }
}

/* `*is_made` tells that the file is ours to remove. */
static bool take_file(const struct contend_settings *own, bool *is_made, struct error *err)
{
    SCRATCH_POOL(pool);
    SCOPED_FD fd = open(own->file, O_WRONLY | O_CREAT | O_EXCL, 0600);
    struct stat info;
    size_t size = 0;

    *is_made = fd >= 0;
    if (*is_made ? !file_write_all(fd, content, strlen(content)) : errno != EEXIST) {
        error_system(err, "cannot make --file %s", own->file);
        return error_hint(err,
                          "name a path in a folder that you can write to, on a disk with room");
    }
    if (stat(own->file, &info) != 0 || !S_ISREG(info.st_mode) || info.st_size == 0) {
        error_input(err, "--file %s is not a regular file with something in it", own->file);
        return error_hint(err, "name such a file, or a path that is not taken");
    }
    if (own->operation->call != write_start ||
        (text_equal(file_read(&pool, AT_FDCWD, own->file, strlen(content), &size), content)))
        return true;
    error_input(err, "--file %s exists, and --op write would overwrite it", own->file);
    return error_hint(err, "name a path that is not taken: contend makes the file, and removes it");
}

/* A folder that is already removed: it has a path, ".", and is gone however the process ends. */
static int nameless_folder(void)
{
    SCRATCH_POOL(pool);
    char *path = text_format(&pool, "%s/cgbench-contend-XXXXXX", path_temporary());
    int fd = mkdtemp(path) ? open(path, O_RDONLY | O_DIRECTORY) : -1;

    if (fd >= 0)
        rmdir(path);
    return fd;
}

/* Threads that share a file's content still have a descriptor each, as separate users would. */
static bool open_object(const struct contend_settings *own, struct object *object)
{
    SCRATCH_POOL(pool);
    bool is_fresh = own->is_private || object == objects;

    *object = (struct object){.futex = is_fresh ? &object->word : &objects->word,
                              .fd = AT_FDCWD,
                              .path = own->file ?: "."};
    if (own->operation->target == ON_PATH && !own->file)
        object->fd = is_fresh ? nameless_folder() : objects->fd;
    else if (own->operation->target == ON_CONTENT && is_fresh && !own->file)
        object->fd = nameless_file(content);
    else if (own->operation->target == ON_CONTENT)
        object->fd = open(own->file ?: text_format(&pool, "/proc/self/fd/%d", objects->fd),
                          own->operation->call == write_start ? O_WRONLY : O_RDONLY);
    return object->fd != -1;
}

static bool contend(const struct workload_config *config, FILE *metrics, struct error *err)
{
    static struct crew crew;
    const struct contend_settings *own = config->settings;

    crew = (struct crew){.config = config,
                         .work = work,
                         .size = (size_t)config->threads,
                         .forks = own->is_private && own->operation->target == ON_ADDRESS_SPACE};
    objects = aligned_alloc(_Alignof(struct object), crew.size * sizeof(*objects));
    if (!objects)
        return error_system(err, "cannot start %zu threads", crew.size);
    descriptors_allow_all();
    FOR_EACH (object, objects, crew.size) {
        if (open_object(own, object))
            continue;
        if (own->file)
            return error_system(err, "cannot open --file %s", own->file);
        error_system(err, "cannot make a scratch file in %s", path_temporary());
        return error_hint(err,
                          "set $TMPDIR to a folder that you can write to, on a disk with room");
    }
    if (!crew_run(&crew, metrics, err))
        return error_prefix(err, "--op %s", own->operation->name);
    fprintf(metrics, "ops=%" PRIu64 "\n", crew_total(&crew, 0));
    return true;
}

static bool run(const struct workload_config *config, FILE *metrics, struct error *err)
{
    const struct contend_settings *own = config->settings;
    bool is_made = false,
         ok = (!own->file || take_file(own, &is_made, err)) && contend(config, metrics, err);

    if (is_made)
        workload_remove_file(own->file);
    return ok;
}

const struct workload contend_workload = {
    .name = "contend",
    .summary = "one kind of system call, on a shared or a private object",
    .reports = "ops",
    .sized_by = "--ops --brief --work-cpus",
    .options = rows,
    .option_count = COUNT(rows),
    .variant = 1,
    .settings_size = sizeof(struct contend_settings),
    .configure = configure,
    .run = run,
};
