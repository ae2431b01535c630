/* How the mechanisms fared, in words. */
#include "internal.h"

const char *group_title(struct pool *pool, const struct record *record,
                        const struct sweep_group *group)
{
    const struct question *q = &record->question;
    const char *title = text_clip(
        pool, question_value(q, &group->parameters, VARIES_WORKLOAD) ?: "the subject", 60);

    if (group->budget)
        title = text_format(pool, "%s at %s CPU%s", title, group->budget,
                            plural(number_or_nan(group->budget)));
    else
        title = group->alone
                    ? text_format(pool, "%s alone", title)
                    : text_format(pool, "%s beside %s", title,
                                  text_clip(pool,
                                            question_value(q, &group->parameters, VARIES_NEIGHBOR)
                                                ?: q->roles[ROLE_NEIGHBOR] ?: "a neighbor",
                                            60));
    FOR_EACH (p, group->parameters.items, group->parameters.count)
        if (question_varies(q, p->name) != VARIES_WORKLOAD &&
            question_varies(q, p->name) != VARIES_NEIGHBOR)
            title = text_format(pool, "%s, %s %s", title, p->name, text_clip(pool, p->value, 30));
    return title;
}

static const char *standing_text(struct pool *pool, const struct sweep_row *row, double margin)
{
    static const char *const meanings[MECHANISMS] = {"pinning", "a weight", "a limit"};
    struct strings leaders = {0}, beaten = {0};

    for (int m = 0; m < MECHANISMS; m++)
        if (row->cells[m].case_index != NOT_FOUND)
            strings_add(pool, row->cells[m].leads ? &leaders : &beaten, mechanism_names[m]);
    if (row->standing == STANDING_WINNER)
        return text_format(pool, "%s (%s) did best", mechanism_names[row->best],
                           meanings[row->best]);
    if (row->standing == STANDING_TIE)
        return text_format(pool, "%s tie, within %g%%,", list_text(pool, &leaders), 100 * margin);
    return beaten.count ? text_format(pool, "%s fell behind the best", list_text(pool, &beaten))
                        : "no mode was clearly ahead";
}

/* "at 1 and 2 CPUs", or in a panel "beside spin and cache" */
const char *rows_text(struct pool *pool, const struct sweep_group *group,
                      const struct strings *rows)
{
    return group->budget ? text_format(pool, "beside %s", list_text(pool, rows))
                         : text_format(pool, "at %s", budgets_text(pool, rows));
}

/* One clause for the rows that stand as `first` does. Marks them as told. */
static const char *clause_text(struct pool *pool, const struct sweep_group *group,
                               const char **standings, size_t first)
{
    const char *standing = standings[first];
    struct strings rows = {0};

    for (size_t r = first; r < group->row_count; r++) {
        if (!text_equal(standings[r], standing))
            continue;
        strings_add(pool, &rows, group->rows[r].neighbor ?: group->rows[r].cpus);
        standings[r] = NULL;
    }
    return text_format(pool, "%s %s", standing, rows_text(pool, group, &rows));
}

const char *standings_text(struct pool *pool, const struct sweep_group *group, double margin)
{
    const char **standings = NEW(pool, const char *, group->row_count);
    struct strings clauses = {0};

    for (size_t r = 0; r < group->row_count; r++)
        if (sweep_row_counts(group, &group->rows[r]))
            standings[r] = standing_text(pool, &group->rows[r], margin);
    for (size_t r = 0; r < group->row_count; r++)
        if (standings[r])
            strings_add(pool, &clauses, clause_text(pool, group, standings, r));
    return strings_join(pool, &clauses, "; ");
}
