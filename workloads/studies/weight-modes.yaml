name: weight-modes
title: What a weight gives a group with few threads (Linux 7.3)
about: >-
  Linux 7.3 can scale a group's weight in five ways, which sched/cgroup_mode in debugfs chooses. One thread with
  weight 100 runs beside eight threads with weight 300, on two CPUs, under each. By the weights alone it gets half a CPU.
credit: >-
  Peter Zijlstra's patches "sched/fair: Add cgroup_mode", on the kernel's mailing list, and kernel/sched/fair.c of
  Linux 7.3. The formulas are the kernel's; the experiment and its bounds are ours.
shape: {cpus: 2, threads_per_core: 1}
differences:
  - The patches publish no such table. What is expected here follows from their formulas, and within 25% counts as that.
  - Under `up` the share depends on where the threads happen to run, so nothing is claimed of it.
tune:
  /sys/kernel/debug/sched/cgroup_mode: &modes [smp, concur, max, tasks, up]
runs: 4
decide: 200s
duration: "{window}"
presets:
  quick: {runs: 2, decide: 0, values: {window: 1500ms}}
  full: {runs: 10, decide: 0, values: {window: 20s}}
values: {window: 3s}
cases:
  - needs: {an arena of 2 CPUs: arena == 2}
    tenants:
      few: {weight: 100, workload: spin --threads 1}
      # It starts first: until all its threads run, `concur` and `tasks` give it less weight.
      many: {weight: 300, workload: spin --threads 8, background: true}
figures:
  - title: The CPUs that the one thread gets
    row_title: weight mode
    rows: {cgroup_mode: *modes}
    label: "{cgroup_mode}"
    unit: CPUs
    chart: bars
    columns:
      - {title: here, measure: "2 * cpu_s[few cgroup_mode={cgroup_mode}] / (cpu_s[few cgroup_mode={cgroup_mode}] + cpu_s[many cgroup_mode={cgroup_mode}])"}
claims:
  - name: "{mode}: {says}"
    for:
      - {mode: smp, says: the weight alone counts, cpus: 0.5}
      - {mode: concur, says: threads count up to the CPUs, cpus: 0.286}
      - {mode: max, says: the CPUs count, cpus: 0.5}
      - {mode: tasks, says: every thread counts, cpus: 0.08}
    ours: true
    text: "Under {mode} the one thread gets {cpus} of the two CPUs."
    measure: "2 * cpu_s[few cgroup_mode={mode}] / (cpu_s[few cgroup_mode={mode}] + cpu_s[many cgroup_mode={mode}])"
    expected: "{cpus}"
    within: 25%
