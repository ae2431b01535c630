/* What a history says. */
#include "internal.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_TOLD = 6 };

const char *const history_kind_names[] = {"step", "drift", "spike", "failing"};

/* Trials that fail come first, and then the latest. */
static int compare_urgency(const void *a, const void *b)
{
    const struct history_change *x = ((const struct event_of_cases *)a)->largest,
                                *y = ((const struct event_of_cases *)b)->largest;

    return ((y->kind == HISTORY_FAILING) - (x->kind == HISTORY_FAILING)) ?: ((y->to > x->to) - (y->to < x->to)) ?: (x > y) - (x < y);
}

struct event_of_cases *history_list_events(struct pool *pool, const struct history *h,
                                           size_t *count)
{
    struct event_of_cases *events = NEW(pool, struct event_of_cases, h->change_count + 1);
    struct name_index known = {0};

    *count = 0;
    FOR_EACH (change, h->changes, h->change_count) {
        const char *key = text_format(pool, "%d %d %td", change->kind, change->estimate.effect,
                                      change->to - h->nights.records);

        if (name_index_find(&known, key) == NOT_FOUND)
            name_index_add(pool, &known, key, (*count)++);
        struct event_of_cases *event = &events[name_index_find(&known, key)];

        if (event->cases++ == 0 || estimate_is_larger(&change->estimate, &event->largest->estimate))
            event->largest = change;
    }
    qsort(events, *count, sizeof(*events), compare_urgency);
    return events;
}

static const char *meanwhile_text(struct pool *pool, const struct history_change *c)
{
    struct strings facts = {0};
    size_t count = 0;
    const struct fact_change *changes =
        facts_changed(pool, (struct side){c->from, 1}, (struct side){c->to, 1}, &count);

    FOR_EACH (fact, changes, count)
        strings_add(pool, &facts,
                    text_format(pool, "%s went from %s to %s", fact->name, fact->old, fact->new));
    if (record_work_change(c->from, c->to).kind)
        strings_add(pool, &facts, "the experiment changed");
    return facts.count ? text_format(pool, "Meanwhile %s.", list_text(pool, &facts))
                       : "The host's facts stayed the same.";
}

static const char *event_text(struct pool *pool, const struct event_of_cases *event,
                              const char *size)
{
    const struct history_change *c = event->largest;
    const struct estimate *e = &c->estimate;
    const char *date = day_text(pool, c->to),
               *cases = text_join(pool, case_own_label(pool, c->to, e->c), " and ",
                                  event->cases > 1 ? counted(pool, event->cases - 1, "other case")
                                                   : NULL),
               *went = text_format(
                   pool, e->interval.logs ? "%s went to %s times its level" : "%s changed by %s",
                   e->metric, size ?: "-");

    switch (c->kind) {
    case HISTORY_STEP:
        return text_format(pool, "A step on %s (%s): %s, in %s.", date, c->to->path, went, cases);
    case HISTORY_DRIFT:
        return text_format(pool, "A drift from %s to %s: %s, in %s.", day_text(pool, c->from), date,
                           went, cases);
    case HISTORY_SPIKE:
        return text_format(pool, "A spike on %s (%s): for one night %s, in %s.", date, c->to->path,
                           went, cases);
    default:
        return text_format(pool, "Trials are failing from %s (%s), for %s, in %s: %s.", date,
                           c->to->path, counted(pool, e->rounds, "night"), cases,
                           c->empty_nights
                               ? text_format(pool, "%s gave no %s",
                                             counted(pool, c->empty_nights, "night"), e->metric)
                               : obstacle_text(pool, e, NAN));
    }
}

void history_find(const struct history *h, struct findings *out)
{
    struct pool *pool = out->pool;
    size_t count = 0;
    const struct event_of_cases *events = history_list_events(pool, h, &count);
    size_t told = count > MOST_TOLD + 1 ? MOST_TOLD : count;

    FOR_EACH (event, events, told) {
        const struct history_change *c = event->largest;
        struct finding *f =
            findings_add(out, history_kind_names[c->kind], RANK_LEADS, "%s",
                         event_text(pool, event, interval_text(pool, &c->estimate.interval)));

        f->why = meanwhile_text(pool, c);
        if (c->kind != HISTORY_FAILING)
            f->brief = event_text(pool, event, interval_brief(pool, &c->estimate.interval));
    }
    if (count > told)
        findings_add(out, "more-changes", RANK_LEADS, "The table has %zu more changes.",
                     count - told);
    if (h->unjudged_count == h->row_count)
        findings_add(
            out, "few-nights", RANK_LEADS,
            "It takes six nights to tell a step or a drift; cgbench compare judges fewer.");
    else
        FOR_EACH (row, h->unjudged, h->unjudged_count)
            findings_add(
                out, "few-nights-of-case", RANK_LEADS,
                "There are too few nights to judge %s: it takes six to tell a step or a drift.",
                case_own_label(pool, &h->nights.records[h->nights.count - 1], (*row)->subject.c));
    if (out->count == 0)
        findings_add(out, "flat", RANK_LEADS,
                     "No step or drift of over %g%% stands out from the noise, and no night spiked "
                     "or failed.",
                     100 * h->margin);
}
