#include "cgbench/stats.h"

/* The continued fraction of the incomplete beta function (DLMF 8.17.22), by Lentz's method. */
static double beta_fraction(double a, double b, double x)
{
    const double tiny = 1e-300;
    double result = 1, c = 1, d = 0;

    for (int step = 1; step < 2000; step++) {
        double m = floor(step / 2.0);
        double term = step % 2 ? -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
                               : m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));
        d = 1 + term * d;
        d = 1 / (fabs(d) < tiny ? tiny : d);
        c = 1 + term / c;
        c = fabs(c) < tiny ? tiny : c;
        result *= c * d;
        if (fabs(c * d - 1) < 1e-15)
            break;
    }
    return 1 / result;
}

static double incomplete_beta(double a, double b, double x)
{
    if (x <= 0 || x >= 1)
        return x >= 1;
    double front = exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x));
    if (x < (a + 1) / (a + b + 2))
        return front * beta_fraction(a, b, x) / a;
    return 1 - front * beta_fraction(b, a, 1 - x) / b;
}

static double student_cdf(double t, double degrees)
{
    double tail = incomplete_beta(degrees / 2, 0.5, degrees / (degrees + t * t)) / 2;
    return t > 0 ? 1 - tail : tail;
}

double student_quantile(double p, double degrees)
{
    if (!(degrees > 0 && p > 0 && p < 1))
        return NAN;
    if (p < 0.5)
        return -student_quantile(1 - p, degrees);

    /* The distribution is concave above 0, so Newton's steps rise to the answer and never pass
     * it. */
    double scale = exp(lgamma((degrees + 1) / 2) - lgamma(degrees / 2)) / sqrt(degrees * M_PI),
           t = 0;
    for (int i = 0; i < 200; i++) {
        double density = scale * pow(1 + t * t / degrees, -(degrees + 1) / 2);
        double step = (p - student_cdf(t, degrees)) / density;
        t += step;
        if (step < 1e-10 * (1 + t))
            break;
    }
    return t;
}
