# Does burst help a spiky tenant in a shared pool?  cgbench run burstable.yaml
name: burstable
runs: 6
duration: "{window}" # measure this window; without it, until the foreground tenants end
values:
  window: 5s # --set window=1s overrides
parameters: # every combination is a case
  burst: [0, 50ms]
tenants:
  pool: # a tenant that holds tenants is a parent group
    cpuset_count: 1
    tenants:
      web:
        quota: 0.5
        burst: "{burst}"
        workload: duty --threads 1 --load 45%
      batch:
        copies: 3 # batch-1, batch-2, batch-3
        idle: true
        background: true # starts first, restarts when it ends, stops with the trial
        workload: spin --threads 1
