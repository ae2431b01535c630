/* How the mechanisms fared, in words. */
#include "internal.h"

const struct mode_words mode_words[MECHANISMS] = {
    [MECHANISM_CPUSET] = {"cpuset (pin)", "pinning", "pinned", "pin", ""},
    [MECHANISM_SHARE] = {"share (weight)", "a weight", "under a weight", "give", " a weight"},
    [MECHANISM_QUOTA] = {"quota (limit)", "a limit", "under a limit", "limit", ""}};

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

const char *teller_opening(const struct teller *t, const char *words)
{
    return t->names_group ? text_format(t->pool, "For %s: %s",
                                        group_title(t->pool, t->record, t->group), words)
                          : text_capitalized(t->pool, words);
}

/* What is to be said of a row, without its budget. */
typedef const char *row_teller(struct pool *pool, const struct record *record,
                               const struct sweep_row *row);

static const char *action_text(struct pool *pool, const struct record *record,
                               const struct sweep_row *row)
{
    const struct advice *advice = &row->advice;
    struct strings leaders = {0}, beaten = {0};

    if (advice->grounds)
        return text_format(pool, "%s %s%s (%s)", mode_words[advice->mode].verb,
                           program_name(pool, record, row->ranking->estimates->c),
                           mode_words[advice->mode].object, mechanism_names[advice->mode]);
    if (advice->has_failures)
        return "trials failed, so there is no recommendation";
    for (int m = 0; m < MECHANISMS; m++)
        if (row->cells[m].case_index != NOT_FOUND)
            strings_add(pool, row->cells[m].leads ? &leaders : &beaten, mode_words[m].noun);
    if (advice->any_will_do)
        return text_format(pool, "take whichever is easiest of %s", list_text(pool, &leaders));
    return beaten.count ? text_format(pool, "avoid %s", list_text(pool, &beaten))
                        : "there is no recommendation yet";
}

static const char *standing_text(struct pool *pool, const struct record *record,
                                 const struct sweep_row *row)
{
    struct strings leaders = {0}, beaten = {0};

    for (int m = 0; m < MECHANISMS; m++)
        if (row->cells[m].case_index != NOT_FOUND)
            strings_add(pool, row->cells[m].leads ? &leaders : &beaten, mechanism_names[m]);
    if (row->standing == STANDING_WINNER)
        return text_format(pool, "%s (%s) did best", mechanism_names[row->best],
                           mode_words[row->best].noun);
    if (row->standing == STANDING_TIE)
        return text_format(pool, "%s tie, within %g%%,", list_text(pool, &leaders),
                           100 * record->question.margin);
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

static const char *clauses_text(struct pool *pool, const struct record *record,
                                const struct sweep_group *group, row_teller *tell)
{
    const char **standings = NEW(pool, const char *, group->row_count);
    struct strings clauses = {0};

    for (size_t r = 0; r < group->row_count; r++)
        if (sweep_row_counts(group, &group->rows[r]))
            standings[r] = tell(pool, record, &group->rows[r]);
    for (size_t r = 0; r < group->row_count; r++)
        if (standings[r])
            strings_add(pool, &clauses, clause_text(pool, group, standings, r));
    return strings_join(pool, &clauses, "; ");
}

const char *standings_text(struct pool *pool, const struct record *record,
                           const struct sweep_group *group)
{
    return clauses_text(pool, record, group, standing_text);
}

const char *advice_text(struct pool *pool, const struct record *record,
                        const struct sweep_group *group)
{
    return clauses_text(pool, record, group, action_text);
}
