/* The first lines of the record: what is run, how to repeat it, and on which host. */
#include "job.h"

#include <inttypes.h>
#include <sys/ioctl.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

/* The command as typed, less what ties it to this folder and this user, and with the seed. */
const char *job_repeat_command(const struct job *j)
{
    const struct strings *words = &j->m->call->words;
    struct strings kept = {0};
    bool in_command = false;

    strings_add(j->pool, &kept, "cgbench");
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i], *name = text_slice(j->pool, word, strcspn(word, "="));
        in_command = in_command || text_equal(word, "--");
        if (!in_command && text_has_word("--out --user --seed --format --parent", name, " "))
            i += text_equal(name, word);
        else if (in_command || !text_has_word("--resume --quiet --wait", word, " "))
            strings_add(j->pool, &kept, word);
        if (i == 0 && j->m->experiment.seed >= 0)
            strings_add(j->pool, &kept,
                        text_format(j->pool, "--seed=%" PRId64, j->m->experiment.seed));
    }
    return words_quote(j->pool, &kept);
}

struct strings job_tell_notes(const struct job *j)
{
    const struct strings *lists[] = {&j->m->notes, &j->m->experiment.notes, &j->plan.notes};
    struct strings notes = {0};

    for (size_t l = 0; l < COUNT(lists); l++)
        for (size_t i = 0; i < lists[l]->count; i++)
            strings_add_once(j->pool, &notes, lists[l]->items[i]);
    for (size_t i = 0; i < notes.count; i++)
        output_note(text_format(j->pool, "note: %s", notes.items[i]));
    return notes;
}

const char *job_unread_input(struct job *j)
{
    bool has_command = false;
    int waiting = 0;

    FOR_EACH (c, j->m->experiment.cases, j->m->experiment.case_count)
        FOR_EACH (t, c->tenants, c->tenant_count)
            has_command = has_command || t->kind == TENANT_COMMAND;
    if (j->told_of_input || !has_command || isatty(STDIN_FILENO) || j->m->source_is_stdin ||
        ioctl(STDIN_FILENO, FIONREAD, &waiting) != 0 || waiting == 0)
        return NULL;
    j->told_of_input = true;
    return "cgbench's input is not passed on: commands get an empty stdin; give them a file, as in "
           "sh -c 'COMMAND < FILE'";
}

static int64_t fresh_seed(void)
{
    uint32_t seed = 0;
    return getrandom(&seed, sizeof(seed), 0) > 0 ? seed : 1;
}

/* 1.0.0 saved the timeout only as part of the command, or else of the file. */
static double infer_timeout_s(const struct job *j, const struct record *saved)
{
    struct experiment_source source = j->m->source;
    struct experiment before = {0};
    struct strings words;
    struct options options;
    struct error ignored;

    source.text = saved->experiment ?: "";
    experiment_parse(j->pool, &source, &j->m->arena, &before, &ignored);
    if (words_split(j->pool, saved->command, &words, &ignored) &&
        options_parse(j->pool, option_rows, option_row_count, MEASURING, words.items, &options,
                      &ignored))
        options_duration(&options, "--timeout", 0, &before.timeout_ns, &ignored);
    return (double)before.timeout_ns / SECOND;
}

bool job_open_record(struct job *j)
{
    const char *unread = job_unread_input(j);
    if (unread)
        strings_add(j->pool, &j->m->notes, unread);
    struct record *saved = &j->folder->record;
    const struct experiment *x = &j->m->experiment;
    struct record_start start = {.date = NEW(j->pool, char, 32),
                                 .boot_id = j->host.boot_id,
                                 .runs = x->runs,
                                 .precision = x->precision,
                                 .timeout_s = (double)x->timeout_ns / SECOND,
                                 .host = j->host.facts,
                                 .notes = job_tell_notes(j)};

    if (saved->start_count && isnan(saved->starts->timeout_s))
        saved->starts->timeout_s = infer_timeout_s(j, saved);
    if (saved->version && !campaign_check_resume(saved, &j->header, &start, j->err))
        return false;
    if (saved->version)
        j->m->experiment.seed = saved->seed;
    else if (x->seed < 0)
        j->m->experiment.seed = fresh_seed();
    j->header.seed = x->seed;
    j->header.command = job_repeat_command(j);
    strftime((char *)start.date, 32, "%Y-%m-%dT%H:%M:%SZ", gmtime(&(time_t){time(NULL)}));
    for (size_t i = 0; i < j->host.noise_count; i++) {
        pairs_set(j->pool, &start.noise, j->host.noise[i].name, j->host.noise[i].finding);
        if (text_has_word("limited_parent isolated sched_ext", j->host.noise[i].name, " "))
            output_note(text_format(j->pool, "warning: %s; %s", j->host.noise[i].finding,
                                    j->host.noise[i].fix));
    }
    j->saved = folder_begin_run(j->folder, &j->header, &start, j->err);
    return j->saved;
}
