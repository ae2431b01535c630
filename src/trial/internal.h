#pragma once

#include "cgbench/file.h"
#include "cgbench/trial.h"
#include "cgbench/units.h"

#include <sys/epoll.h>
#include <sys/wait.h>

/* A pipe that processes print to. A tenant's helpers have their own, so that a note quotes the
 * right one. */
enum speaker { SPEAKER_TENANT, SPEAKER_HELPER, SPEAKERS };

struct outlet {
    int ends[2];
    char *tail; /* of what came through */
    size_t tail_size, tail_room;
};

/* A tenant during a trial. */
struct member {
    const struct trial *trial;
    const struct planned_tenant *planned;
    const struct tenant *tenant;
    struct cpu_group group;
    struct meter meter;
    struct freezer freezer;
    int64_t turns_ns;        /* that it has had, in all */
    struct kept_files *kept; /* NULL where there are too many tenants to keep files for */
    struct row *row;
    struct trial_log *log;
    pid_t pid, session; /* pid is 0 once it has been reaped */
    struct outlet outlets[SPEAKERS];
    size_t speakers; /* those of them that have been opened */
    size_t log_dropped;
    const char *metrics_name;
    bool has_pipeline[SPEAKERS]; /* its line tells of failures before a | */
    int64_t spawned_ns, exited_ns, restart_due_ns;
    bool has_daemon;   /* its command has ended, and left others in the group */
    int orphan_status; /* not 0: how one of those has just failed */
    bool ended;        /* its counters are final */
    bool has_times;    /* the window saw all of its work */
    bool is_removed;
    bool is_adopted, stays; /* a server, from an earlier trial and for a later one */
    int64_t end_ns;
    struct counters first, last;
    struct cycle_counters cycles;
    struct cycle_counts first_cycles, last_cycles;
    struct rusage usage;
    double wait_s;
    /* Use at two moments that are whole periods apart. */
    int64_t steady_due_ns, steady_ns[2];
    double steady_usage[2];
};

enum { MOST_KEEPING = 32 }; /* tenants, at up to a dozen descriptors each */
enum { READ_END, WRITE_END };
enum phase { PHASE_SETUP, PHASE_WINDOW, PHASE_AFTER };

/* How a heat has fared so far. */
enum heat_outcome {
    HEAT_GOOD,
    HEAT_INVALID, /* on outside evidence; its times are kept, and do not count */
    HEAT_FAILED,  /* a tenant failed or timed out; times would pass for fast ones */
    HEAT_DROPPED  /* the harness was suspended or stopped; it is not saved */
};

/* One case in a heat. */
struct trial {
    const struct planned_case *planned;
    struct member *members; /* a stretch of the heat's */
    size_t count;
    const char *prefix; /* keeps the names of its groups apart from those of the other trials */
};

/* Each of these is changed by the file that it names. */

struct loop { /* watch.c */
    int epoll_fd;
    int64_t armed_ns, tick_due_ns, steady_due_ns;
    size_t next_checked;
    size_t stops; /* signals that asked for an end */
};

/* Pipes. A gate opens when we close it. Each child acknowledges with a byte that it is at its gate,
 * and each built-in in the background that it is at full load. */
struct gates { /* start.c */
    int foreground[2], background[2], acks[2];
    size_t acks_due;
};

struct helper { /* spawn.c: the one `prepare`, `ready` or `conclude` that is running */
    struct cpu_group group;
    struct member *member;
    pid_t pid;
    int status;
};

struct children { /* reap.c */
    struct name_index by_session;
    size_t running_foreground, ended_background;
    int64_t begun_boot_ns, restart_due_ns;
    bool has_stray_usage; /* of a process that could have been any command's */
};

struct window { /* window.c */
    int64_t start_ns, end_ns, gate_cpu_ns;
    struct counters *load; /* at the start, then at the end */
    struct sampler sampler;
};

struct scout {   /* scout.c */
    int post[2]; /* children send their listeners through this */
    int *listeners;
    size_t count;
    int64_t due_ns;
};

struct waiting {              /* waits.c */
    struct tasks ended;       /* in the window, and not only ours */
    struct name_index owners; /* the members of the tasks that are known to be theirs */
    struct name_index living; /* at its end */
    bool are_lost;
};

/* Trials that start at one gate, are watched by one loop, and stand or fall together. */
struct heat {
    struct pool *pool;
    struct bench *bench;
    const struct heat_request *request;
    struct trial *trials;   /* by case of the request */
    struct member *members; /* of all */
    size_t count;
    struct member *server, *load_member; /* or NULL */
    struct cpu_group exclusive;
    enum phase phase;
    enum heat_outcome outcome;
    const struct member *culprit; /* the first that failed or timed out */
    int64_t now_ns;               /* when the loop last woke */
    struct loop loop;
    struct gates gates;
    struct helper helper;
    struct children children;
    struct window window;
    struct waiting waits;
    struct scout scout;
    struct tally tally;
};

#define SERVER_GRACE_NS (3 * SECOND)    /* a database that is killed recovers in the next trial */
#define SHORTEST_FOR_LOAD_NS (200 * MS) /* /proc/stat counts in hundredths of a second */
enum { WATCHED_SIGNALS, WATCHED_TIMER, WATCHED_ACKS, WATCHED_SCOUT, WATCHED_OUTLETS };

static inline bool heat_goes_on(const struct heat *h)
{
    return h->outcome == HEAT_GOOD;
}

static inline bool member_is_client(const struct member *m)
{
    return m->tenant->config && m->tenant->config->workload->is_client;
}

static inline bool member_starts_early(const struct member *m)
{
    return m->tenant->config && m->tenant->config->starts_early && !m->tenant->background;
}

/* As a shell gives it. */
static inline int exit_code_of(int status)
{
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

/* guard.c */
bool guard_start(struct pool *pool, struct bench *bench, struct error *err);
/* `is_clean`: nothing is left for it to remove. */
void guard_dismiss(struct bench *bench, bool is_clean);

/* reserve.c */
bool reserve_cpus(struct pool *pool, struct bench *bench, struct error *err);

/* scratch.c */
const char *scratch_choose(struct pool *pool);
bool scratch_create(struct bench *bench, struct error *err);
void scratch_remove(const char *path);

/* Makes one in the scratch folder, for a tenant to write. */
bool scratch_make_file(const struct bench *bench, const char *name, int flags, struct error *err);

/* shell.c */
/* Changes `*line` so that shell_status can tell of a failure inside it. */
bool shell_watch(struct heat *h, struct member *m, enum speaker speaker, const char **line,
                 struct error *err);
bool shell_runs(const struct strings *words); /* they are sh -c LINE, or the like */
/* `status`, as from wait; but where that is a success, that of a command that failed in a pipeline.
 */
int shell_status(struct heat *h, struct member *m, enum speaker speaker, int status);
/* The last line that it printed, and what may help with that status; or NULL. */
const char *shell_complaint(struct heat *h, struct member *m, enum speaker speaker, int status);

/* member.c */
bool member_accepts(const struct member *m, int status); /* as a success of its own command */
PRINTF(3) void row_note(struct pool *pool, struct row *row, const char *format, ...);
void member_fail(struct heat *h, struct member *m, enum status status, const char *why);
void member_end(struct member *m, int64_t now_ns);
void member_check(struct heat *h, struct member *m);
void heat_invalidate(struct heat *h, const char *why);
void heat_check_cpus(struct heat *h);

/* spawn.c */
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 }; /* as in a shell */
bool spawn_member(struct heat *h, struct member *m, bool gated, struct error *err);
bool spawn_helper(struct heat *h, struct member *m, const char *line, struct error *err);

/* watch.c: sleeps until something happens or `deadline_ns` comes, and deals with it. */
void watch_step(struct heat *h, int64_t deadline_ns);
void watch_until(struct heat *h, int64_t when_ns); /* or until the trial has gone wrong */

static inline bool watch_add(struct heat *h, int fd, size_t which, struct error *err)
{
    struct epoll_event event = {.events = EPOLLIN, .data.u64 = which};

    return fd < 0 || epoll_ctl(h->loop.epoll_fd, EPOLL_CTL_ADD, fd, &event) == 0 ||
           error_system(err, "cannot watch the tenants");
}

/* reap.c */
void reap_children(struct heat *h);
/* Returns when the next restart is due. */
int64_t reap_restart_background(struct heat *h);

/* log.c */
bool log_open(struct heat *h, struct member *m, struct error *err);
void log_drain(struct heat *h, struct member *m, enum speaker speaker);
const char *log_last_line(struct heat *h, struct member *m, enum speaker speaker); /* or NULL */
/* The end of what the tenant printed: a MiB where numbers are to be extracted. */
const char *log_output(struct heat *h, const struct member *m);
void log_close(struct heat *h, struct member *m);

/* ready.c: `prepare`; and the wait until servers answer, and neighbors and clients are at full
 * load. */
bool ready_prepare(struct heat *h, struct member *m, struct error *err);
bool ready_conclude(struct heat *h, struct member *m, struct error *err);
bool ready_await(struct heat *h, struct error *err);

/* warm.c. Each returns once the server is warm, or has had long enough. The first needs a client
 * that has been answered. */
bool warm_by_client(struct heat *h, struct error *err);
bool warm_by_command(struct heat *h, struct error *err);
void warm_note_start(struct heat *h);
#define PROGRESS_FILE "progress" /* in the scratch folder */

static inline bool heat_warms(const struct heat *h)
{
    return h->server && h->server->tenant->is_warmed && !h->server->is_adopted;
}

/* kept.c */
bool kept_adopt(struct heat *h, struct error *err); /* or stops the one that does not fit */
void kept_choose(struct heat *h);
void kept_save(struct heat *h);
bool kept_stop(struct bench *bench, struct error *err);

/* start.c: groups and processes, up to the gate. */
bool start_tenants(struct heat *h, struct error *err);

/* metrics.c */
void metrics_extract(struct heat *h, struct member *m);
void metrics_collect(struct heat *h, struct member *m, bool wanted);

/* waits.c: at the window's start, now and then, at its end, and once all are reaped. */
void waits_begin(struct heat *h);
void waits_listen(struct heat *h);
void waits_end(struct heat *h);
void waits_finish(struct heat *h);
void waits_assign(struct heat *h, pid_t id, const struct member *m);

/* profile.c: before the first fork, now and then, and once the rows have their times. */
void profile_begin(struct heat *h);
void profile_drain(struct heat *h);
void profile_finish(struct heat *h);
void profile_follow(struct heat *h, pid_t pid, const struct member *m);

/* rows.c */
void rows_finish(struct heat *h, struct trial_result *results);

/* window.c: from the gate to the end of the timed work. */
void window_measure(struct heat *h);

/* turns.c. In a heat without turns, all but turns_take do nothing. */
bool turns_open(struct heat *h, struct error *err);
void turns_hold(struct heat *h);                      /* all but the first, before the gate opens */
bool turns_take(struct heat *h, int64_t deadline_ns); /* true: all came to their end */
void turns_close(struct heat *h);                     /* thaws all */

/* scout.c */
bool scout_open(struct heat *h, struct error *err);
void scout_enter(const struct heat *h, bool is_helper); /* in a child */
void scout_listen(struct heat *h);
int64_t scout_look(struct heat *h); /* in the window; returns when the next look is due */
void scout_close(struct heat *h);

/* stop.c */
/* Asks those still running to stop, so that they can report. False if a signal left no time for
 * that. */
bool stop_politely(struct heat *h);
bool stop_everything(struct heat *h, struct error *err);
