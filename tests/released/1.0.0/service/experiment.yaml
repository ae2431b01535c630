# A sweep over an arena of 2 CPUs. Run it with: cgbench run FILE
name: sweep
runs: 2
sample: 100ms
parameters:
  rate: [100, 200]
cases:
  - parameters: {mode: share, cpus: 0.5, workload: "service --rate {rate} --work 1ms --duration 400ms", neighbor: none}
    tenants:
      subject: {portion: 0.5, workload: "service --rate {rate} --work 1ms --duration 400ms"}
  - parameters: {mode: share, cpus: 0.5, workload: "service --rate {rate} --work 1ms --duration 400ms", neighbor: spin}
    tenants:
      subject: {portion: 0.5, workload: "service --rate {rate} --work 1ms --duration 400ms"}
      jerry: {portion: 1.5, background: true, workload: spin}
  - parameters: {mode: quota, cpus: 0.5, workload: "service --rate {rate} --work 1ms --duration 400ms", neighbor: none, burst: [0, "100%"]}
    tenants:
      subject: {quota: 0.5, burst: "{burst}", workload: "service --rate {rate} --work 1ms --duration 400ms"}
  - parameters: {mode: quota, cpus: 0.5, workload: "service --rate {rate} --work 1ms --duration 400ms", neighbor: spin, burst: [0, "100%"]}
    tenants:
      subject: {quota: 0.5, burst: "{burst}", workload: "service --rate {rate} --work 1ms --duration 400ms"}
      jerry: {quota: 1.5, background: true, workload: spin}
