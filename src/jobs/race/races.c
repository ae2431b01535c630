/* Finds the races in a record, and the trials that each is judged by. */
#include "internal.h"

#include <math.h>
#include <string.h>

double trial_turn_ms(const struct trial_record *trial)
{
    return trial->rows->events[EVENT_TURN_MS];
}

const char *command_name(struct pool *pool, const struct record_case *c)
{
    return text_clip(pool, pairs_get(&c->parameters, RACE_AXIS) ?: c->name, 44);
}

/* A race is judged by its turns, unless it has none, or has given them up. */
static void find_way(const struct record *record, struct race *race)
{
    FOR_EACH (index, race->cases, race->count) {
        FOR_EACH (at, record->cases[*index].trials, record->cases[*index].trial_count) {
            const struct trial_record *trial = &record->trials[*at];

            race->takes_turns = race->takes_turns || (trial_turn_ms(trial) > 0 && !trial->fault);
            race->why_whole = trial->why_whole ?: race->why_whole;
        }
    }
    race->takes_turns = race->takes_turns && !race->why_whole;
}

struct race *races_list(struct pool *pool, const struct record *record, size_t *count)
{
    struct race *races = NEW(pool, struct race, record->case_count);
    struct name_index by_key = {0};

    *count = 0;
    for (size_t i = 0; i < record->case_count; i++) {
        const struct record_case *c = &record->cases[i];
        const char *key =
            question_key(pool, &record->question, &c->parameters, 1 << VARIES_WORKLOAD);

        if (c->skipped || c->roles[ROLE_MEASURED] == NOT_FOUND)
            continue;
        if (name_index_find(&by_key, key) == NOT_FOUND)
            name_index_add(pool, &by_key, key, (*count)++);
        struct race *race = &races[name_index_find(&by_key, key)];

        *PUSH(pool, race->cases, race->count) = i;
    }
    FOR_EACH (race, races, *count)
        find_way(record, race);
    return races;
}

const struct record *race_view(struct pool *pool, const struct record *record)
{
    size_t count = 0;

    if (record->question.goal != GOAL_RACE)
        return record;
    const struct race *races = races_list(pool, record, &count);
    struct record *view = NEW(pool, struct record, 1);

    *view = *record;
    view->cases = COPY(pool, record->cases, record->case_count);
    FOR_EACH (race, races, count) {
        FOR_EACH (index, race->cases, race->count) {
            const struct record_case *all = &record->cases[*index];
            struct record_case *c = &view->cases[*index];

            c->trials = NULL;
            c->trial_count = 0;
            FOR_EACH (at, all->trials, all->trial_count) {
                const struct trial_record *trial = &record->trials[*at];
                bool is_whole = trial_turn_ms(trial) == 0;

                /* A whole run that fails is the command's fault in any event. */
                if (is_whole ? !race->takes_turns || trial->fault : race->takes_turns)
                    *PUSH(pool, c->trials, c->trial_count) = *at;
            }
        }
    }
    return view;
}

struct series race_series(struct pool *pool, const struct record *record, size_t case_index,
                          size_t metric, double turn_ms)
{
    double *values = NEW(pool, double, record->slot_count);

    FOR_EACH (value, values, record->slot_count)
        *value = NAN;
    FOR_EACH (trial, record->trials, record->trial_count)
        if (trial->case_index == case_index && !trial->fault &&
            (turn_ms == ANY_TURN ? trial_turn_ms(trial) > 0 : trial_turn_ms(trial) == turn_ms))
            values[trial->slot] =
                row_value(&trial->rows[record->cases[case_index].roles[ROLE_MEASURED]], metric);
    return SERIES(values, record->slot_count);
}
