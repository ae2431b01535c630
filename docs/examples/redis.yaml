# Your own server under a limit. The load generator is a tenant too, outside the limited group,
# and its numbers are read from what it prints. Needs redis-server and redis-tools.
name: redis
parameters:
  quota: [0.2, none]
values:
  port: 16379
  requests: 100000
tenants:
  server:
    quota: "{quota}"
    background: true
    command: [redis-server, --bind, 127.0.0.1, --port, "{port}", --save, "", --loglevel, warning]
    ready: redis-cli -h 127.0.0.1 -p {port} ping
  client:
    # redis-benchmark is closed-loop: it waits for each answer, so it understates the tail.
    command: redis-benchmark -h 127.0.0.1 -p {port} -t get -n {requests} --csv
    extract: redis-benchmark
