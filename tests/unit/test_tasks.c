#include "cgbench/tasks.h"
#include "check.h"

#include <linux/genetlink.h>
#include <linux/taskstats.h>

static void put(char *at, uint64_t value, size_t size)
{
    memcpy(at,
           size == 2   ? (void *)&(uint16_t){(uint16_t)value}
           : size == 4 ? (void *)&(uint32_t){(uint32_t)value}
                       : &value,
           size);
}

/* The offsets are those of each version's linux/taskstats.h. */
TEST(every_version_of_taskstats_gives_the_same_task)
{
    static const struct {
        unsigned version, pid_at, tgid_at;
    } layouts[] = {{12, 128, 368}, {14, 128, 368}, {15, 176, 464}, {16, 128, 368}};
    enum { HEAD = NLMSG_HDRLEN + GENL_HDRLEN, STATS = 560 };

    FOR_EACH (layout, layouts, COUNT(layouts)) {
        SCRATCH_POOL(pool);
        char message[HEAD + 8 + STATS] = {0}, *stats = message + HEAD + 8;
        struct tasks tasks = {0};

        memcpy(message + HEAD,
               (struct nlattr[]){{8 + STATS, TASKSTATS_TYPE_AGGR_PID},
                                 {4 + STATS, TASKSTATS_TYPE_STATS}},
               8);
        put(stats, layout->version, 2);
        put(stats + 24, 1500000000, 8);
        put(stats + layout->pid_at, 71, 4);
        put(stats + layout->pid_at + 4, 60, 4);
        put(stats + layout->tgid_at, 70, 4);
        assert_true(exits_parse(&pool, message, sizeof(message), &tasks) && tasks.count == 1);
        assert_true(tasks.items->id == 71 && tasks.items->process == 70 &&
                    tasks.items->parent == 60);
        assert_near(tasks.items->wait_s, 1.5, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_version_of_taskstats_gives_the_same_task)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
