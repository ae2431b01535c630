/* The pace in the middle of a fixed amount of work. Before it the kernel is still spreading new
 * threads over the CPUs, and after it they run out of work one by one. Both take some tens of
 * milliseconds however long the work is. */
#include "crew.h"

#define LEAST_STEP_NS (10 * MS)
#define SHORTEST_MIDDLE_NS (50 * MS)
#define MIDDLE_BEGINS 0.125 /* of the CPU time */
#define MIDDLE_ENDS 0.75

static int64_t crew_cpu_ns(const struct crew *crew)
{
    int64_t total = clock_process_cpu_ns(0);

    if (!crew->forks)
        return total;
    FOR_EACH (worker, crew->workers, crew->size)
        total += worker->process > 0 ? clock_process_cpu_ns(worker->process) : 0;
    return total;
}

int64_t pace_mark(struct crew *crew)
{
    /* One thread has nothing to spread, and ends at once. */
    if (crew->size == 1 || crew->config->loop || crew->config->duration_ns ||
        crew->mark_count == COUNT(crew->marks))
        return INT64_MAX;

    struct pace_mark mark = {crew_cpu_ns(crew), clock_now_ns()};

    crew->marks[crew->mark_count++] = mark;
    return mark.wall_ns + MAX(LEAST_STEP_NS, (mark.wall_ns - crew->start_ns) / 16);
}

void pace_report(const struct crew *crew, FILE *metrics)
{
    double total = (double)crew_cpu_ns(crew);
    const struct pace_mark *first = NULL, *last = NULL;

    FOR_EACH (mark, crew->marks, crew->mark_count) {
        double done = (double)mark->cpu_ns / total;
        if (done >= MIDDLE_BEGINS && done <= MIDDLE_ENDS) {
            first = first ?: mark;
            last = mark;
        }
    }
    if (first && last->wall_ns - first->wall_ns >= SHORTEST_MIDDLE_NS)
        fprintf(metrics, "middle_cpus=%.6f\n",
                (double)(last->cpu_ns - first->cpu_ns) / (double)(last->wall_ns - first->wall_ns));
}
