/* The first lines of the record: what is run, how to repeat it, and on which host. */
#include "job.h"

#include <inttypes.h>
#include <sys/random.h>
#include <time.h>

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

static int64_t fresh_seed(void)
{
    uint32_t seed = 0;
    return getrandom(&seed, sizeof(seed), 0) > 0 ? seed : 1;
}

bool job_open_record(struct job *j)
{
    const struct experiment *x = &j->m->experiment;
    struct record_start start = {.date = NEW(j->pool, char, 32),
                                 .boot_id = j->host.boot_id,
                                 .runs = x->runs,
                                 .precision = x->precision,
                                 .host = j->host.facts,
                                 .notes = job_tell_notes(j)};
    struct owner owner = {j->account.differs ? j->account.uid : (uid_t)-1, j->account.gid};
    bool has_header = j->resumed && j->resumed->whole_bytes > 0;

    if (has_header)
        j->m->experiment.seed = j->resumed->seed;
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
    if (!folder_open(j->pool, options_get(j->options, "--out"), owner, j->resumed, &j->folder,
                     j->err) ||
        (!has_header && !folder_add_header(&j->folder, &j->header, j->err)))
        return false;
    j->saved = true;
    return folder_add_start(&j->folder, &start, j->err);
}
