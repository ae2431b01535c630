# Limits pasted from three tools, contending for one CPU, and a claim about the outcome.
name: containers
duration: "{window}"
values: {window: 3s}
tenants:
  node:
    cpuset_count: 1
    tenants:
      api:
        docker: docker run -d --rm --name api --memory 1g --cpu-shares 2048 example/api
        workload: spin --threads 1
      worker:
        kubernetes: {requests: 1, limits: 1}
        workload: spin --threads 1
      cron:
        systemd: CPUQuota=10% CPUWeight=100
        workload: spin --threads 1
claims: # the run exits 1 if one fails
  - name: api gets twice the worker's time
    measure: cpu_s[api] / cpu_s[worker]
    expected: 2
    within: 10%
