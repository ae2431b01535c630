# Which Kubernetes setting keeps your own server's p99 in bounds beside batch jobs? The load
# generator is outside the server's group. Needs redis-server and redis-tools.
name: redis beside batch jobs
parameters:
  setting: [requests=100m, requests=500m, limits=250m, limits=500m]
values:
  port: 16379
  requests: 50000
  most_ms: 5
tenants:
  server:
    kubernetes: "{setting}"
    background: true
    command: [redis-server, --bind, 127.0.0.1, --port, "{port}", --save, "", --loglevel, warning]
    ready: redis-cli -h 127.0.0.1 -p {port} ping
  batch:
    kubernetes: {requests: 1}
    background: true
    workload: spin
  client:
    # A real client is on another host, so this one is weighted to wait for no one.
    weight: 10000
    command: redis-benchmark -h 127.0.0.1 -p {port} -t get -n {requests} --csv
    extract: redis-benchmark
claims:
  - name: p99 with {setting}
    for: {setting: [requests=100m, requests=500m, limits=250m, limits=500m]}
    measure: p99_ms[client setting={setting}]
    at_most: "{most_ms}"
