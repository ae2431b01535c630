#include "../../src/jobs/observe/diagnosis.h"
#include "cgbench/scheduler.h"
#include "cgbench/units.h"
#include "check.h"

#include <math.h>

static const char *group_of_ten = "/a";

/* Threads 1 to 9 are the victim's, 10 is wherever the test puts it, and 99 has ended. */
static const char *group_of(struct pool *pool, uint32_t thread)
{
    (void)pool;
    if (thread == 99)
        return NULL;
    return thread < 10 ? "/victim" : group_of_ten;
}

static struct sched_event takes(double at_s, uint32_t cpu, uint32_t from, bool is_runnable,
                                uint32_t to)
{
    return (struct sched_event){SCHED_SWITCH, llround(at_s * SECOND), cpu, from, to, is_runnable};
}

static struct sched_event goes(enum sched_kind kind, double at_s, uint32_t cpu, uint32_t thread)
{
    return (struct sched_event){
        .kind = kind, .time_ns = llround(at_s * SECOND), .cpu = cpu, .thread = thread};
}

static struct ledger played(const struct sched_event *events, size_t count)
{
    struct ledger ledger = {.group_of = group_of};

    group_of_ten = "/a";
    ledger_open(&ledger);
    FOR_EACH (event, events, count)
        ledger_add(&ledger, event);
    return ledger;
}

static double waited_for(const struct waits *waits, const char *culprit)
{
    double sum = 0;

    FOR_EACH (wait, waits->items, waits->count)
        sum += text_equal(wait->victim, "/victim") && text_equal(wait->culprit, culprit)
                   ? wait->wait_s
                   : 0;
    return sum;
}

TEST(a_wait_goes_to_whoever_has_the_cpu_that_it_waits_for)
{
    SCRATCH_POOL(pool);
    const struct sched_event events[] = {
        takes(0, 0, 0, true, 10),     takes(0, 1, 0, true, 2),
        goes(SCHED_WAKE, 1, 0, 1),    goes(SCHED_WAKE, 1, 1, 2),    /* it runs already */
        goes(SCHED_MIGRATE, 3, 1, 1), goes(SCHED_MIGRATE, 3, 1, 3), /* it sleeps */
        takes(7, 1, 2, false, 0),     takes(7.5, 1, 0, true, 1)};
    struct ledger ledger = played(events, COUNT(events));
    struct waits waits;

    ledger_take(&pool, &ledger, 9 * SECOND, &waits);
    assert_near(waited_for(&waits, "/a"), 2, 1e-9);
    assert_near(waited_for(&waits, "/victim"), 4, 1e-9);
    assert_near(waited_for(&waits, WAIT_IDLE), 0.5, 1e-9);
    ledger_close(&ledger);
}

TEST(a_thread_that_changes_groups_or_gets_an_old_id_is_counted_where_it_is)
{
    SCRATCH_POOL(pool);
    const struct sched_event events[] = {takes(0, 0, 1, true, 10), takes(1, 0, 10, false, 1)};
    struct ledger ledger = played(events, COUNT(events));
    struct sched_event later[] = {takes(2, 0, 1, true, 10),
                                  {SCHED_FORK, 3 * SECOND, 0, 10, 99, false},
                                  takes(4, 0, 10, false, 99)};
    struct waits waits;

    group_of_ten = "/b";
    FOR_EACH (event, later, COUNT(later))
        ledger_add(&ledger, event);
    ledger_take(&pool, &ledger, 8 * SECOND, &waits);
    assert_near(waited_for(&waits, "/a"), 1, 1e-9);
    assert_near(waited_for(&waits, "/b"), 6, 1e-9);
    ledger_close(&ledger);
}

TEST(lost_events_are_counted_and_leave_no_endless_wait)
{
    SCRATCH_POOL(pool);
    const struct sched_event events[] = {takes(0, 0, 1, true, 10)};
    struct ledger ledger = played(events, COUNT(events));
    struct waits waits;

    ledger_lose(&ledger, 7);
    ledger_take(&pool, &ledger, 100 * SECOND, &waits);
    assert_int_equal(waits.lost, 7);
    assert_near(waited_for(&waits, "/a"), 0, 0);
    ledger_close(&ledger);
}

/* Of 6 s without a CPU, 1 s were beside an idle one. */
static double share_of(double throttled_s, const char *name)
{
    SCRATCH_POOL(pool);
    struct wait waits[] = {{"/victim", "/a", "a", 10, 5, 0},
                           {"/victim", WAIT_IDLE, NULL, 2, 1, 0},
                           {"/other", "/a", "a", 50, 50, 0}};
    struct second second = {.span_s = 8,
                            .used_s = 2,
                            .cpus = 1,
                            .own = {"/victim", 25000, 100000, 0, 80, 5, throttled_s, NAN}};
    struct recording record = {.observation = {.target = "v",
                                               .group = "/victim",
                                               .request.aim = NAN,
                                               .trace.step_us = 5000,
                                               .seconds = &second,
                                               .count = 1},
                               .waits = {waits, COUNT(waits), 0},
                               .is_traced = true};
    struct diagnosis d;
    struct error err;

    assert_true(
        diagnosis_make(&pool, &record, &record.observation, record.observation.request, &d, &err));
    const struct wait_share *found = NULL;
    FOR_EACH (blame, d.blames, d.blame_count)
        found = text_equal(blame->name, name) ? blame : found;
    return found ? found->wait_s : NAN;
}

TEST(a_neighbor_is_not_blamed_for_the_time_of_a_throttling)
{
    assert_near(share_of(0, "a"), 10, 1e-9);
    assert_near(share_of(0, "other"), 2, 1e-9);
    assert_near(share_of(3.5, "a"), 5, 1e-9);
    assert_near(share_of(6, "a"), 0, 1e-9);
    assert_near(share_of(6, "quota"), 12, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_goes_to_whoever_has_the_cpu_that_it_waits_for),
        cmocka_unit_test(a_thread_that_changes_groups_or_gets_an_old_id_is_counted_where_it_is),
        cmocka_unit_test(lost_events_are_counted_and_leave_no_endless_wait),
        cmocka_unit_test(a_neighbor_is_not_blamed_for_the_time_of_a_throttling)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
