#include "internal.h"

#include <stdio.h>

int clean_main(struct call *call)
{
    struct cgroup_layout layout;
    struct strings removed = {0};
    bool ok = cgroup_locate(call->pool, "", "self", &layout, &call->err) &&
              nest_remove_stale(call->pool, &layout, &removed, &call->err);

    struct strings restored = {0};
    struct error later;

    if (!tuning_undo_stale(call->pool, false, &restored, &later))
        ok = error_after(ok, &call->err, &later);
    else
        FOR_EACH (knob, restored.items, restored.count)
            printf("restored %s\n", utf8_printable(call->pool, *knob));
    scratch_remove_stale(call->pool, &removed);
    for (size_t i = 0; i < removed.count; i++)
        printf("removed %s\n", utf8_printable(call->pool, removed.items[i]));
    if (ok && removed.count + restored.count == 0)
        output_note("nothing to clean");
    return ok ? EXIT_DONE : call_fail(call);
}
