/* Turns siblings' portions into shares and weights that keep their ratios. */
#include "internal.h"

struct family {
    double smallest, largest;
};

/* The usual factor, unless the largest would pass `most` or the smallest would not be whole. */
static int64_t scale(double portion, const struct family *family, double usual, int64_t least,
                     int64_t most)
{
    double factor = usual, smallest = family->smallest, largest = family->largest;

    if (smallest * factor < 10 && fabs(smallest * factor - rint(smallest * factor)) > 1e-9)
        factor = 10 / smallest;
    factor = fmax(factor, (double)least / smallest);
    if (largest * factor > (double)most)
        factor =
            largest <= (double)most / 10 ? floor((double)most / largest) : (double)most / largest;
    return MIN(MAX(llround(portion * factor), least), most);
}

void portions_settle(struct experiment_case *c)
{
    SCRATCH_POOL(pool);
    /* By parent; those without one come last. */
    struct family *families = NEW(&pool, struct family, c->tenant_count + 1);

    FOR_EACH (t, c->tenants, c->tenant_count) {
        struct family *family = &families[MIN(t->parent, c->tenant_count)];
        if (t->portion > 0 && (family->smallest == 0 || t->portion < family->smallest))
            family->smallest = t->portion;
        family->largest = fmax(family->largest, t->portion);
    }
    FOR_EACH (t, c->tenants, c->tenant_count) {
        const struct family *family = &families[MIN(t->parent, c->tenant_count)];
        if (t->portion > 0) {
            t->limits.shares = scale(t->portion, family, 1000, SHARES_MIN, SHARES_MAX);
            t->limits.weight = scale(t->portion, family, 100, WEIGHT_MIN, WEIGHT_MAX);
        }
    }
}
