name: kernel-hacks
title: A build in a cpuset, and its neighbors fenced in (Linux Kernel Hacks, hack 11)
about: >-
  A two-job build runs on two CPUs and on one. Then it runs beside two busy guests, which are
  first free and then fenced onto one CPU. Unless a real build is given, a prime search stands in for it.
credit: Hiroshi Shimamoto, hack 11 (cpuset) of "Linux Kernel Hacks". The published figures and settings are the author's.
published_host: {kernel: 2.6.31, cgroup: v1}
differences:
  - The book built Linux 2.6.33 with make -j 2 on tmpfs, beside two KVM guests that compiled in a loop.
  - {when: 1 - given.command, text: "The build is stood in for by {stand_in}."}
  - {when: given.command, text: "The build here is: {command}"}
  - {when: 1 - given.pids, text: "The guests are stood in for by two spinning threads."}
  - That the build and the guests share two CPUs is inferred.
runs: 6
decide: 280s
presets:
  quick: {runs: 3, decide: 0, values: {range: "15001:16000"}}
  full: {runs: 3, decide: 0, values: {range: "1010001:1020000"}}
values:
  command: ""
  prepare: ""
  pids: ""
  range: "15001:16000"
  stand_in: {if: given.command, then: "", else: "prime-private --threads 2 --range {range}"}
  guests: {if: given.pids, then: "", else: spin --threads 2}
tenants:
  host:
    cpuset_count: 2
    placement: spread # two cores, not two threads of one
    tenants:
      build: {command: "{command}", workload: "{stand_in}", prepare: "{prepare}"}
x-guests: &guests {pids: "{pids}", workload: "{guests}", background: true}
cases:
  - {name: two-cpus, when: 1 - given.pids, needs: &two {2 CPUs: arena >= 2}}
  - {name: one-cpu, when: 1 - given.pids, tenants: {host: {cpuset_count: 1}}}
  # Borrowed guests run all the time, so they are held to 1% of a CPU while the build is alone.
  - {name: two-cpus, when: given.pids, needs: *two, tenants: {guests: &parked {pids: "{pids}", quota_time: 1ms}}}
  - {name: one-cpu, when: given.pids, tenants: {host: {cpuset_count: 1}, guests: *parked}}
  - {name: neighbors-free, needs: *two, tenants: {host: {tenants: {guests: *guests}}}}
  - {name: neighbors-fenced, needs: *two, tenants: {host: {tenants: {guests: {<<: *guests, cpuset_count: 1}}}}}
figures:
  - title: The build's times, in seconds
    row_title: the build runs
    rows: &rows
      - {variant: two-cpus, words: on two CPUs}
      - {variant: one-cpu, words: on one CPU}
      - {variant: neighbors-free, words: beside free guests}
      - {variant: neighbors-fenced, words: beside fenced guests}
    label: "{words}"
    columns:
      - {title: real, measure: "real_s[build variant={variant}]", published: [295.568, 464.491, 500.468, 475.081]}
      - {title: user, measure: "user_s[build variant={variant}]", published: [162.066, 167.319, 165.890, 163.303]}
      - {title: sys, measure: "sys_s[build variant={variant}]", published: [304.575, 296.737, 291.091, 312.039]}
  - title: Real time against the build alone on two CPUs
    row_title: the build runs
    rows: *rows
    label: "{words}"
    unit: times as long
    chart: bars
    columns:
      - {title: here, measure: "real_s[build variant={variant}] / real_s[build variant=two-cpus]", published: [1, 1.572, 1.693, 1.607]}
# "The same" is within 10% of the published ratio; a published difference must keep half its size.
claims:
  - name: one CPU is slower
    text: A cpuset of one CPU makes a two-job build much slower.
    measure: real_s[build variant=one-cpu] / real_s[build variant=two-cpus]
    published: 1.572
    at_least: 1.286
  - name: CPU time stays
    text: On one CPU the build takes the same CPU time.
    measure: cpu_s[build variant=one-cpu] / cpu_s[build variant=two-cpus]
    published: 0.994
    expected: 0.994
    within: 10%
  - name: neighbors slow it
    text: Neighbors that may run on any CPU make the build much slower.
    measure: real_s[build variant=neighbors-free] / real_s[build variant=two-cpus]
    published: 1.693
    at_least: 1.346
  - name: fencing helps
    text: Fencing busy neighbors onto one CPU speeds the build up.
    measure: real_s[build variant=neighbors-fenced] / real_s[build variant=neighbors-free]
    published: 0.949
    main: true
    at_most: 0.975
