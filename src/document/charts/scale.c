/* From data to the page, with round ticks. */
#include "svg.h"

#include <math.h>

static void add_log_ticks(struct scale *s)
{
    static const double steps[] = {1, 2, 5};
    double decades = log10(s->most / s->least);

    for (int power = (int)floor(log10(s->least)); pow(10, power) <= s->most;
         power += 1 + (int)(decades / 8))
        for (size_t i = 0; i < (decades > 3 ? 1 : COUNT(steps)) && s->tick_count < COUNT(s->ticks);
             i++)
            if (steps[i] * pow(10, power) >= s->least && steps[i] * pow(10, power) <= s->most)
                s->ticks[s->tick_count++] = steps[i] * pow(10, power);
}

/* 1, 2 or 5 times a power of ten, for about five ticks. */
static double round_step(double span)
{
    static const double steps[] = {1, 2, 5};
    double rough = span / 5, power = pow(10, floor(log10(rough)));

    FOR_EACH (step, steps, COUNT(steps))
        if (rough / power <= *step * 1.01)
            return *step * power;
    return 10 * power;
}

struct scale scale_fit(double least, double most, bool log, double from, double to)
{
    struct scale s = {
        .from = from, .to = to, .log = log && least > 1e-12 && most < 1e18 && most / least >= 4};

    if (s.log) {
        s.least = least / 1.15;
        s.most = most * 1.15;
        add_log_ticks(&s);
        return s;
    }
    /* A linear axis starts at zero, so that no difference looks larger than it is. */
    least = fmax(fmin(least, 0), -1e18);
    most = fmax(most, 0);
    most = most > least + 1e-12 ? fmin(most, 1e18) : least + 1;
    double step = round_step(most - least);
    s.least = floor(least / step) * step;
    s.most = fmax(most, ceil(most / step - 0.1) * step);
    for (int i = 0; s.least + i * step <= s.most + step / 100 && s.tick_count < COUNT(s.ticks); i++)
        s.ticks[s.tick_count++] = s.least + i * step;
    return s;
}

double scale_at(const struct scale *s, double value)
{
    double part = s->log ? log(value / s->least) / log(s->most / s->least)
                         : (value - s->least) / (s->most - s->least);
    return s->from + fmin(fmax(part, 0), 1) * (s->to - s->from);
}
