name: ubicloud-2025
title: Burstable VMs, sliced with cgroups (Ubicloud, 2025)
about: >-
  A standard VM has CPUs of its own. Burstable VMs share a pool; each is capped at half its vCPUs
  and may burst to all of them. The load is busy 60% of the time, in slices of 100 ms.
credit: >-
  Maciek Sarnowicz, "Building Burstables: CPU slicing with cgroups", Ubicloud, 29 April 2025.
  The settings and claims are the author's; the bar heights were published only as pictures.
published_host: {cgroup: v2}
differences:
  - "Two vCPUs are {size} CPU here, and trials last {window}; the article ran stress-ng for 60 s."
  - >-
    The article names no version of stress-ng. The load here pauses for a fixed time after each slice
    with pause=fixed, as stress-ng does up to 0.15.07, and makes up for throttling with pause=catch-up,
    as it does from 0.15.08. This run has pause={pause_used}.
  - The size of the pool, and that a full pool holds VMs of the same size and load, are inferred.
runs: 4
decide: 290s
duration: "{window}"
presets:
  quick: {runs: 2, decide: 0, values: {window: 1200ms}}
  full: {runs: 6, decide: 0, values: {window: 60s}}
values:
  window: 4s
  pause: ""
  pause_used: {if: given.pause, then: "{pause}", else: fixed}
  pause_flag: {if: given.pause, then: " --pause {pause}", else: ""}
  size: {calc: "max(1, min(2, floor(arena / 2)))"}
  vcpus: 2
  workers: 2
  full: 0
  cap: {calc: vcpus * size / 4}
  threads: {calc: ceil(workers * size / 2)}
  load: {calc: 60 * workers * size / 2 / threads}
  others: {calc: full * (4 / vcpus - 1)}
  runs: "duty --threads {threads} --load {load}% --slice 100ms{pause_flag}"
x-parts:
  - &own-cpus {cpuset_count: "{size}", partition: root-if-possible}
  - &burstable {quota: "{cap}", burst: "{burst}", workload: "{runs}"}
  - &pool {pool: {<<: *own-cpus, tenants: {vm: *burstable, other: {<<: *burstable, copies: "{others}", background: true}}}}
cases:
  - {name: standard-2, parameters: {pool: idle}, tenants: {vm: {<<: *own-cpus, workload: "{runs}"}}}
  - name: standard-2
    parameters: {pool: full}
    needs: {2 CPUs: arena >= 2}
    values: {burst: 100%}
    tenants:
      vm: {<<: *own-cpus, workload: "{runs}"}
      pool: {<<: *own-cpus, background: true, tenants: {other: {<<: *burstable, copies: 2}}}
  - {name: burstable-2, parameters: &idle {pool: idle, burst: [0, 100%]}, tenants: *pool}
  - {name: burstable-2, parameters: &full {pool: full, burst: [0, 100%]}, values: {full: 1}, tenants: *pool}
  - {name: burstable-1, parameters: *idle, values: {vcpus: 1, workers: 1}, tenants: *pool}
  - {name: burstable-1, parameters: *full, values: {vcpus: 1, workers: 1, full: 1}, tenants: *pool}
  - {name: burstable-1-overloaded, parameters: *idle, values: {vcpus: 1}, tenants: *pool}
  - {name: burstable-1-overloaded, parameters: *full, values: {vcpus: 1, full: 1}, tenants: *pool}
figures:
  - title: Work done, as a percentage of the standard VM's
    row_title: VM
    rows: {variant: [burstable-2, burstable-1, burstable-1-overloaded], pool: [idle, full]}
    label: "{variant}, in a pool that is {pool}"
    unit: percent of standard-2
    chart: bars
    columns:
      - {title: no burst, measure: "100 * ops[vm variant={variant} pool={pool} burst=0] / ops[vm variant=standard-2 pool=idle]"}
      - {title: burst, measure: "100 * ops[vm variant={variant} pool={pool} burst=100%] / ops[vm variant=standard-2 pool=idle]"}
# "About 30%" is half to one and a half times that; "nothing" is within 10%.
claims:
  - name: "burst gains, {variant}"
    for: {variant: [burstable-2, burstable-1]}
    main: true
    text: "In an idle pool, burst lets a {variant} VM do about 30% more work."
    measure: "ops[vm variant={variant} pool=idle burst=100%] / ops[vm variant={variant} pool=idle burst=0]"
    published: 1.3
    at_least: 1.15
    at_most: 1.45
  - name: "no gain, {why}"
    for:
      - {why: full pool, cause: the pool is full, variant: burstable-2, pool: full}
      - {why: too big a load, cause: the load is too big for the VM, variant: burstable-1-overloaded, pool: idle}
    text: "Burst gains nothing when {cause}."
    measure: "ops[vm variant={variant} pool={pool} burst=100%] / ops[vm variant={variant} pool={pool} burst=0]"
    published: 1
    expected: 1
    within: 10%
  - name: credit stays small
    text: Credit does not build up beyond a fraction of a second.
    note: the figure is the CPU seconds gained in a trial
    measure: cpu_s[vm variant=burstable-2 pool=idle burst=100%] - cpu_s[vm variant=burstable-2 pool=idle burst=0]
    at_most: 1
  - name: standard is undisturbed
    text: Burstables do not disturb a standard VM.
    measure: ops[vm variant=standard-2 pool=full] / ops[vm variant=standard-2 pool=idle]
    published: 1
    expected: 1
    within: 10%
