name: burst-2021
title: The case for burst (Linux commit f4183717b370, 2021)
about: >-
  A service uses 80% of a quota of one CPU, in spikes of 160 ms on two threads. The commit that added
  burst gives this case as its benefit: a spike is more than one period's quota, and less than quota plus burst.
credit: >-
  Huaixin Chang, with Shanpei Chen and Tianchen Ding, "sched/fair: Introduce the burstable CFS controller", Linux commit
  f4183717b370, and its review on the kernel's mailing list. The settings and the published figures are the authors'.
published_host: {cgroup: v1, tick_ms: "1"}
differences:
  - The commit ran "schbench -m 1 -t 3 -r 20 -c 80000 -R 10". Here two one-thread services each take 80 ms of work at the same moments, for {window}.
  - There are 4.7 spikes a second, not 5, so that they meet the period at every phase. In the commit 8 of 10 runs were throttled, by their phase.
  - schbench reports how long a request waited. Here that is its latency, less its 80 ms of work.
  - The commit gives one set of figures, for the throttled case. That burst removes most of them is its claim; the bounds are ours.
runs: 4
decide: 200s
duration: "{window}"
presets:
  quick: {runs: 2, decide: 0, values: {window: 2s}}
  full: {runs: 10, decide: 0, values: {window: 20s}}
values: {window: 4s}
parameters:
  burst: [0, 100ms]
cases:
  - needs: {2 CPUs: arena >= 2}
    tenants:
      test:
        quota: 1
        burst: "{burst}"
        tenants:
          worker: {copies: 2, workload: service --threads 1 --rate 4.7 --work 80ms --arrivals fixed}
figures:
  - title: Without burst, and with it
    row_title: burst
    rows: {burst: [0, 100ms]}
    label: "{burst}"
    columns:
      - {title: CPUs used, measure: "cpus_used[test burst={burst}]", published: [0.8, 0.8]}
      - {title: "throttled periods, %", measure: "100 * throttled_periods[test burst={burst}] / periods[test burst={burst}]"}
      - {title: "p99 wait, ms", measure: "p99_ms[worker-1 burst={burst}] - 80", published: [22.752, null]}
claims:
  - name: throttled below the quota
    text: Without burst, a service that uses 80% of its quota is throttled.
    note: the figure is the number of periods
    measure: throttled_periods[test burst=0]
    at_least: 1
  - name: a long tail
    text: Without burst, the slowest requests wait for tens of milliseconds.
    measure: p99_ms[worker-1 burst=0] - 80
    published: 22.752
    at_least: 11.4
  - name: burst ends most throttling
    text: With burst, under a quarter as many periods are throttled.
    note: the figure is the difference to that quarter
    measure: throttled_periods[test burst=100ms] - throttled_periods[test burst=0] / 4
    at_most: -0.25
  - name: burst shortens the tail
    main: true
    text: Burst takes half of the published wait, or more, off the slowest requests.
    note: the figure is in ms
    measure: p99_ms[worker-1 burst=0] - p99_ms[worker-1 burst=100ms]
    at_least: 11.4
