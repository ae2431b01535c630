name: gomaxprocs
title: GOMAXPROCS against a CPU quota (云影原生)
about: >-
  A Go service has a quota of 4 of 96 CPUs, and GOMAXPROCS either fits the quota or is the host's
  CPU count. Here the quota and the request rates keep their fraction of the machine.
credit: 云影原生, "为什么Go服务容器化之后延迟变高". The settings and claims are the author's.
published_host: {cpus: "96"}
shape: {cpus: 96}
differences:
  - {when: arena < 24, text: "This host is too small for the published effects. The claims marked as ours try a quota of {small_quota} with GOMAXPROCS 1 against 64."}
  - "The article used Go 1.13. The quota here is {quota} CPUs, and GOMAXPROCS is {fit} against {host}; the column with {over} is ours."
  - The CPU time of a request, 0.4 ms, is inferred. Rows are the published rates; those here are scaled by the CPUs over 96.
  - {when: 1 - has_go, text: "This is an analogue: Go was not installed at build time, so `service --spin` stands in for its runtime."}
runs: 4
decide: 290s
presets:
  quick: {runs: 2, decide: 0, values: {window: 1500ms}}
  full: {runs: 6, decide: 0, values: {window: 60s}}
parameters:
  rate: [200, 1000, 2000, 4000]
values:
  window: 5s
  quota: {calc: arena / 24}
  fit: {calc: ceil(quota)}
  host: {calc: "max(2, arena)"}
  over: {calc: 8 * host}
  rate_here: {calc: rate * arena / 96}
  runtime: {if: has_go, then: go-service, else: service --spin 100us}
  memory: {if: has_go, then: peak_rss_kb, else: max_rss_kb}
  procs: "{fit}"
  small_quota: {calc: "min(1, arena / 2)"}
tenants:
  service:
    quota: "{quota}"
    workload: "{runtime} --threads {procs} --rate {rate_here} --work 400us --duration {window}"
cases:
  - {name: fit}
  - {name: host, values: {procs: "{host}"}}
  - {name: over, values: {procs: "{over}"}}
  - &ours
    name: ours-fit
    when: arena < 24
    parameters: {rate: [1500]}
    values: &small {procs: 1, quota: {calc: "min(1, arena / 2)"}, rate_here: {calc: rate * quota}}
  - {<<: *ours, name: ours-over, values: {<<: *small, procs: 64}}
x-figure: &figure
  row_title: requests/s per 96 CPUs
  rows: {rate: [200, 1000, 2000, 4000]}
  label: "{rate}"
  chart: lines
figures:
  - <<: *figure
    title: "CPU use, in percent of the quota"
    unit: percent of the quota
    columns:
      - {title: "GOMAXPROCS {fit}", measure: "100 * cpus_used[variant=fit rate={rate}] / {quota}"}
      - {title: "GOMAXPROCS {host}", measure: "100 * cpus_used[variant=host rate={rate}] / {quota}"}
      - {title: "GOMAXPROCS {over}", measure: "100 * cpus_used[variant=over rate={rate}] / {quota}"}
  - <<: *figure
    title: "Peak memory, in MiB"
    unit: MiB
    columns:
      - {title: "GOMAXPROCS {fit}", measure: "{memory}[variant=fit rate={rate}] / 1024"}
      - {title: "GOMAXPROCS {host}", measure: "{memory}[variant=host rate={rate}] / 1024"}
      - {title: "GOMAXPROCS {over}", measure: "{memory}[variant=over rate={rate}] / 1024"}
  - <<: *figure
    title: "Mean latency, in ms"
    unit: ms
    columns:
      - {title: "GOMAXPROCS {fit}", measure: "mean_ms[variant=fit rate={rate}]"}
      - {title: "GOMAXPROCS {host}", measure: "mean_ms[variant=host rate={rate}]"}
      - {title: "GOMAXPROCS {over}", measure: "mean_ms[variant=over rate={rate}]"}
  - <<: *figure
    title: "Tail latency (p99), in ms"
    unit: ms
    columns:
      - {title: "GOMAXPROCS {fit}", measure: "p99_ms[variant=fit rate={rate}]"}
      - {title: "GOMAXPROCS {host}", measure: "p99_ms[variant=host rate={rate}]"}
      - {title: "GOMAXPROCS {over}", measure: "p99_ms[variant=over rate={rate}]"}
  - <<: *figure
    title: Threads
    unit: threads
    columns:
      - {title: "GOMAXPROCS {fit}", measure: "os_threads[variant=fit rate={rate}]"}
      - {title: "GOMAXPROCS {host}", measure: "os_threads[variant=host rate={rate}]"}
      - {title: "GOMAXPROCS {over}", measure: "os_threads[variant=over rate={rate}]"}
  - <<: *figure
    title: "Throttled periods, in percent"
    unit: percent
    columns:
      - {title: "GOMAXPROCS {fit}", measure: "100 * throttled_periods[variant=fit rate={rate}] / periods[variant=fit rate={rate}]"}
      - {title: "GOMAXPROCS {host}", measure: "100 * throttled_periods[variant=host rate={rate}] / periods[variant=host rate={rate}]"}
      - {title: "GOMAXPROCS {over}", measure: "100 * throttled_periods[variant=over rate={rate}] / periods[variant=over rate={rate}]"}
# "No difference" is within 20%; a published difference must keep half its size.
claims:
  - name: no difference at low rates
    text: At 200 requests a second, mean latency does not depend on GOMAXPROCS.
    measure: mean_ms[variant=host rate=200] / mean_ms[variant=fit rate=200]
    published: 1
    expected: 1
    within: 20%
  - name: "more latency at {rate}"
    for: {rate: [2000, 4000]}
    text: "At {rate} requests a second, a GOMAXPROCS of all the host's CPUs gives clearly more latency."
    measure: "mean_ms[variant=host rate={rate}] / mean_ms[variant=fit rate={rate}]"
    at_least: 1.2
    needs: &wide {"24 CPUs, for the quota to be one of them and the host to have many more": arena >= 24}
  - name: more CPU at 4000
    main: true
    text: With a GOMAXPROCS of all the host's CPUs, the service uses 2.2 times the CPU, in idle threads that look for work.
    measure: cpu_s[variant=host rate=4000] / cpu_s[variant=fit rate=4000]
    published: 2.2
    at_least: 1.6
    needs: *wide
  - name: more throttling at 4000
    text: With a GOMAXPROCS of all the host's CPUs, the service is throttled in more periods.
    note: the figure is the difference in their number
    measure: throttled_periods[variant=host rate=4000] - throttled_periods[variant=fit rate=4000]
    at_least: 1
    needs: *wide
  - name: "ours: more {what}"
    when: arena < 24
    for:
      - {what: threads, metric: os_threads, least: 1.5, more: half}
      - {what: CPU time, metric: cpu_s, least: 1.1, more: a tenth}
      - {what: tail latency, metric: p99_ms, least: 1.2, more: a fifth}
    text: "Under a small quota, far too high a GOMAXPROCS adds {more} or more to the {what}."
    ours: true
    measure: "{metric}[variant=ours-over] / {metric}[variant=ours-fit]"
    at_least: "{least}"
