cgbench(1)

# NAME

cgbench - benchmark a workload under Linux cgroup CPU isolation

# SYNOPSIS

*cgbench* _command_ [_options_]

# DESCRIPTION

cgbench times a workload under a CPU quota, a weight and a cpuset, alone and
beside a noisy neighbor called jerry. The program that is measured is the
_subject_. Each of the three ways is a _mode_, and the CPUs that it gives are a
_budget_. A _case_ is one combination of settings, a _trial_ one run of it, and
a _round_ one trial of every case.

Data goes to stdout; progress, notes and errors go to stderr. Durations carry a
unit: 500us, 100ms, 2s, 1min.

# COMMANDS

*sweep* [-- _command_...]
	Limit, weight or pin? Times each mode at several budgets, alone and beside
	the neighbor.

*race* _old_ _new_...
	Is the new command slower? Each is a shell line. They take turns of some
	milliseconds, so that both meet the same host, for up to a minute.

*run* _file_
	Any experiment, from a YAML file.

*reproduce* [_name_]
	A published study, its figures beside this host's. No name lists them.

*size* [_file_ | -- _command_...]
	The smallest budget that meets a target, under each mode.

*observe* [_target_...]
	Why a live container, unit, cgroup or process is slow, and which limit
	would be enough. With no target, several, or a parent, it tells the state
	of every group that holds processes. It only reads.

*import* _file_...
	Prints an experiment from Kubernetes, Compose, Docker or systemd files.

*verify*
	Checks that this kernel delivers what is set.

*report* _dir_...
	Tables, charts and exports from saved results.

*compare* _old_... _new_
	A regression gate.

*doctor*
	What this host can measure, what will add noise, and the fix for each.

*limits* [_target_]
	How many CPUs a process can really use, and who limits it.

*top* [_target_]
	Live CPU use and throttling of every cgroup.

*clean*
	Removes what a killed cgbench left, and restores the knobs that it changed.

*workload* _name_ [_options_]
	Runs a built-in workload by itself.

# OPTIONS

*--mode* _LIST_
	For sweep, race, size: cpuset (pin), share (weight), quota (limit), or all (all).

*--cpus* _LIST_
	For sweep, size: the budgets, such as 2, 0.5 or 500m (several, up to
	all CPUs).

*--names* _A,B_, *--whole*
	For race: what to call the commands (their lines); runs them one after
	another, and never in turns. There, --cpus is the number of CPUs to pin
	them to (as many as they use), and there is no mode or neighbor by default.

*--workload* _'NAME...'_
	For sweep, size: a built-in to time, with its options; repeatable (prime).

*--name* _TEXT_
	For sweep, size: what to call the workload in the results.

*--jerry*, *--neighbor* _NAME_
	For sweep, race, size: a built-in for jerry to run, none, or all (five
	kinds); repeatable.

*--neighbor-command* _LINE_
	For sweep, race, size: a shell line for jerry to run; repeatable.

*--neighbor-name* _TEXT_
	For sweep, race, size: what to call a neighbor in the results; one for each.

*--load* _'NAME...'_, *--load-command* _LINE_
	For sweep, size: makes the command a server, under a built-in such as
	http, or under a shell line.

*--load-cpus* _CPULIST_
	For sweep, size: CPUs for the load alone (one core of three or more).

*--ready* _LINE_
	For sweep, size: a shell line that exits with 0 once the server is up.

*--cold*
	For sweep, size, run: measures a server from its start, not once it is warm.

*--extract* _NAME=REGEX_
	For sweep, race, size: a number from the output; or wrk, hey, ab, pgbench,
	sysbench or redis-benchmark; repeatable.

*--as* _TOOL_
	For sweep, size: budgets as kubernetes, docker or systemd writes them.

*--deployed* _FILE[:NAME]_
	For sweep, size: adds today's settings, from a manifest, a Compose file or
	a unit, as the mode deployed.

*--try* _SETTING_
	For sweep, with *--deployed*: holds today's settings against
	limit=CPUS,request=CPUS, on an idle node and on a full one. Either key may be
	left out, or be none. Repeatable.

*--weight-rule* _RULE_
	For sweep, size, run, import: how shares become a weight on cgroup v2:
	kernel, systemd, runc-1.3.1, runc-1.3.2 or crun-1.23 (kernel).

*--placement* _HOW_
	For sweep, size: cores: whole cores; spread: a thread of each first
	(cores).

*--distance* _LIST_
	For sweep: pins jerry to as many CPUs as the subject, so far away: sibling,
	core, cache or node.

*--work-cpus* _N_
	For sweep, size: sizes a built-in's work for N CPUs (by the budgets).

*--period* _LIST_
	For sweep, size: the subject's quota periods (100ms).

*--burst* _LIST_
	For sweep, size: its bursts: durations, or percentages of the quota (0).

*-L* _NAME A,B_
	For sweep, race, size: a parameter, put in wherever {NAME} stands; repeatable.
	Write \\, for a comma inside a value.

*--accept-exit* _LIST_
	For sweep, race, size: exit statuses of the command that are no failure (0).

*--prepare* _LINE_
	For sweep, race, size: a shell line to run, untimed, before each trial.

*--conclude* _LINE_
	For sweep, race, size: the same after each trial, also a failed or interrupted one.

*--tune* _NAME=A,B_
	For sweep, size: sets a sysctl, or a file under /sys, for each trial, and
	restores it. It changes the whole host, and needs root.

*--allow-tune*
	For run, size, reproduce: lets a file or a study do that.

*--cgroup* _FILE=A,B_
	For sweep, size: sets a cpu or cpuset file of the subject's group.

*--env* _NAME=VALUE_
	For sweep, race, size: a variable for the subject; repeatable.

*--metric* _NAME_
	For sweep, race, run, report, compare: what to judge by (p99\_ms, ops, cpus\_used
	or real\_s). compare also takes slowdown, the cost of jerry.

*--runs* _N_
	For sweep, race, run, reproduce, size, verify: rounds (6, or what the
	experiment says).

*--precision* _PERCENT_
	For sweep, race, run, reproduce, size, verify: after those, as many more as the
	noise needs, up to 100.

*--decide* _DURATION_
	For sweep, race, run, reproduce, size, verify: adds rounds until there is an
	answer, or this much time has passed in all. Studies and verify do
	so by default, unless --runs or --precision is given; 0 switches it off.

*--against* _DIR_
	For sweep, run, with --decide: a case goes on until a regression against
	this baseline is shown or ruled out.

*--baseline* _DURATION_
	For sweep, run: runs every case for so long, to make a gate's baseline.

*--bisect*
	With --against, and for race and compare: exits with 0 where a regression is ruled
	out, 1 where it is shown, 125 where this build cannot be judged, and 128
	for bad usage or a host that cannot measure.

*--history*
	For report: the folders are one host over time, not a fleet.

*--warmup* _N_
	For sweep, race, run, reproduce, size, verify: rounds to run first and not record
	(0).

*--seed* _N_
	For sweep, race, run, reproduce, size, verify: for the order of trials and for
	arrivals (random).

*--timeout* _DURATION_
	For sweep, race, run, reproduce, size, verify: the longest that a trial may take
	(none).

*--sample* _DURATION_
	For sweep, race, run, reproduce, size, verify: records a timeline at this
	interval (off).

*--profile*
	For sweep, race, run, reproduce, size, verify: samples kernel functions and
	binaries, to tell what grew.

*--out* _DIR_
	For sweep, race, run, reproduce, size, verify, observe: the result folder (a new one in
	cgbench-results/).

*--resume*
	For sweep, race, run, reproduce, size, verify: goes on with the results in --out.

*--dry-run*
	For sweep, race, run, reproduce, size, verify: shows the plan, and runs nothing.

*--emit-experiment*
	For sweep, race, size, reproduce, verify: prints the experiment file, and runs nothing.

*--within* _CPULIST_
	For sweep, race, run, reproduce, size, verify, doctor: the CPUs to use, such as
	2-7, or node:N, cache:N, performance or efficiency (every CPU that cgbench may use).

*--parent* _CGROUP_
	For sweep, race, run, reproduce, size, verify, doctor: the group to work under
	(the one that cgbench is in).

*--user* _NAME_
	For sweep, race, run, reproduce, size, verify, observe: who runs your commands and owns
	the results (sudo's caller). For report, compare: who owns the --output file.

*--wait*
	For sweep, race, run, reproduce, size, verify: queues behind another cgbench on
	the same CPUs.

*--quiet*
	For sweep, race, run, reproduce, size, verify, observe, import, clean: no progress and no notes.

*--format* _FORMAT_
	For sweep, race, run, reproduce, size, verify, observe, doctor, limits, top: table, csv,
	json or markdown (table). For observe also commands or prometheus.

*--verbose*
	For sweep, race, run, reproduce, size, verify, observe, doctor, report, compare: every finding,
	table and warning. With --help, every option.

*-h*, *--help*
	shows this.

*--preset* _NAME_
	For run, size: one of the file's presets.

*--set* _NAME=A,B_
	For run, size, reproduce, verify: overrides a parameter or value of the file;
	repeatable.

*--duration* _DURATION_, *--sample* _DURATION_
	For observe: how long to watch (1min), and the time between samples (5ms;
	20ms for over ten groups).

*--trace*
	For observe: finds who made whom wait, from the scheduler's events.

*--throttled* _PERCENT_
	For observe, and report on its folder: the share of throttled periods to
	aim for (1%).

*--cpus* _LIST_, *--period* _LIST_, *--burst* _LIST_
	For the same: the limits to predict. The advice is for the first period
	and burst (the present ones).

*--quick*
	For reproduce: a first look, in under a minute.

*--full*
	For reproduce: the published size; can take hours, and resumes.

*--target* _'METRIC<N'_
	For size: what a budget must achieve, such as 'p99\_ms<20' or 'ops>1e6';
	repeatable.

*--vary* _NAME_
	For size with a file: the parameter to search, listed cheapest first.

*--resolution* _CPUS_
	For size: the step between budgets (a tenth of each, from 0.05).

*--format* _FORMAT_
	For report: table, csv, json, markdown, svg, html, junit, hyperfine,
	benchstat, bencher, bencher-v1, github-benchmark, commands or prometheus (table).

*--output* _FILE_
	For report, compare: writes there; its ending can stand for --format.

*--old* _DIR_
	For compare: a result on the old side; repeat for several hosts or boots.

*--new* _DIR_
	For compare: the same for the new side.

*--better* _higher|lower_
	For sweep, race, run, report, compare: which way is better (told from the metric's name).

*--margin* _PERCENT_
	For sweep, race, run, reproduce, verify, report, compare: the difference that
	matters (5%).

*--fail-on* _VERDICT_
	For race, compare and --against: an undecided gate exits with 3; with regressed
	it exits with 0, and with inconclusive with 1. For verify: inconclusive
	makes an undecided check fail.

*--format* _FORMAT_
	For compare: table, csv, json, markdown, svg, html or junit (table).

*--require* _LIST_
	For doctor: exits 3 without these: cpuset,share,quota,burst,idle,partition.

*--sysroot* _DIR_
	For limits: reads /proc and the cgroup files from under DIR.

*--threads*
	For limits: prints only the number of threads to use. If a quota cannot be
	read, prints the upper bound and warns.

*--count* _N_
	For top: stops after so many updates (never on a terminal; else 1).

*--interval* _DURATION_
	For top: the time between updates (1s).

*--sort* _KEY_, *--no-parents*
	For top: sorts by use, throttled or name (use); leaves out the groups that
	have others below them.

*--version*
	Prints the version.

# EXIT STATUS

0: done, or a gate passed. 1: a gate failed. 2: bad usage or input. 3: a gate,
verify or size is undecided, this host cannot do it, or another cgbench is measuring.
4: a trial failed. 128+N: stopped by signal N. Finished trials are always saved.

# ENVIRONMENT

*CGBENCH_METRICS*
	Set for each workload: a file for its own name=number lines.

*HWLOC_XMLFILE*, *HWLOC_SYNTHETIC*
	Another machine for --dry-run to plan for.

*NO_COLOR*, *TMPDIR*
	Switch colour off; say where scratch files go.

# EXAMPLES

```
sudo cgbench sweep --mode quota --cpus 0.5,1 -- ./my-benchmark
cgbench observe nginx --duration 1min
cgbench report cgbench-results/latest --format markdown
```

# SEE ALSO

*cgroups*(7), and the manual in the package's doc folder.
