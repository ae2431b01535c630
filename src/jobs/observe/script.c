/* The advice for all groups as a shell script, with its reasons as comments. */
#include "internal.h"

const char *script_for(struct pool *pool, const struct survey *survey)
{
    struct strings told = {0}, script = {0};

    FOR_EACH (g, survey->groups, survey->count) {
        const struct diagnosis *d = g->live;
        struct change_lines lines = change_lines_for(pool, d);
        const char *where = survey->recording_count > 1 ? d->recording->head.path : NULL,
                   *key = text_join(pool, where, " ", lines.undo);

        /* Several groups can be held back by one parent. */
        if ((!lines.apply && d->remedy.kind != REMEDY_REQUEST) ||
            !(group_is_held_back(g) || d->remedy.kind != REMEDY_NONE ||
              survey_is_one_group(survey)) ||
            (lines.apply && strings_find(&told, key) != NOT_FOUND))
            continue;
        if (lines.apply)
            strings_add(pool, &told, key);
        FOR_EACH (f, d->findings.items, d->findings.count)
            if (f->rank == RANK_LEADS)
                strings_add(
                    pool, &script,
                    text_format(pool, "# %s\n",
                                utf8_printable(pool, text_join(pool, where, ": ", f->text))));
        strings_add(pool, &script,
                    !lines.apply ? "\n"
                                 : text_format(pool, "%s\n# To undo: %s\n\n", lines.apply,
                                               utf8_printable(pool, lines.undo)));
    }
    return script.count ? strings_join(pool, &script, "") : NULL;
}
