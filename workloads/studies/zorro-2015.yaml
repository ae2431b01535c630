name: zorro-2015
title: CPU isolation with cpuset, shares and quota (zorro, 2015)
about: >-
  One user times a prime search while another, jerry, loops one in a second group. The article
  gives the first 2 to 24 of 24 CPUs in three ways. Here each row keeps its fraction of the machine.
  The host and the size of the work differ, so compare the shape of the
  columns, not their seconds. In the last row of each table the search has
  all the CPUs, so it runs without jerry.
credit: >-
  zorro, "Cgroup - Linux的CPU资源隔离", 2015, zorrozou.github.io (part 4: v2ex.com/t/246923).
  The published figures and settings are the author's; the programs are written from the description.
published_host: {kernel: 3.10.90, cgroup: v1, cpus: "24", cores: "12", cpu_model: 2 x Xeon E5-2620 v3}
shape: {cpus: 24, threads_per_core: 2, nodes: 2}
differences:
  - {when: arena != 24, text: "There are {cpus_here} CPUs here, not 24, so each budget is scaled."}
  - {when: rounds, text: "Scaled budgets are rounded to whole cores."}
  - {when: arena > 24, text: "So that they can fill this host, there are {threads} threads, not 48, and they take their numbers from a counter."}
  - "The work is {plain} without reads and {reading} with them; the article used 100010001:100020000 and 1010001:1020000. The one read for each division is the same."
  - Inferred, not published, are that the cpusets are whole cores, and that jerry has the rest of the CPUs or of the quota.
  - Current kernels return from a read at the end of a file before they touch the page cache, which may remove the contention. The study zorro-today tries the same design on other system calls.
runs: 3
decide: 280s
values: # few primes, not small ones: as in the article, one must cost far more than handing it to a thread
  plain_span: {calc: 100 * arena}
  reading_span: {calc: 62 * arena}
  plain_end: {calc: 20000001 + plain_span}
  reading_end: {calc: 60001 + reading_span}
  plain: "20000001:{plain_end}"
  reading: "60001:{reading_end}"
  file: /etc/passwd
  extra: ""
  range: "{reading}"
  jerry_runs: "{neighbor}"
  rest: {calc: arena - cpus}
  cpus_here: {calc: arena}
  rounds: {calc: "(arena >= 12) * (arena / 12 / ceil(arena / cores) != floor(arena / 12 / ceil(arena / cores)))"}
  threads: {calc: "max(48, 2 * arena)"}
  crew: {if: arena > 24, then: "--threads {threads} --hand-over counter", else: --threads 48}
  placement: cores
labels: {variant=published: "zorro's set-up", row: ""}
presets:
  quick:
    runs: 1
    decide: 0
    values: {plain_span: {calc: 65 * arena}, reading_span: {calc: 40 * arena}}
  full:
    decide: 0
    values: {plain: "100010001:100020000", reading: "1010001:1020000"}
parameters:
  row: [2, 4, 6, 8, 12, 16, 24]
  # From 12 CPUs on in whole cores, so that every row has a cpuset.
  cpus: &cpus
    if: (arena >= 12) * (row < 24)
    then: {calc: "ceil(arena / cores) * max(1, round(row * arena / 24 / ceil(arena / cores)))"}
    else: {calc: row * arena / 24}
x-parts:
  - &subject {workload: "{workload} {crew} --range {range} {extra}"}
  - &jerry {workload: "{jerry_runs} {crew} --range {range} {extra}", background: true}
  - &whole {a whole number of CPUs for a cpuset: cpus == floor(cpus)}
  - &cpuset-alone {subject: {<<: *subject, cpuset_count: "{cpus}", placement: "{placement}"}}
  - &share-alone {subject: {<<: *subject, portion: "{cpus}"}}
  - &quota-alone {subject: {<<: *subject, quota: "{cpus}"}}
  - &cpuset {<<: *cpuset-alone, jerry: {<<: *jerry, cpuset_count: "{rest}"}}
  - &share {<<: *share-alone, jerry: {<<: *jerry, portion: "{rest}"}}
  - &quota {<<: *quota-alone, jerry: {<<: *jerry, quota: "{rest}"}}
  - &many {"12 CPUs, for the smallest budget to be a whole one and the largest to be many": arena >= 12}
  - &plain {range: "{plain}"}
cases:
  - name: published
    parameters: {mode: cpuset, workload: prime, neighbor: prime}
    when: row < 24
    needs: *whole
    values: *plain
    tenants: *cpuset
  - name: published
    parameters: {mode: cpuset, workload: prime, neighbor: none}
    needs: *whole
    values: *plain
    tenants: *cpuset-alone
  - name: published
    parameters: {mode: share, workload: prime, neighbor: prime}
    when: row < 24
    values: *plain
    tenants: *share
  - name: published
    parameters: {mode: share, workload: prime, neighbor: none}
    when: row == 24
    values: *plain
    tenants: *share-alone
  - name: published
    parameters: {mode: quota, workload: prime, neighbor: prime}
    when: row < 24
    values: *plain
    tenants: *quota
  - name: published
    parameters: {mode: quota, workload: prime, neighbor: none}
    values: *plain
    tenants: *quota-alone
  - name: published
    parameters: {mode: cpuset, workload: prime-private, neighbor: prime-private}
    when: row < 24
    needs: *whole
    tenants: *cpuset
  - name: published
    parameters: {mode: cpuset, workload: prime-private, neighbor: none}
    when: row == 24
    needs: *whole
    tenants: *cpuset-alone
  - name: published
    parameters: {mode: share, workload: prime-private, neighbor: prime-private}
    when: row < 24
    tenants: *share
  - name: published
    parameters: {mode: share, workload: prime-private, neighbor: none}
    when: row == 24
    tenants: *share-alone
  - name: published
    parameters: {mode: quota, workload: prime-private, neighbor: prime-private}
    when: row < 24
    tenants: *quota
  - name: published
    parameters: {mode: quota, workload: prime-private, neighbor: none}
    when: row == 24
    tenants: *quota-alone
  - name: published
    parameters: {mode: cpuset, workload: prime-shared, neighbor: prime-private}
    when: row < 24
    needs: *whole
    tenants: *cpuset
  - name: published
    parameters: {mode: cpuset, workload: prime-shared, neighbor: none}
    needs: *whole
    tenants: *cpuset-alone
  - name: published
    parameters: {mode: share, workload: prime-shared, neighbor: prime-private}
    when: row < 24
    tenants: *share
  - name: published
    parameters: {mode: share, workload: prime-shared, neighbor: none}
    when: row == 24
    tenants: *share-alone
  - name: published
    parameters: {mode: quota, workload: prime-shared, neighbor: prime-private}
    when: row < 24
    tenants: *quota
  - name: published
    parameters: {mode: quota, workload: prime-shared, neighbor: none}
    tenants: *quota-alone
  - name: cores
    parameters: {mode: cpuset, workload: prime, neighbor: none}
    when: row == 12
    needs: {<<: *whole, SMT siblings: arena > cores}
    values: {<<: *plain, placement: cores}
    tenants: *cpuset-alone
  - name: spread
    parameters: {mode: cpuset, workload: prime, neighbor: none}
    when: row == 12
    needs: {<<: *whole, SMT siblings: arena > cores}
    values: {<<: *plain, placement: spread}
    tenants: *cpuset-alone
  - name: rewind
    parameters: {mode: cpuset, workload: prime-shared, neighbor: prime-private}
    when: row == 12
    needs: *whole
    values: {extra: --rewind}
    tenants: *cpuset
  - name: one-file
    parameters: {mode: cpuset, workload: prime-shared, neighbor: prime-shared}
    when: row == 12
    needs: *whole
    values: {extra: "--file {file}"}
    tenants: *cpuset
  - name: rewind
    parameters: {mode: share, workload: prime-shared, neighbor: prime-private}
    when: row == 12
    values: {extra: --rewind}
    tenants: *share
  - name: one-file
    parameters: {mode: share, workload: prime-shared, neighbor: prime-shared}
    when: row == 12
    values: {extra: "--file {file}"}
    tenants: *share
  - name: rewind
    parameters: {mode: quota, workload: prime-shared, neighbor: prime-private}
    when: row == 12
    values: {extra: --rewind}
    tenants: *quota
  - name: one-file
    parameters: {mode: quota, workload: prime-shared, neighbor: prime-shared}
    when: row == 12
    values: {extra: "--file {file}"}
    tenants: *quota
x-rows: &rows
  rows: {row: [2, 4, 6, 8, 12, 16, 24]}
  label: {if: arena == 24, then: "{row}", else: "{here} here, {row} published"}
  tick: "{here}"
  row_title: CPUs
  values: {budget: *cpus, here: {calc: round(100 * budget) / 100}}
  chart: lines
figures:
  - <<: *rows
    title: "Pure computation, alone: real time in seconds"
    unit: real time
    columns:
      - title: cpuset
        measure: "real_s[variant=published mode=cpuset workload=prime neighbor=none row={row}]"
        published: [106.557, 53.271, 35.528, 26.643, 17.839, 13.384, 8.972]
      - title: quota
        measure: "real_s[variant=published mode=quota workload=prime neighbor=none row={row}]"
        published: [96.786, 51.067, 34.539, 25.923, 17.347, 13.015, 8.932]
  - <<: *rows
    title: "Pure computation, beside jerry: real time in seconds"
    unit: real time
    columns:
      - title: cpuset
        measure: "real_s[variant=published mode=cpuset workload=prime neighbor=prime row={row}]"
        published: [106.758, 53.340, 35.525, 26.738, 17.793, 13.366, 8.930]
      - title: share
        measure: "real_s[variant=published mode=share workload=prime neighbor=prime row={row}]"
        published: [101.691, 51.801, 35.152, 26.372, 17.694, 13.388, 8.943]
      - title: quota
        measure: "real_s[variant=published mode=quota workload=prime neighbor=prime row={row}]"
        published: [102.341, 51.512, 34.392, 25.772, 17.256, 13.155, 8.939]
  - <<: *rows
    title: "Each thread reads its own file, beside jerry: real time in seconds"
    unit: real time
    columns:
      - title: cpuset
        measure: "real_s[variant=published mode=cpuset workload=prime-private neighbor=prime-private row={row}]"
        published: [147.666, 72.621, 48.612, 36.412, 24.611, 18.401, 12.188]
      - title: share
        measure: "real_s[variant=published mode=share workload=prime-private neighbor=prime-private row={row}]"
        published: [147.599, 74.345, 49.474, 37.269, 24.624, 18.688, 12.487]
      - title: quota
        measure: "real_s[variant=published mode=quota workload=prime-private neighbor=prime-private row={row}]"
        published: [147.918, 73.581, 48.730, 36.784, 24.628, 18.480, 12.147]
  - <<: *rows
    title: "Each thread reads its own file, beside jerry: sys time in seconds"
    unit: sys time
    columns:
      - title: cpuset
        measure: "sys_s[variant=published mode=cpuset workload=prime-private neighbor=prime-private row={row}]"
        published: [140.115, 136.450, 138.273, 138.054, 140.358, 137.724, 136.723]
      - title: share
        measure: "sys_s[variant=published mode=share workload=prime-private neighbor=prime-private row={row}]"
        published: [141.024, 141.103, 140.455, 140.611, 138.331, 138.958, 137.707]
      - title: quota
        measure: "sys_s[variant=published mode=quota workload=prime-private neighbor=prime-private row={row}]"
        published: [141.854, 140.352, 140.039, 139.891, 140.363, 138.637, 136.176]
  - <<: *rows
    title: "All threads read one file, beside jerry: real time in seconds"
    unit: real time
    columns:
      - title: cpuset
        measure: "real_s[variant=published mode=cpuset workload=prime-shared neighbor=prime-private row={row}]"
        published: [147.402, 78.178, 52.592, 43.598, 52.182, 50.712, 50.599]
      - title: share
        measure: "real_s[variant=published mode=share workload=prime-shared neighbor=prime-private row={row}]"
        published: [161.015, 85.214, 62.691, 57.000, 59.613, 54.371, 50.550]
      - title: quota
        measure: "real_s[variant=published mode=quota workload=prime-shared neighbor=prime-private row={row}]"
        published: [277.149, 162.455, 108.492, 81.044, 58.004, 56.911, 50.496]
  - <<: *rows
    title: "All threads read one file, beside jerry: sys time in seconds"
    unit: sys time
    columns:
      - title: cpuset
        measure: "sys_s[variant=published mode=cpuset workload=prime-shared neighbor=prime-private row={row}]"
        published: [139.829, 161.928, 165.671, 194.434, 459.542, 647.425, 1037.661]
      - title: share
        measure: "sys_s[variant=published mode=share workload=prime-shared neighbor=prime-private row={row}]"
        published: [167.706, 186.575, 218.722, 294.451, 547.751, 701.443, 1027.311]
      - title: quota
        measure: "sys_s[variant=published mode=quota workload=prime-shared neighbor=prime-private row={row}]"
        published: [399.800, 494.087, 493.668, 492.904, 537.332, 741.056, 1034.788]
  - <<: *rows
    title: "All threads read one file, alone: real time in seconds"
    unit: real time
    columns:
      - title: cpuset
        measure: "real_s[variant=published mode=cpuset workload=prime-shared neighbor=none row={row}]"
        published: [146.815, 77.894, 52.356, 42.946, 52.014, 50.903, 50.331]
      - title: quota
        measure: "real_s[variant=published mode=quota workload=prime-shared neighbor=none row={row}]"
        published: [544.490, 289.167, 193.144, 143.010, 93.571, 70.553, 50.304]
  - <<: *rows
    title: "All threads read one file, alone: sys time in seconds"
    unit: sys time
    columns:
      - title: cpuset
        measure: "sys_s[variant=published mode=cpuset workload=prime-shared neighbor=none row={row}]"
        published: [138.713, 161.172, 164.618, 192.587, 456.929, 649.327, 1029.482]
      - title: quota
        measure: "sys_s[variant=published mode=quota workload=prime-shared neighbor=none row={row}]"
        published: [927.738, 990.741, 990.964, 978.366, 955.407, 961.463, 1029.533]
  - title: "Half the CPUs, as whole cores or as one thread of each core: real time in seconds"
    row_title: placement
    rows: {variant: [cores, spread]}
    label: "{variant}"
    columns:
      - {title: real, measure: "real_s[variant={variant}]", published: [17.8, 9.46]}
  - title: User and sys time on each CPU, each thread reading its own file
    note: The article saw 53% user and 47% sys on every CPU.
    per_cpu: variant=published mode=share workload=prime-private row=24
    row_title: time
    rows: {kind: [user, sys]}
    label: "{kind}"
    columns:
      - title: "% of CPU time"
        measure: "100 * {kind}_s[variant=published workload=prime-private row=24] / cpu_s[variant=published workload=prime-private row=24]"
        published: [53, 47]
  - title: "Ours, not in the article: other ways to read, at half the CPUs"
    note: Real time in seconds. From the start, each read touches the page; with one file, both tenants read the same one.
    row_title: mode
    rows: {mode: [cpuset, share, quota]}
    label: "{mode}"
    unit: real time (s)
    chart: bars
    columns:
      - {title: "the article's reads", measure: "real_s[variant=published mode={mode} workload=prime-shared neighbor=prime-private row=12]"}
      - {title: from the start, measure: "real_s[variant=rewind mode={mode}]"}
      - {title: one file, measure: "real_s[variant=one-file mode={mode}]"}
# "The same" is within 10% of the published ratio; a published difference must keep half its size.
claims:
  - name: time follows the budget
    text: A quarter of the CPUs takes four times as long.
    measure: >-
      steady_s[variant=published mode=share workload=prime neighbor=prime row=6]
      / steady_s[variant=published mode=share workload=prime neighbor=prime row=24]{unrounded}
    values: # takes the rounding of that quarter out again
      quarter: {calc: "ceil(arena / cores) * round(arena / 4 / ceil(arena / cores)) * 4 / arena"}
      unrounded: {if: rounds, then: " * {quarter}", else: ""}
    published: 3.93
    expected: 3.93
    within: 10%
  - name: quota agrees with share
    text: Without shared kernel state, a quota and a weight take the same time.
    measure: >-
      steady_s[variant=published mode=quota workload=prime neighbor=prime row=4]
      / steady_s[variant=published mode=share workload=prime neighbor=prime row=4]
    published: 0.994
    expected: 0.994
    within: 10%
  - name: cpuset agrees with share
    text: Without shared kernel state, pinning and a weight take the same time.
    measure: >-
      steady_s[variant=published mode=cpuset workload=prime neighbor=prime row=12]
      / steady_s[variant=published mode=share workload=prime neighbor=prime row=12]
    published: 1.01
    expected: 1.01
    within: 10%
  - name: sys time is constant
    text: With private files, sys time does not depend on the budget.
    measure: >-
      sys_s[variant=published mode=share workload=prime-private neighbor=prime-private row=24]
      / sys_s[variant=published mode=share workload=prime-private neighbor=prime-private row=4]
    published: 0.976
    expected: 0.976
    within: 10%
  - name: shared file, sys grows
    text: When all threads read one file, sys time grows with the CPUs in use.
    measure: >-
      sys_s[variant=published mode=share workload=prime-shared neighbor=prime-private row=24]
      / sys_s[variant=published mode=share workload=prime-shared neighbor=prime-private row=2]
    published: 6.13
    at_least: 3.56
    needs: *many
  - name: shared file, quota vs cpuset
    text: When all threads read one file, a small quota is much slower than pinning.
    measure: >-
      steady_s[variant=published mode=quota workload=prime-shared neighbor=prime-private row=2]
      / steady_s[variant=published mode=cpuset workload=prime-shared neighbor=prime-private row=2]
    published: 1.88
    at_least: 1.44
    main: true
    needs: *many
  - name: shared file, quota vs share
    text: When all threads read one file, a small quota is much slower than a weight.
    measure: >-
      steady_s[variant=published mode=quota workload=prime-shared neighbor=prime-private row=2]
      / steady_s[variant=published mode=share workload=prime-shared neighbor=prime-private row=2]
    published: 1.72
    at_least: 1.36
    needs: *many
  - name: quota alone, sys is flat
    text: Alone, sys time under a quota does not depend on the budget.
    measure: >-
      sys_s[variant=published mode=quota workload=prime-shared neighbor=none row=2]
      / sys_s[variant=published mode=quota workload=prime-shared neighbor=none row=24]
    published: 0.901
    at_least: 0.811 # from 10% under the published ratio to 10% over "flat"
    at_most: 1.1
  - name: quota is slower alone
    text: When all threads read one file, a quota is slower alone than beside a neighbor.
    measure: >-
      steady_s[variant=published mode=quota workload=prime-shared neighbor=none row=2]
      / steady_s[variant=published mode=quota workload=prime-shared neighbor=prime-private row=2]
    published: 1.96
    at_least: 1.48
    needs: *many
  - name: cores beat SMT siblings
    text: Separate cores are much faster than half as many with their siblings.
    measure: >-
      steady_s[variant=cores]
      / steady_s[variant=spread]
    published: 1.88
    at_least: 1.44
  - name: "one file slows both, {mode}"
    for: {mode: [cpuset, share, quota]}
    text: "Two groups that read one file slow each other under {mode}."
    ours: true
    note: the article did not measure this
    measure: >-
      steady_s[variant=one-file mode={mode}]
      / steady_s[variant=published mode={mode} workload=prime-shared neighbor=prime-private row=12]
    at_least: 1.1
