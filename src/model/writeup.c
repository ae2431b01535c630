#include "cgbench/writeup.h"

#include <math.h>

/* In full: a rounded bound could seem to hold a value that it does not. */
const char *claim_bounds_text(struct pool *pool, const struct claim *claim)
{
    if (isinf(claim->most))
        return text_format(pool, ">= %g", claim->least);
    if (isinf(claim->least))
        return text_format(pool, "<= %g", claim->most);
    return text_format(pool, "%g to %g", claim->least, claim->most);
}
