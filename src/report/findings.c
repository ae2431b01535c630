/* Fills a finding's fields into its sentence. */
#include "internal.h"

const char *list_text(struct pool *pool, const struct strings *items)
{
    return text_join(pool,
                     strings_join(pool, &(struct strings){items->items, items->count - 1}, ", "),
                     " and ", items->items[items->count - 1]);
}

static const char *budgets_text(struct pool *pool, const struct strings *budgets)
{
    return text_format(pool, "%s CPU%s", list_text(pool, budgets),
                       budgets->count > 1 ? "s" : plural(number_or_nan(budgets->items[0])));
}

static const char *open_text(struct pool *pool, const struct finding *f)
{
    if (!f->c || !f->record)
        return text_format(pool, "\"%s\" is open", f->quote ?: "");
    if (f->group)
        return text_format(
            pool, "The ranking of %s at %s is open", group_title(pool, f->record, f->group),
            budgets_text(pool, &(struct strings){(const char *[]){f->c->budget}, 1}));
    return text_format(pool, "The %s in %s is open", f->c->is_deployed ? "gain" : "slowdown",
                       case_own_label(pool, f->record, f->c));
}

static const char *facts_text(struct pool *pool, const struct finding *f)
{
    struct strings parts = {0};

    FOR_EACH (change, f->changes, f->total)
        strings_add(
            pool, &parts,
            text_format(pool, "%s went from %s to %s", change->name, change->old, change->new));
    if (f->is_other_work)
        strings_add(pool, &parts, "the experiment changed");
    return parts.count ? text_format(pool, "meanwhile %s", list_text(pool, &parts))
                       : "the host's facts stayed the same";
}

/* "at 0.5 and 1 CPUs", or in a panel "beside spin and cache". */
static const char *rows_text(struct pool *pool, const struct sweep_group *group,
                             const struct strings *rows)
{
    return group->budget ? text_format(pool, "beside %s", list_text(pool, rows))
                         : text_format(pool, "at %s", budgets_text(pool, rows));
}

const char *standings_text(struct pool *pool, const struct sweep_group *group, double margin)
{
    static const char *const words[MECHANISMS] = {"pinning", "a weight", "a limit"};
    enum { SETS = 1 << MECHANISMS };
    struct strings led[SETS] = {0}, trailed[MECHANISMS] = {0}, open = {0}, clauses = {0};

    FOR_EACH (row, group->rows, group->row_count) {
        unsigned leaders = 0, beaten = 0;
        if (!sweep_row_counts(group, row))
            continue;
        for (unsigned m = 0; m < MECHANISMS; m++) {
            leaders |= (unsigned)row->cells[m].leads << m;
            if (row->cells[m].versus_best.is_clear && row->standing == STANDING_UNDECIDED &&
                ++beaten)
                strings_add(pool, &trailed[m], row->neighbor ?: row->cpus);
        }
        if (!beaten)
            strings_add(pool, row->standing == STANDING_UNDECIDED ? &open : &led[leaders],
                        row->neighbor ?: row->cpus);
    }
    for (unsigned set = 1; set < SETS; set++) {
        struct strings names = {0};
        for (unsigned m = 0; led[set].count && m < MECHANISMS; m++)
            if (set >> m & 1)
                strings_add(pool, &names, mechanism_names[m]);
        if (names.count == 1)
            strings_add(pool, &clauses,
                        text_format(pool, "%s (%s) did best %s", names.items[0],
                                    words[__builtin_ctz(set)], rows_text(pool, group, &led[set])));
        else if (names.count)
            strings_add(pool, &clauses,
                        text_format(pool, "%s tie, within %g%%, %s", list_text(pool, &names),
                                    100 * margin, rows_text(pool, group, &led[set])));
    }
    for (int m = 0; m < MECHANISMS; m++)
        if (trailed[m].count)
            strings_add(pool, &clauses,
                        text_format(pool, "%s fell behind the best %s", mechanism_names[m],
                                    rows_text(pool, group, &trailed[m])));
    if (open.count)
        strings_add(
            pool, &clauses,
            text_format(pool, "no mode was clearly ahead %s", rows_text(pool, group, &open)));
    return strings_join(pool, &clauses, "; ");
}

const char *claims_tally_text(struct pool *pool, const size_t *tally)
{
    size_t holds = tally[VERDICT_HOLDS], fails = tally[VERDICT_FAILS],
           open = tally[VERDICT_INCONCLUSIVE],
           count = holds + fails + open + tally[VERDICT_SKIPPED];

    return text_format(
        pool, "Of %zu claim%s, %zu hold%s, %zu fail%s, %zu %s inconclusive and %zu skipped.", count,
        plural((double)count), holds, holds == 1 ? "s" : "", fails, fails == 1 ? "s" : "", open,
        open == 1 ? "is" : "are", tally[VERDICT_SKIPPED]);
}

static void set_effect_words(struct pool *pool, const struct finding *f, struct pairs *words)
{
    const struct effect *e = f->effect;
    bool is_speed =
        f->metric && metric_describe(&f->record->question.descriptors, f->metric).is_speed;
    const char *ratio = interval_text(pool, &e->worse), *times = ratio;
    const struct contrast *base = question_base(&f->record->question);

    /* The tables have medians, and a reader will divide them. */
    if (isfinite(e->worse.high) && fabs(log(e->of_medians / e->worse.value)) > 0.05)
        times = text_format(pool, "%s, or by the medians %.2f,", ratio, e->of_medians);
    pairs_set(pool, words, "ratio", ratio);
    pairs_set(pool, words, "effect",
              e->worse.logs
                  ? text_format(pool, "%s times as %s as", times, is_speed ? "slow" : "bad")
                  : text_format(pool, "%s worse than", ratio));
    pairs_set(pool, words, "up to", isinf(e->worse.high) ? "" : "up to ");
    pairs_set(pool, words, "whose", is_speed ? "" : text_join(pool, "'s", " ", f->metric));
    pairs_set(pool, words, "base",
              base && question_varies(&f->record->question, base->axis) != VARIES_NEIGHBOR
                  ? text_format(pool, "with %s %s", base->axis, base->against)
                  : "alone");
}

static void set_blame_words(struct pool *pool, const struct finding *f, struct pairs *words)
{
    static const char *const causes[] = {
        "", "; the cause is contention: the same work took more CPU time",
        "; the cause is its own quota, which throttled it", "; the cause is waiting for a CPU"};
    enum { MOST_NAMED = 3 };
    const struct blame *b = f->blame;
    struct strings grown = {0};

    pairs_set(pool, words, "cause", causes[b->cause]);
    if (f->mechanism == MECHANISM_SHARE && b->cause == CAUSE_WAITING)
        pairs_set(pool, words, "loan", ", since alone a weight borrows the idle CPUs");
    FOR_EACH (g, b->grown, b->grown_count < MOST_NAMED ? b->grown_count : MOST_NAMED)
        strings_add(pool, &grown,
                    text_format(pool, "%s (+%s s)", g->function,
                                number_rounded(pool, g->to_s - g->from_s)));
    if (b->cause && grown.count)
        pairs_set(pool, words, "grown",
                  text_format(pool, "; what grew is %s", list_text(pool, &grown)));
    if (b->cause && isfinite(b->cpu))
        pairs_set(pool, words, "factors",
                  text_format(pool, " Its factors are %.2f for CPU time and %.2f for waiting.",
                              b->cpu, f->effect->worse.value / b->cpu));
}

static void set_case_words(struct pool *pool, const struct finding *f, struct pairs *words)
{
    struct strings varying = analysis_varying(pool, f->record),
                   budget = {(const char *[]){f->c->budget ?: ""}, 1},
                   neighbor = {(const char *[]){question_value(&f->record->question,
                                                               &f->c->parameters, VARIES_NEIGHBOR)
                                                    ?: ""},
                               1};

    pairs_set(pool, words, "label", case_label(pool, f->record, f->c, &varying));
    pairs_set(pool, words, "budget", budgets_text(pool, &budget));
    pairs_set(pool, words, "neighbor", *neighbor.items);
    pairs_set(pool, words, "beside",
              f->c->is_alone
                  ? "alone"
                  : text_format(pool, "beside %s", text_clip(pool, *neighbor.items, 40)));
    if (f->group)
        pairs_set(pool, words, "where",
                  rows_text(pool, f->group, f->group->budget ? &neighbor : &budget));
}

static const char *neighbors_text(struct pool *pool, const struct strings *groups)
{
    struct strings names = {0};

    FOR_EACH (group, groups->items, groups->count)
        strings_add(pool, &names,
                    text_equal(*group, "/") ? "the processes in no group (/)" : *group);
    return names.count ? text_format(pool, "its neighbor%s, %s", plural((double)names.count),
                                     list_text(pool, &names))
                       : NULL;
}

static struct pairs words_of(struct pool *pool, const struct finding *f)
{
    struct pair plain[] = {
        {"tenant", f->tenant},
        {"metric", f->metric},
        {"quote", f->quote},
        {"other", f->other},
        {"path", f->record ? f->record->path : NULL},
        {"case", !f->c       ? NULL
                 : f->record ? case_own_label(pool, f->record, f->c)
                             : f->c->name},
        {"mode", mechanism_names[f->mechanism]},
        {"best", mechanism_names[f->best]},
        {"count", text_format(pool, "%zu", f->count)},
        {"s", plural((double)f->count)},
        {"total", text_format(pool, "%zu", f->total)},
        {"amount", number_rounded(pool, f->amount)},
        {"exact", number_text(pool, f->amount)},
        {"whole", text_format(pool, "%.0f", f->amount)},
        {"cpus", text_format(pool, "%.2f", f->amount)},
        {"percent", text_format(pool, "%.0f%%", 100 * f->amount)},
        {"low", number_rounded(pool, f->low)},
        {"high", number_rounded(pool, f->high)},
        {"tally", f->tally ? claims_tally_text(pool, f->tally) : NULL},
        {"names", f->names.count ? list_text(pool, &f->names) : NULL},
        {"neighbors", neighbors_text(pool, &f->names)},
        {"burst",
         f->count ? text_format(pool, ", with a burst of %g ms", (double)f->count / 1000) : ""},
        {"quoted", text_format(pool, "\"%s\"%s", strings_join(pool, &f->names, "\", \""),
                               f->count > f->names.count ? " and more" : "")},
        {"jerry", f->group && f->group->budget ? "the neighbors" : "jerry"},
        {"Open", open_text(pool, f)},
        {"facts", facts_text(pool, f)},
        {"time",
         isfinite(f->amount) ? duration_rounded(pool, fmin(fmax(ceil(f->amount), 0), 1e8)) : NULL},

        {"kept",
         isnan(f->amount) ? "" : text_format(pool, " jerry still got %.2f CPUs.", f->amount)}};
    struct pairs words = pairs_copy(pool, &(struct pairs){plain, COUNT(plain)});

    if (f->group && f->record) {
        const char *title = group_title(pool, f->record, f->group);
        pairs_set(pool, &words, "group", title);
        pairs_set(pool, &words, "for", f->names_group ? text_format(pool, " for %s", title) : "");
        pairs_set(pool, &words, "Under",
                  f->names_group ? text_format(pool, "For %s: under", title) : "Under");
        pairs_set(pool, &words, "title", metric_title(pool, f->record, f->group->metric));
        pairs_set(pool, &words, "standings",
                  standings_text(pool, f->group, f->record->question.margin));
    }
    if (!f->effect || !f->record)
        return words;
    set_effect_words(pool, f, &words);
    if (f->blame)
        set_blame_words(pool, f, &words);
    if (f->c)
        set_case_words(pool, f, &words);
    return words;
}

static const char *fill_in(struct pool *pool, const char *sentence, const struct finding *f,
                           bool is_brief)
{
    SCRATCH_POOL(scratch);
    char *rest = text_copy(&scratch, sentence);
    struct pairs words = rest ? words_of(&scratch, f) : (struct pairs){0};
    struct strings pieces = {0};

    if (is_brief) {
        pairs_set(&scratch, &words, "factors", "");
        pairs_set(&scratch, &words, "kept", "");
    }
    if (f->names_record)
        strings_add(&scratch, &pieces, text_format(&scratch, "%s: ", f->record->path));
    while (rest) {
        strings_add(&scratch, &pieces, strsep(&rest, "{"));
        strings_add(&scratch, &pieces, pairs_get(&words, strsep(&rest, "}")) ?: "");
    }
    return pieces.count ? strings_join(pool, &pieces, "") : NULL;
}

const char *finding_text(struct pool *pool, const struct finding *f)
{
    return fill_in(pool, sentences[f->kind], f, false);
}

const char *finding_brief(struct pool *pool, const struct finding *f)
{
    return fill_in(pool, sentences[f->kind], f, true);
}

const char *finding_for_readers(struct pool *pool, const struct finding *f)
{
    return fill_in(pool, for_readers[f->kind], f, true);
}

struct strings findings_text(struct pool *pool, const struct findings *findings)
{
    struct strings texts = {0};

    FOR_EACH (finding, findings->items, findings->count)
        strings_add_once(pool, &texts, finding_text(pool, finding));
    return texts;
}
