#include "cli.h"

int clean_main(struct call *call)
{
    struct cgroup_layout layout;
    struct strings removed = {0};
    bool ok = cgroup_locate(call->pool, "", "self", &layout, &call->err) &&
              nest_remove_stale(call->pool, &layout, &removed, &call->err);

    scratch_remove_stale(call->pool, &removed);
    for (size_t i = 0; i < removed.count; i++)
        printf("removed %s\n", utf8_printable(call->pool, removed.items[i]));
    if (ok && removed.count == 0)
        output_note("nothing to clean");
    return ok ? EXIT_DONE : call_fail(call);
}
