name: zorro-today
title: Where threads still fight over one kernel object (our extension of zorro, 2015)
about: >-
  zorro found that a weight or a quota spreads threads over every CPU, where they fight over one
  kernel object, and that a cpuset does not. His read at the end of a file no longer shows it. This
  is cgbench's extension, not his experiment: the same design, on six other system calls. The subject
  has half of the CPUs in each of three ways, beside a spinning jerry who has the rest.
credit: >-
  The design is from zorro, "Cgroup - Linux的CPU资源隔离", 2015, zorrozou.github.io. The operations,
  the claims and their bounds are cgbench's own.
shape: {cpus: 24, threads_per_core: 2, nodes: 2}
differences:
  - Nothing here was published. The article read one file before each division of a prime search; this repeats one system call.
  - Each claim says that zorro's effect is there, at 10% or more. One that fails shows an operation that is free of it on this host.
runs: 3
decide: 280s
profile: true
presets:
  quick: {runs: 1, decide: 0}
  full: {runs: 12, decide: 0, values: {size: ""}}
values:
  size: --brief
  half: {calc: "max(1, floor(cores / 2) * floor(arena / cores))"}
  rest: {calc: "max(1, arena - half)"}
parameters:
  op: &ops [read, write, stat, open, mmap, futex]
  object: [shared, private]
tenants:
  subject: {workload: "contend --op {op} --object {object} {size}"}
  jerry: {workload: spin, background: true}
x-needs: &two {2 CPUs: arena >= 2}
cases:
  - {parameters: {mode: cpuset}, needs: *two, tenants: {subject: {cpuset_count: "{half}"}, jerry: {cpuset_count: "{rest}"}}}
  - {parameters: {mode: share}, needs: *two, tenants: {subject: {portion: "{half}"}, jerry: {portion: "{rest}"}}}
  - {parameters: {mode: quota}, needs: *two, tenants: {subject: {quota: "{half}"}, jerry: {quota: "{rest}"}}}
contrasts:
  - {axis: mode, against: cpuset}
figures:
  - title: Real time on a shared object, against pinning
    row_title: operation
    rows: {op: *ops}
    label: "{op}"
    unit: times as long as pinned
    chart: bars
    columns:
      - {title: share, measure: "steady_s[op={op} object=shared mode=share] / steady_s[op={op} object=shared mode=cpuset]"}
      - {title: quota, measure: "steady_s[op={op} object=shared mode=quota] / steady_s[op={op} object=shared mode=cpuset]"}
  - title: CPU time on a shared object, against private ones
    row_title: operation
    rows: {op: *ops}
    label: "{op}"
    unit: times the CPU time
    chart: bars
    columns:
      - {title: cpuset, measure: "cpu_s[op={op} object=shared mode=cpuset] / cpu_s[op={op} object=private mode=cpuset]"}
      - {title: share, measure: "cpu_s[op={op} object=shared mode=share] / cpu_s[op={op} object=private mode=share]"}
      - {title: quota, measure: "cpu_s[op={op} object=shared mode=quota] / cpu_s[op={op} object=private mode=quota]"}
claims:
  - name: "{op}: {how} is slower than cpuset"
    text: "On a shared object, {op} takes over 10% longer under {how} than pinned."
    for: {op: *ops, how: [share, quota]}
    measure: steady_s[op={op} object=shared mode={how}] / steady_s[op={op} object=shared mode=cpuset]
    at_least: 1.1
    ours: true
  - name: "{op}: sharing costs CPU time"
    text: "Under a weight, {op} takes over 10% more CPU time on a shared object than on private ones."
    for: {op: *ops}
    measure: cpu_s[op={op} object=shared mode=share] / cpu_s[op={op} object=private mode=share]
    at_least: 1.1
    ours: true
