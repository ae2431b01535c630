/* Every option. Parsing, help and completion all read this table. */
#include "cli.h"

enum kind {
    SWITCH,
    TEXT,
    LIST,
    TARGETS,
    REPEATED,
    BUILT_IN,
    SHELL_LINE,
    PAIR,
    ASSIGNMENT,
    INTERVAL,
    STEP,
    SHARE,
    WHOLE,
    STRICTNESS,
    BASELINE,
    RELEASE,
    SETTING
};
#define AS(kind, member) kind, offsetof(struct flags, member)

static const struct flag {
    struct option_row row;
    enum kind
        kind; /* a LIST may be given in several flags; a SETTING is a key of experiment files */
    size_t offset;
} flags[] = {
    {{"--target", "'METRIC<N'", "what a budget must achieve, such as 'p99_ms<20'; repeatable", NULL,
      SIZE},
     AS(TARGETS, sweep.target)},
    {{"--vary", "NAME", "with a file: the parameter to search, listed cheapest first", NULL, SIZE},
     AS(SETTING, settings)},
    {{"--resolution", "CPUS", "the step between budgets (a tenth of each, from 0.05)", NULL, SIZE},
     AS(TEXT, sweep.resolution)},
    {{"--mode", "LIST", "cpuset (pin), share (weight), quota (limit), or all (all)", NULL,
      SWEEP | SIZE},
     AS(LIST, sweep.modes)},
    {{"--cpus", "LIST", "the budgets, such as 2, 0.5 or 500m (several, up to all CPUs)", NULL,
      SWEEP | SIZE},
     AS(LIST, sweep.cpus)},
    {{"--workload", "'NAME...'", "a built-in to time, with its options; repeatable (prime)", NULL,
      SWEEP | SIZE},
     AS(REPEATED, sweep.workloads)},
    {{"--name", "TEXT", "what to call the workload in the results", NULL, SWEEP | SIZE},
     AS(TEXT, sweep.name)},
    {{"--neighbor", "NAME", "a built-in as the neighbor, none, or all (five); repeatable",
      "--jerry", SWEEP | SIZE},
     AS(BUILT_IN, sweep)},
    {{"--neighbor-command", "LINE", "a shell line as the neighbor; repeatable", NULL, SWEEP | SIZE},
     AS(SHELL_LINE, sweep)},
    {{"--neighbor-name", "TEXT", "what to call a neighbor in the results; one for each", NULL,
      SWEEP | SIZE},
     AS(REPEATED, sweep.neighbor_names)},
    {{"--load", "'NAME...'", "makes the command a server, under a built-in such as http", NULL,
      SWEEP | SIZE},
     AS(TEXT, sweep.load)},
    {{"--load-command", "LINE", "the same, under a shell line", NULL, SWEEP | SIZE},
     AS(TEXT, sweep.load_command)},
    {{"--load-cpus", "CPULIST", "CPUs for the load alone (one core of three or more)", NULL,
      SWEEP | SIZE},
     AS(TEXT, sweep.load_cpus)},
    {{"--ready", "LINE", "a shell line that exits with 0 once the server is up", NULL,
      SWEEP | SIZE},
     AS(TEXT, sweep.ready)},
    {{"--cold", NULL, "measures a server from its start, not once it is warm", NULL,
      SWEEP | SIZE | RUN},
     AS(SETTING, settings)},
    {{"--extract", "NAME=REGEX", "a number from the output; or a tool, such as wrk; repeatable",
      NULL, SWEEP | SIZE},
     AS(REPEATED, sweep.extracts)},
    {{"--as", "TOOL", "budgets as kubernetes, docker or systemd writes them", NULL, SWEEP | SIZE},
     AS(TEXT, sweep.tool)},
    {{"--deployed", "FILE[:NAME]", "adds today's settings, from a manifest, Compose file or unit",
      NULL, SWEEP | SIZE},
     AS(REPEATED, sweep.deployed)},
    {{"--weight-rule", "RULE", "shares to v2 weight: kernel, runc-1.3.1, runc-1.3.2, crun-1.23",
      NULL, SWEEP | SIZE | RUN | IMPORT},
     AS(SETTING, settings)},
    {{"--placement", "HOW", "cores: whole cores; spread: a thread of each first (cores)", NULL,
      SWEEP | SIZE},
     AS(TEXT, sweep.placement)},
    {{"--distance", "LIST", "pins the neighbor so far away: sibling, core, cache, node", NULL,
      SWEEP},
     AS(LIST, sweep.distances)},
    {{"--work-cpus", "N", "sizes a built-in's work for N CPUs (by the budgets)", NULL,
      SWEEP | SIZE},
     AS(WHOLE, sweep.work_cpus)},
    {{"--defaults", "1.1", "the work, budgets and CPUs that this release chose", NULL, MEASURING},
     AS(RELEASE, sweep.has_old_defaults)},
    {{"--period", "LIST", "the subject's quota periods (100ms)", NULL, SWEEP | SIZE},
     AS(LIST, sweep.periods)},
    {{"--burst", "LIST", "its bursts: durations, or percentages of the quota (0)", NULL,
      SWEEP | SIZE},
     AS(LIST, sweep.bursts)},
    {{"-L", "NAME A,B", "a parameter, put in wherever {NAME} stands; repeatable", NULL,
      SWEEP | SIZE},
     AS(PAIR, sweep.lists)},
    {{"--prepare", "LINE", "a shell line to run, untimed, before each trial", NULL, SWEEP | SIZE},
     AS(TEXT, sweep.prepare)},
    {{"--conclude", "LINE", "the same after each trial, also a failed or interrupted one", NULL,
      SWEEP | SIZE},
     AS(TEXT, sweep.conclude)},
    {{"--tune", "NAME=A,B", "sets a sysctl or a /sys file for each trial, and restores it", NULL,
      SWEEP | SIZE},
     AS(ASSIGNMENT, sweep.knobs)},
    {{"--cgroup", "FILE=A,B", "sets a cpu.* or cpuset.* file of the subject's group", NULL,
      SWEEP | SIZE},
     AS(ASSIGNMENT, sweep.files)},
    {{"--allow-tune", NULL, "lets a file or a study change the host's knobs", NULL,
      RUN | SIZE | REPRODUCE},
     AS(SWITCH, allows_tune)},
    {{"--accept-exit", "LIST", "exit statuses of the command that are no failure (0)", NULL,
      SWEEP | SIZE},
     AS(LIST, sweep.accept_exit)},
    {{"--env", "NAME=VALUE", "a variable for the subject; repeatable", NULL, SWEEP | SIZE},
     AS(REPEATED, sweep.env)},
    {{"--duration", "DURATION", "how long to watch (1min)", NULL, OBSERVE},
     AS(INTERVAL, duration_ns)},
    {{"--sample", "DURATION", "the time between samples (5ms; 20ms for over ten groups)", NULL,
      OBSERVE},
     AS(STEP, step_ns)},
    {{"--trace", NULL, "finds who made whom wait, from the scheduler's events", NULL, OBSERVE},
     AS(SWITCH, traces)},
    {{"--throttled", "PERCENT", "of an observation: the throttled periods to aim for (1%)", NULL,
      OBSERVE | REPORT},
     AS(SHARE, aim)},
    {{"--cpus", "LIST", "limits to predict it under (some around the advice)", NULL,
      OBSERVE | REPORT},
     AS(LIST, sweep.cpus)},
    {{"--period", "LIST", "their periods; the advice is for the first (the present)", NULL,
      OBSERVE | REPORT},
     AS(LIST, sweep.periods)},
    {{"--burst", "LIST", "their bursts: durations, or percentages (the present)", NULL,
      OBSERVE | REPORT},
     AS(LIST, sweep.bursts)},
    {{"--quick", NULL, "a first look, in under a minute", NULL, REPRODUCE}, AS(SWITCH, quick)},
    {{"--full", NULL, "the published size; can take hours, and resumes", NULL, REPRODUCE},
     AS(SWITCH, full)},
    {{"--preset", "NAME", "one of the file's presets", NULL, RUN | SIZE}, AS(TEXT, preset)},
    {{"--set", "NAME=A,B", "overrides a parameter or value of the file; repeatable", NULL,
      RUN | SIZE | REPRODUCE | VERIFY},
     AS(REPEATED, sets)},
    {{"--old", "DIR", "a result on the old side; repeat for several hosts or boots", NULL, COMPARE},
     AS(REPEATED, old)},
    {{"--new", "DIR", "the same for the new side", NULL, COMPARE}, AS(REPEATED, new)},
    {{"--metric", "NAME", "what to judge by (p99_ms, ops, cpus_used or real_s)", NULL,
      SWEEP | RUN | REPORT | COMPARE},
     AS(SETTING, settings)},
    {{"--better", "higher|lower", "which way is better (told from the metric's name)", NULL,
      SWEEP | RUN | REPORT | COMPARE},
     AS(SETTING, settings)},
    {{"--margin", "PERCENT", "the difference that matters (5%)", NULL, DECIDING | REPORT | COMPARE},
     AS(SETTING, settings)},
    {{"--history", NULL, "the folders are one host over time, not a fleet", NULL, REPORT},
     AS(SWITCH, history)},
    {{"--decide", "DURATION", "adds rounds until there is an answer, for up to so long", NULL,
      MEASURING},
     AS(SETTING, settings)},
    {{"--baseline", "DURATION", "runs every case for so long, to make a gate's baseline", NULL,
      SWEEP | RUN},
     AS(BASELINE, is_baseline)},
    {{"--against", "DIR", "with --decide: until a regression is shown or ruled out", NULL,
      SWEEP | RUN},
     AS(TEXT, against)},
    {{"--bisect", NULL, "exits as `git bisect run` needs: 0, 1, 125 to skip, 128 to stop", NULL,
      SWEEP | RUN | COMPARE},
     AS(SWITCH, bisects)},
    {{"--fail-on", "VERDICT", "an undecided gate exits 3; with regressed 0, with inconclusive 1",
      NULL, SWEEP | RUN | COMPARE},
     AS(STRICTNESS, fail_on)},
    {{"--fail-on", "inconclusive", "an undecided check fails the gate too", NULL, VERIFY},
     AS(STRICTNESS, fail_on)},
    {{"--runs", "N", "rounds (6, or what the experiment says)", NULL, MEASURING},
     AS(SETTING, settings)},
    {{"--precision", "PERCENT", "after those, as many more as the noise needs, up to 100", NULL,
      MEASURING},
     AS(SETTING, settings)},
    {{"--warmup", "N", "rounds to run first and not record (0)", NULL, MEASURING},
     AS(SETTING, settings)},
    {{"--seed", "N", "for the order of trials and for arrivals (random)", NULL, MEASURING},
     AS(SETTING, settings)},
    {{"--timeout", "DURATION", "the longest that a trial may take (none)", NULL, MEASURING},
     AS(SETTING, settings)},
    {{"--sample", "DURATION", "records a timeline at this interval (off)", NULL, MEASURING},
     AS(SETTING, settings)},
    {{"--profile", NULL, "samples kernel functions and binaries, to tell what grew", NULL,
      MEASURING},
     AS(SETTING, settings)},
    {{"--out", "DIR", "the result folder (a new one in cgbench-results/)", NULL,
      MEASURING | OBSERVE},
     AS(TEXT, out)},
    {{"--resume", NULL, "goes on with the results in --out", NULL, MEASURING}, AS(SWITCH, resume)},
    {{"--dry-run", NULL, "shows the plan, and runs nothing", NULL, MEASURING}, AS(SWITCH, dry_run)},
    {{"--emit-experiment", NULL, "prints the experiment file, and runs nothing", NULL,
      SWEEP | SIZE | REPRODUCE | VERIFY},
     AS(SWITCH, emit)},
    {{"--within", "CPULIST", "the CPUs to use: 2-7, node:1, cache:0, performance, efficiency", NULL,
      MEASURING | DOCTOR},
     AS(TEXT, within)},
    {{"--parent", "CGROUP", "the group to work under (the one that cgbench is in)", NULL,
      MEASURING | DOCTOR},
     AS(TEXT, parent)},
    {{"--user", "NAME", "who runs your commands and owns the results (sudo's caller)", NULL,
      MEASURING},
     AS(TEXT, user)},
    {{"--user", "NAME", "who owns what is written (sudo's caller)", NULL,
      REPORT | COMPARE | OBSERVE},
     AS(TEXT, user)},
    {{"--wait", NULL, "queues behind another cgbench on the same CPUs", NULL, MEASURING},
     AS(SWITCH, wait)},
    {{"--require", "LIST", "exits 3 without these: cpuset,share,quota,burst,idle,partition", NULL,
      DOCTOR},
     AS(LIST, require)},
    {{"--sysroot", "DIR", "reads /proc and the cgroup files from under DIR", NULL, LIMITS},
     AS(TEXT, sysroot)},
    {{"--threads", NULL, "prints only the number of threads to use", NULL, LIMITS},
     AS(SWITCH, threads)},
    {{"--count", "N", "stops after so many updates (never on a terminal; else 1)", NULL, TOP},
     AS(WHOLE, count)},
    {{"--interval", "DURATION", "the time between updates (1s)", NULL, TOP},
     AS(INTERVAL, interval_ns)},
    {{"--sort", "KEY", "use, throttled or name (use)", NULL, TOP}, AS(TEXT, sort)},
    {{"--no-parents", NULL, "leaves out the groups that have others below them", NULL, TOP},
     AS(SWITCH, hides_parents)},
    {{"--quiet", NULL, "no progress and no notes", NULL, MEASURING | CLEAN | IMPORT | OBSERVE},
     AS(SWITCH, quiet)},
    {{"--verbose", NULL, "every finding, table and warning; with --help, every option", NULL,
      MEASURING | OBSERVE | DOCTOR | REPORT | COMPARE},
     AS(SWITCH, verbose)},
    {{"--format", "FORMAT", NULL /* help.c lists them */, NULL,
      MEASURING | OBSERVE | DOCTOR | LIMITS | TOP | REPORT | COMPARE},
     AS(TEXT, format)},
    {{"--output", "FILE", "writes there; its ending can stand for --format", NULL,
      REPORT | COMPARE},
     AS(TEXT, output)},
    {{"--help", NULL, "shows this", "-h", ~0U}, AS(SWITCH, help)},
};

struct option_row *flags_list(struct pool *pool, size_t *count)
{
    struct option_row *rows = NEW(pool, struct option_row, COUNT(flags));

    for (*count = 0; *count < COUNT(flags); (*count)++)
        rows[*count] = flags[*count].row;
    return rows;
}

static bool read_setting(struct pool *pool, const char *key, const char *text, struct flags *all,
                         struct error *err)
{
    struct experiment checked = {.question.margin = all->margin, .decide_ns = all->decide_ns};

    if (!experiment_set(pool, &checked, key, text, err))
        return false;
    pairs_set(pool, &all->settings, key, text);
    all->margin = checked.question.margin;
    all->decide_ns = checked.decide_ns;
    all->metric = checked.question.metric ?: all->metric;
    all->better = checked.question.descriptors.count ? checked.question.descriptors.items->better
                                                     : all->better;
    return checked.precision > 0 || !text_equal(key, "precision") ||
           error_input(err, "it must be above 0%%");
}

static bool add_list(struct pool *pool, struct pairs *lists, const char *name, const char *values,
                     struct error *err)
{
    if (pairs_get(lists, name))
        return error_input(err, "%s is given twice; put all its values in one list", name);
    pairs_set(pool, lists, name, values);
    return true;
}

static bool read_fail_on(const char *text, enum fail_on *fail_on, struct error *err)
{
    const char *const *found = LOOKUP(text, fail_on_names);

    *fail_on = found ? (enum fail_on)(found - fail_on_names) : FAIL_ON_UNSAID;
    return found ||
           error_unknown(err, "value", text, fail_on_names + 1, FAIL_ON_COUNT - 1, sizeof(*found));
}

static bool read_value(struct pool *pool, const struct flag *flag, const struct option_use *use,
                       struct flags *all, struct error *err)
{

    void *at = (char *)all + flag->offset;
    const char *text = use->value, **kept = at;

    switch (flag->kind) {
    case SWITCH:
        *(bool *)at = true;
        return true;
    case TEXT:
    case LIST:
        *kept = flag->kind == LIST && *kept ? text_format(pool, "%s,%s", *kept, text) : text;
        return true;
    case TARGETS:
        *kept = text_join(pool, *kept, TARGET_AND, text);
        return true;
    case REPEATED:
        strings_add(pool, at, text);
        return true;
    case BUILT_IN:
    case SHELL_LINE:
        *PUSH(pool, all->sweep.neighbors, all->sweep.neighbor_count) =
            (struct sweep_neighbor){text, flag->kind == SHELL_LINE};
        return true;
    case PAIR:
        return add_list(pool, at, text, use->second, err);
    case ASSIGNMENT:
        if (!strchr(text, '=') || text_ends(text, "="))
            return error_input(err, "\"%.100s\" is not %s", text, flag->row.argument);
        return add_list(pool, at, text_slice(pool, text, strcspn(text, "=")), strchr(text, '=') + 1,
                        err);
    case INTERVAL:
        return duration_parse(text, at, err) &&
               (*(int64_t *)at >= 10 * MS || error_input(err, "it must be at least 10ms"));
    case STEP:
        return duration_parse(text, at, err) &&
               ((*(int64_t *)at >= MS && *(int64_t *)at <= SECOND) ||
                error_input(err, "it must be from 1ms to 1s"));
    case SHARE:
        return percent_parse(text, at, err) &&
               (*(double *)at < 1 || error_input(err, "it must be below 100%%"));
    case WHOLE:
        return integer_parse(text, 1, INT32_MAX, at, err);
    case RELEASE:
        *(bool *)at = true;
        return text_has_word("1.0 1.0.0 1.1 1.1.0", text, " ") ||
               error_input(err, "the only other defaults are those of 1.1");
    case STRICTNESS:
        return read_fail_on(text, at, err);
    case BASELINE:
        *(bool *)at = true;
        return read_setting(pool, "decide", text, all, err) &&
               (all->decide_ns > 0 || error_input(err, "it must be above 0"));
    default:
        return read_setting(pool, flag->row.name + strlen("--"), flag->row.argument ? text : "true",
                            all, err);
    }
}

/* A file says for itself what the flags of a sweep would. */
static bool check_size_of_file(const struct options *options, struct error *err)
{
    FOR_EACH (use, options->uses, options->count)
        if (!(use->row->users & RUN) && !text_has_word("--target --vary", use->row->name, " "))
            return error_input(
                err, "%s cannot go with the file %s; state it there, or put a command after --",
                use->row->name, *options->operands.items);
    return !options->has_command || error_input(err, "give size a file or a command, not both");
}

bool flags_parse(struct pool *pool, const struct command *command, const char *const *words,
                 struct flags *all, struct error *err)
{
    size_t count = 0;
    const struct option_row *rows = flags_list(pool, &count);
    bool takes_command = command->bit & (SWEEP | SIZE);
    struct options options;

    *all = (struct flags){.margin = NAN, .aim = NAN, .interval_ns = SECOND, .sysroot = ""};
    if (!options_parse(pool, rows, count, command->bit, words, &options, err)) {
        if (err->no_guess)
            error_hint(
                err, "see `cgbench %s --help`%s", command->name,
                takes_command
                    ? "; a built-in's options go inside --workload 'NAME ...' or --load 'NAME ...'"
                    : "");
        return false;
    }
    FOR_EACH (use, options.uses, options.count)
        if (!read_value(pool, &flags[use->row - rows], use, all, err))
            return error_prefix(err, "%s", use->row->name);
    all->operands = options.operands;
    FOR_EACH (word, options.command.items, options.command.count)
        strings_add(pool, takes_command ? &all->sweep.command : &all->operands, *word);
    if (command->bit == SIZE && all->operands.count == 1 && !check_size_of_file(&options, err))
        return false;
    if (all->operands.count > command->most_operands) {
        error_input(err, "%s: unexpected word \"%.200s\"", command->name,
                    all->operands.items[command->most_operands]);
        return error_hint(err, "%ssee `cgbench %s --help`",
                          takes_command ? "a command to time goes after --; " : "", command->name);
    }
    if (takes_command && options.has_command && options.command.count == 0)
        return error_input(err, "no command follows --");
    if (all->bisects && command->bit != COMPARE && !all->against)
        return error_input(err, "--bisect needs --against, with the results of a good build");
    if (all->fail_on && command->bit & (SWEEP | RUN) && !all->against)
        return error_input(err, "--fail-on is for a gate: add --against, with the baseline");
    if (all->is_baseline &&
        (all->against || options_get(&options, "--decide") || options_get(&options, "--runs")))
        return error_input(
            err, "--baseline runs for its whole time; leave out --against, --decide and --runs");
    if (all->resume && !all->out)
        return error_input(err, "--resume needs --out, to know which results to go on with");
    return true;
}

void flags_state_direction(struct pool *pool, const struct flags *given, struct question *question)
{
    /* What was said of the usual metric is not about another. */
    FOR_EACH (earlier, question->descriptors.items, question->descriptors.count)
        if (given->metric && !earlier->name)
            earlier->better = BETTER_UNSAID;
    question->margin = isnan(given->margin) ? question->margin : given->margin;
    if (given->better)
        metric_state(pool, &question->descriptors,
                     (struct metric_descriptor){.name = given->metric, .better = given->better});
}
