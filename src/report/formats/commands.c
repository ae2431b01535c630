/* The advice as a shell script: the lines that apply it, and as comments those that undo it. */
#include "../internal.h"

static void commands_write(FILE *out, const struct report *report)
{
    struct pool *pool = report->pool;
    const struct node *node = report->node;
    struct strings told = {0};

    FOR_EACH (g, node->groups, node->count) {
        const struct diagnosis *d = g->live;
        struct change_lines lines = change_lines_for(pool, d);
        const char *where = node->record_count > 1 ? d->record->path : NULL,
                   *key = text_join(pool, where, " ", lines.undo);

        /* Several groups can be held back by one parent. */
        if (!lines.apply || (g->state > STATE_STARVED && !node_is_one_group(node)) ||
            strings_find(&told, key) != NOT_FOUND)
            continue;
        strings_add(pool, &told, key);
        FOR_EACH (f, d->findings.items, MIN(d->findings.count, 2))
            fprintf(out, "# %s\n",
                    utf8_printable(pool, text_join(pool, where, ": ", finding_text(pool, f))));
        fprintf(out, "%s\n# To undo: %s\n\n", lines.apply, utf8_printable(pool, lines.undo));
    }
    if (told.count == 0)
        fputs("# There is no advice to apply.\n", out);
}

const struct format commands_format = {
    .name = "commands", .write = commands_write, .reach = FOR_REPORT, .subjects = OF_OBSERVATIONS};
