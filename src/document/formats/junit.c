#include "../internal.h"

#include <math.h>
#include <stdio.h>

static void write_attribute(FILE *out, const char *name, const char *value)
{
    fprintf(out, " %s=\"", name);
    xml_write_text(out, value ? value : "");
    fputc('"', out);
}

static void write_check(FILE *out, const struct check *check)
{
    static const char *const elements[] = {[OUTCOME_PASSED] = "system-out",
                                           [OUTCOME_FAILED] = "failure",
                                           [OUTCOME_UNDECIDED] = "error",
                                           [OUTCOME_SKIPPED] = "skipped"};
    const char *element = elements[check->outcome];
    bool is_fault = check->outcome == OUTCOME_FAILED || check->outcome == OUTCOME_UNDECIDED;

    fputs("    <testcase", out);
    write_attribute(out, "classname", check->group);
    write_attribute(out, "name", check->name);
    if (check->status)
        write_attribute(out, "status", check->status);
    fprintf(out, " time=\"%.3f\">", isnan(check->seconds) ? 0 : check->seconds);
    fprintf(out, "<%s%s", element, is_fault ? " type=\"cgbench\"" : "");
    /* Some readers show only the attribute, and GitLab only the text. */
    if (check->outcome != OUTCOME_PASSED)
        write_attribute(out, "message", check->message);
    fputc('>', out);
    xml_write_text(out, check->message ? check->message : "");
    fprintf(out, "</%s></testcase>\n", element);
}

static void junit_write(FILE *out, const struct report *report)
{
    size_t counts[OUTCOME_SKIPPED + 1] = {0};

    for (size_t i = 0; i < report->check_count; i++)
        counts[report->checks[i].outcome]++;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite", out);
    write_attribute(out, "name", report->title);
    fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
            report->check_count, counts[OUTCOME_FAILED], counts[OUTCOME_UNDECIDED],
            counts[OUTCOME_SKIPPED]);
    for (size_t i = 0; i < report->check_count; i++)
        write_check(out, &report->checks[i]);
    fputs("  </testsuite>\n</testsuites>\n", out);
}

const struct format junit_format = {
    .name = "junit",
    .ending = ".xml",
    .write = junit_write,
    .reach = FOR_COMPARE,
};
