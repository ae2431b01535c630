name: openvz-2014
title: CPUUNITS, CPULIMIT and CPUS in OpenVZ (Pavel Odintsov, 2014)
about: >-
  Two containers run busy loops under 18 combinations of weight and limit. Here they are two
  cgroups, and every limit and thread count keeps its fraction of the author's 8 CPUs.
credit: Pavel Odintsov, a test of CPULIMIT, CPUUNITS and CPUS, 14 August 2014. The published figures and settings are the author's.
published_host: {kernel: OpenVZ 2.6.32, cpus: "8", cpu_mhz: "3400"}
shape: {cpus: 8}
differences:
  - On mainline cgroups this is an analogue. OpenVZ's --cpus caps the CPUs in use at once; the nearest thing is a quota.
  - The settings of case 11, and the busy CPUs of cases 3 and 14, are inferred. An idle or stopped container is a sleeping process.
  - "Trials last {window}."
  - The clock rate that a container would see is computed by OpenVZ's rule, not measured.
runs: 4
decide: 280s
duration: "{window}"
presets:
  quick: {runs: 2, decide: 0, values: {window: 900ms, is_quick: 1}}
  full: {runs: 6, decide: 0, values: {window: 30s}}
values:
  window: 2s
  is_quick: 0
  # The published settings; 0 is "not set".
  a_cpus: 0
  a_limit: 0
  a_units: 1000
  b_cpus: 0
  b_limit: 0
  b_units: 1000
  threads: 8
  a_cpus_here: {calc: a_cpus * arena / 8}
  a_limit_here: {calc: a_limit * arena / 8}
  b_cpus_here: {calc: b_cpus * arena / 8}
  b_limit_here: {calc: b_limit * arena / 8}
  threads_here: {calc: ceil(threads * arena / 8)}
tenants:
  a: {openvz: "--cpus {a_cpus_here} --cpulimit {a_limit_here} --cpuunits {a_units}", workload: "spin --threads {threads_here}"}
  b: {openvz: "--cpus {b_cpus_here} --cpulimit {b_limit_here} --cpuunits {b_units}", workload: "spin --threads {threads_here}"}
x-asleep: &asleep {b: {workload: null, command: [sleep, "3600"], demand: 0}}
cases:
  - {name: "1", values: {a_units: 1000, b_units: 1000}, tenants: *asleep}
  - {name: "2", values: {a_units: 1000, b_units: 1000}}
  - {name: "3", values: {a_units: 100, b_units: 100}}
  - {name: "4", values: {a_units: 100, b_units: 200}}
  - {name: "5", values: {a_cpus: 1, a_units: 1000, b_cpus: 1, b_units: 1000}}
  - {name: "6", values: {a_cpus: 2, a_units: 1000, b_cpus: 2, b_units: 1000}}
  - {name: "7", values: {a_cpus: 1, a_limit: 100, a_units: 1000, b_cpus: 1, b_limit: 100, b_units: 1000}}
  - {name: "8", values: {a_cpus: 1, a_limit: 50, a_units: 1000, b_cpus: 1, b_limit: 50, b_units: 1000}}
  - {name: "9", values: {a_cpus: 1, a_limit: 10, a_units: 1000, b_cpus: 1, b_limit: 10, b_units: 1000}}
  - {name: "10", values: {a_cpus: 1, a_limit: 10, a_units: 1000}, tenants: *asleep}
  - {name: "11", values: {a_cpus: 1, a_limit: 200, a_units: 1000, b_cpus: 1, b_limit: 200, b_units: 1000}}
  - {name: "12", values: {a_cpus: 2, a_limit: 100, a_units: 1000, b_cpus: 2, b_limit: 100, b_units: 1000}}
  - {name: "13", values: {a_cpus: 2, a_limit: 200, a_units: 1000, b_cpus: 2, b_limit: 200, b_units: 1000}}
  - {name: "14", values: {a_cpus: 2, a_limit: 200, a_units: 100, b_cpus: 2, b_limit: 200, b_units: 200}}
  - {name: "15", values: {a_cpus: 6, a_limit: 600, a_units: 100, b_cpus: 6, b_limit: 600, b_units: 200}}
  - {name: "16", values: {a_cpus: 2, a_limit: 100, a_units: 100, b_cpus: 1, b_limit: 100, b_units: 100}}
  - {name: "17", values: {a_cpus: 10, a_limit: 1000, a_units: 100, b_cpus: 5, b_limit: 500, b_units: 200}}
  - {name: "18", values: {a_cpus: 8, a_limit: 800, a_units: 100, b_cpus: 2, b_limit: 200, b_units: 100, threads: 16}}
figures:
  - title: Each container's share of the CPU time used, in percent
    note: The two containers are a and b. Each row gives the cpus/cpulimit/cpuunits of a, and then of b; a dash is not set.
    row_title: case
    label: "{n}: {settings}"
    unit: percent
    chart: bars
    rows: &rows
      - {n: 1, settings: "-/-/1000, idle", a_cpus: 0, a_limit: 0}
      - {n: 2, settings: "-/-/1000, -/-/1000", a_cpus: 0, a_limit: 0}
      - {n: 3, settings: "-/-/100, -/-/100", a_cpus: 0, a_limit: 0}
      - {n: 4, settings: "-/-/100, -/-/200", a_cpus: 0, a_limit: 0}
      - {n: 5, settings: "1/-/1000, 1/-/1000", a_cpus: 1, a_limit: 0}
      - {n: 6, settings: "2/-/1000, 2/-/1000", a_cpus: 2, a_limit: 0}
      - {n: 7, settings: "1/100/1000, 1/100/1000", a_cpus: 1, a_limit: 100}
      - {n: 8, settings: "1/50/1000, 1/50/1000", a_cpus: 1, a_limit: 50}
      - {n: 9, settings: "1/10/1000, 1/10/1000", a_cpus: 1, a_limit: 10}
      - {n: 10, settings: "1/10/1000, stopped", a_cpus: 1, a_limit: 10}
      - {n: 11, settings: "1/200/1000, 1/200/1000", a_cpus: 1, a_limit: 200}
      - {n: 12, settings: "2/100/1000, 2/100/1000", a_cpus: 2, a_limit: 100}
      - {n: 13, settings: "2/200/1000, 2/200/1000", a_cpus: 2, a_limit: 200}
      - {n: 14, settings: "2/200/100, 2/200/200", a_cpus: 2, a_limit: 200}
      - {n: 15, settings: "6/600/100, 6/600/200", a_cpus: 6, a_limit: 600}
      - {n: 16, settings: "2/100/100, 1/100/100", a_cpus: 2, a_limit: 100}
      - {n: 17, settings: "10/1000/100, 5/500/200", a_cpus: 10, a_limit: 1000}
      - {n: 18, settings: "8/800/100, 2/200/100", a_cpus: 8, a_limit: 800}
    columns:
      - title: a
        measure: "100 * cpu_s[a variant={n}] / (cpu_s[a variant={n}] + cpu_s[b variant={n}])"
        published: [~, 50.1, ~, 37.2, 49.8, 49.8, ~, ~, ~, ~, ~, ~, ~, ~, 33.3, 49.8, 43.4, 75.0]
      - title: b
        measure: "100 * cpu_s[b variant={n}] / (cpu_s[a variant={n}] + cpu_s[b variant={n}])"
        published: [~, 49.8, ~, 62.7, 49.8, 49.8, ~, ~, ~, ~, ~, ~, ~, ~, 66.5, 49.8, 56.4, 24.8]
  - title: Busy CPUs, and the clock rate that container a would see
    row_title: case
    label: "{n}"
    rows: *rows
    note: Under a limit, use is taken over whole periods; a short trial's first and last would inflate it.
    values:
      clock: {calc: "if(a_limit > 0, min(1, a_limit / max(1, 100 * a_cpus)), 1)"}
      a_use: {if: a_cpus > 0, then: cpus_steady, else: cpus_used}
      b_use: {if: (a_cpus > 0) * (n != 10), then: cpus_steady, else: cpus_used}
    per_cpu: ""
    columns:
      - {title: busy here, measure: "{a_use}[a variant={n}] + {b_use}[b variant={n}]"}
      - title: scaled to 8
        measure: "({a_use}[a variant={n}] + {b_use}[b variant={n}]) * 8 / cpus"
        published: [8, 8, 8, 8, 2, 3.99, 2, 0.99, 0.204, 0.099, 2, 2, 3.99, 3.99, 7.99, 2, 7.97, ~]
      - {title: MHz, measure: "cpu_mhz * {clock}"}
      - {title: "% of the host's", measure: "100 * {clock}"}
claims:
  - name: only the ratio matters
    main: true
    text: Weights of 100 each give the same split as 1000 each.
    measure: (cpu_s[a variant=3] / cpu_s[b variant=3]) / (cpu_s[a variant=2] / cpu_s[b variant=2])
    published: 1
    expected: 1
    within: 10%
  - name: weights need contention
    text: Under limits that leave CPUs idle, weights of 1 to 2 change nothing.
    measure: cpu_s[b variant=14] / cpu_s[a variant=14]
    published: 1
    expected: 1
    within: 10%
  - name: "limits hold, case {n}"
    for: [{n: 8, busy: 0.99}, {n: 9, busy: 0.204}, {n: 10, busy: 0.099}, {n: 13, busy: 3.99}]
    values: {a_use: cpus_steady, b_use: {if: n != 10, then: cpus_steady, else: cpus_used}}
    needs: {"longer trials than a first look has, where one tick is over a tenth of such a limit": 1 - is_quick * (busy < 0.5)}
    text: "A limit holds on an idle host, in case {n}."
    note: the figure is the busy CPUs over whole periods, scaled to 8
    measure: "({a_use}[a variant={n}] + {b_use}[b variant={n}]) * 8 / cpus"
    published: "{busy}"
    expected: "{busy}"
    within: 10%
  - name: "weights are inexact, case {n}"
    for: [{n: 4, exact: 33.3, seen: 37.2}, {n: 17, exact: 37.5, seen: 43.4}]
    text: "Across many CPUs, the container a gets more than its weight promises, in case {n}."
    note: the figure is in percent, and half of the published excess counts
    measure: "100 * cpu_s[a variant={n}] / (cpu_s[a variant={n}] + cpu_s[b variant={n}])"
    published: "{seen}"
    at_least: (exact + seen) / 2
    needs: {"8 CPUs, across which the author saw it": arena >= 8}
