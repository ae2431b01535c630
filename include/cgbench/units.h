/* Numbers with units, from and to text; and the clock. */
#pragma once

#include "cgbench/error.h"

#define US 1000LL
#define MS 1000000LL
#define SECOND 1000000000LL

bool number_parse(const char *text, double *value, struct error *err);
bool integer_parse(const char *text, int64_t min, int64_t max, int64_t *value, struct error *err);
bool duration_parse(const char *text, int64_t *ns, struct error *err);
bool cpus_parse(const char *text, double *cpus, struct error *err);        /* 0.5, 500m, 50% */
bool percent_parse(const char *text, double *fraction, struct error *err); /* 5% */
bool bytes_parse(const char *text, int64_t *bytes, struct error *err);
bool boolean_parse(const char *text, bool *value, struct error *err);
double number_or_nan(const char *text);
double number_round(double value, int decimals);
char *number_text(struct pool *pool, double value); /* for programs; NAN is empty */
/* With three digits, or two where its standard error makes the third a matter of chance. */
char *number_measured(struct pool *pool, double value, double error);
char *number_rounded(struct pool *pool, double value);     /* for people; NAN is a dash */
char *duration_text(struct pool *pool, int64_t ns);        /* parses back */
char *duration_rounded(struct pool *pool, double seconds); /* "3 min 20 s" */

int64_t clock_now_ns(void);
int64_t clock_boot_ns(void); /* by which the kernel dates processes */
int64_t clock_thread_cpu_ns(void);
int64_t clock_process_cpu_ns(int pid); /* 0 is this process */
void clock_sleep_until(int64_t ns);
/* The first moment after `now_ns` that is a whole number of steps from `due_ns`. */
int64_t clock_next_step(int64_t due_ns, int64_t step_ns, int64_t now_ns);

/* 0 for an amount that is missing (NAN), or below 0. */
double amount_or_zero(double amount);

bool number_within(double number, double least, double most); /* false for NAN */
