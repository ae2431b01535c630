/* Reads and sets knobs. */
#include "cgbench/knobs.h"

#include "cgbench/file.h"
#include "cgbench/units.h"

#include <string.h>

#define NEGATION "NO_" /* as in sched/features */

static struct strings words_of(struct pool *pool, const char *text)
{
    struct strings words = {0};
    char *rest = text_copy(pool, text);

    for (const char *word; (word = strsep(&rest, " \t"));)
        if (*word)
            strings_add(pool, &words, word);
    return words;
}

static const char *feature_of(const char *word)
{
    return text_starts(word, NEGATION) ? word + strlen(NEGATION) : word;
}

const char *knob_read(struct pool *pool, const char *path, const char *like)
{
    const char *text = file_text(pool, "%s", path);
    struct strings words = words_of(pool, text);

    if (!text)
        return NULL;
    FOR_EACH (word, words.items, words.count) {
        size_t length = strlen(*word);

        if (length > 2 && ((**word == '[' && (*word)[length - 1] == ']') ||
                           (**word == '(' && (*word)[length - 1] == ')')))
            return text_slice(pool, *word + 1, length - 2);
        if (like && strstr(text, NEGATION) && text_equal(feature_of(*word), feature_of(like)))
            return *word;
    }
    return strings_join(pool, &words, " ");
}

static bool check_one(const struct pair *knob, struct error *err)
{
    SCRATCH_POOL(pool);
    struct strings words = words_of(&pool, knob->value);
    const char *found = knob_read(&pool, knob->name, knob->value);

    if (!found)
        return error_system(err, "cannot read %s", knob->name);
    return text_equal(found, strings_join(&pool, &words, " ")) ||
           error_host(err, "%s reads \"%.100s\", not \"%.100s\"", knob->name, found, knob->value);
}

bool knobs_check(const struct pairs *knobs, struct error *err)
{
    FOR_EACH (knob, knobs->items, knobs->count)
        if (!check_one(knob, err))
            return false;
    return true;
}

/* cpufreq takes a new limit as a request, which a kernel worker applies a moment after the write.
 */
static bool await_one(const struct pair *knob, struct error *err)
{
    int64_t deadline_ns = clock_now_ns() + SECOND;

    while (!check_one(knob, err)) {
        if (clock_now_ns() > deadline_ns)
            return false;
        clock_sleep_until(clock_now_ns() + MS);
    }
    return true;
}

/* One that fails does not keep the others from being put back. */
bool knobs_set(const struct pairs *knobs, struct error *err)
{
    struct error later;
    bool ok = true;

    FOR_EACH (knob, knobs->items, knobs->count) {
        if (check_one(knob, &later))
            continue;
        if (!file_put(AT_FDCWD, knob->name, knob->value)) {
            error_system(&later, "%s refuses \"%.100s\"", knob->name, knob->value);
            ok = error_after(ok, err, &later);
        } else if (!await_one(knob, &later))
            ok = error_after(ok, err, &later);
    }
    return ok;
}
