/* Stderr: notes, and the progress bar. A line that cannot be written at once is dropped: a stopped
 * terminal must not stop the clock. */
#include "cgbench/call.h"
#include "cgbench/summary.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 20 };

static struct {
    bool opened, live, drawn;
    int fd;
    int64_t last_ns;
} bar;

static bool is_quiet;

void output_set_quiet(bool quiet)
{
    is_quiet = quiet;
}

bool output_has_colour(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR");
    return isatty(fileno(stream)) && !(refusal && *refusal) && !text_equal(getenv("TERM"), "dumb");
}

void output_note(const char *note)
{
    SCRATCH_POOL(pool);

    progress_end();
    if (!is_quiet)
        fprintf(stderr, "cgbench: %s\n", utf8_printable(&pool, note));
}

void output_warning(const char *warning)
{
    SCRATCH_POOL(pool);

    fprintf(stderr, "cgbench: warning: %s\n", utf8_printable(&pool, warning));
}

static void open_once(void)
{
    if (bar.opened)
        return;
    bar.opened = true;
    /* A description of our own, so that the shell's stays blocking. */
    bar.fd = isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb")
                 ? open("/proc/self/fd/2", O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)
                 : -1;
    bar.live = bar.fd >= 0;
    bar.fd = bar.live ? bar.fd : STDERR_FILENO;
}

static void put(const char *text)
{
    struct pollfd ready = {.fd = bar.fd, .events = POLLOUT};
    pid_t foreground = bar.live ? tcgetpgrp(bar.fd) : -1;

    if ((foreground < 0 || foreground == getpgrp()) && poll(&ready, 1, 0) > 0)
        bar.drawn = write(bar.fd, text, strlen(text)) > 0 && bar.live;
}

static const char *draw(struct pool *pool, const struct progress *p, const char *text)
{
    struct winsize size = {0};
    size_t filled = p->total ? p->done * BAR_WIDTH / p->total : 0,
           room = ioctl(bar.fd, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
    bool colour = output_has_colour(stderr), has_bar = p->total && room > 2 * (size_t)BAR_WIDTH;
    char *line = utf8_printable(pool, text);

    room -= has_bar ? BAR_WIDTH + 4 : 1;
    while (strlen(line) > room && (line[room] & 0xC0) == 0x80)
        room--;
    if (!has_bar)
        return text_format(pool, "\r%.*s\033[K", (int)room, line);
    return text_format(pool, "\r[%s%.*s%s%*s] %.*s\033[K", colour ? "\033[36m" : "", (int)filled,
                       "####################", colour ? "\033[0m" : "", (int)(BAR_WIDTH - filled),
                       "", (int)room, line);
}

void progress_show(const struct progress *p)
{
    SCRATCH_POOL(pool);
    int64_t now = clock_now_ns();

    open_once();
    if (is_quiet || (p->is_tick && !bar.live) ||
        (bar.last_ns && now - bar.last_ns < (bar.live ? 100 * MS : SECOND)))
        return;
    bar.last_ns = now;
    const char *open = p->asked ? text_format(&pool, ", %zu of %zu open", p->open, p->asked) : "";
    const char *text = text_format(
        &pool, "trial %zu%s%s%s", p->done + 1,
        p->total ? text_format(&pool, " of %zu", p->total) : open, p->round < 1 ? " (warm-up)" : "",
        isnan(p->left_s) ? ""
                         : text_format(&pool, ", %s%s left", p->total ? "" : "at most ",
                                       duration_rounded(&pool, p->left_s)));
    text = text_join(&pool, text, ": ",
                     p->note ?: case_label(&pool, p->header, p->c, &p->header->parameters));
    put(bar.live ? draw(&pool, p, text)
                 : text_format(&pool, "%.2000s\n", utf8_printable(&pool, text)));
}

void progress_end(void)
{
    if (bar.drawn)
        put("\r\033[K");
    bar.drawn = false;
}
