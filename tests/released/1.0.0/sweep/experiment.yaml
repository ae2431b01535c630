# A sweep over an arena of 2 CPUs. Run it with: cgbench run FILE
name: sweep
runs: 3
cases:
  - parameters: {mode: cpuset, cpus: 1, workload: "prime --range 20000001:20000200", neighbor: none}
    tenants:
      subject: {cpuset_count: 1, workload: "prime --range 20000001:20000200"}
  - parameters: {mode: cpuset, cpus: 1, workload: "prime --range 20000001:20000200", neighbor: prime}
    tenants:
      subject: {cpuset_count: 1, workload: "prime --range 20000001:20000200"}
      jerry: {cpuset_count: 1, background: true, workload: prime}
  - parameters: {mode: cpuset, cpus: 2, workload: "prime --range 20000001:20000200", neighbor: none}
    tenants:
      subject: {cpuset_count: 2, workload: "prime --range 20000001:20000200"}
  - parameters: {mode: share, cpus: 1, workload: "prime --range 20000001:20000200", neighbor: none}
    tenants:
      subject: {portion: 1, workload: "prime --range 20000001:20000200"}
  - parameters: {mode: share, cpus: 1, workload: "prime --range 20000001:20000200", neighbor: prime}
    tenants:
      subject: {portion: 1, workload: "prime --range 20000001:20000200"}
      jerry: {portion: 1, background: true, workload: prime}
  - parameters: {mode: share, cpus: 2, workload: "prime --range 20000001:20000200", neighbor: none}
    tenants:
      subject: {portion: 2, workload: "prime --range 20000001:20000200"}
  - parameters: {mode: quota, cpus: 1, workload: "prime --range 20000001:20000200", neighbor: none}
    tenants:
      subject: {quota: 1, workload: "prime --range 20000001:20000200"}
  - parameters: {mode: quota, cpus: 1, workload: "prime --range 20000001:20000200", neighbor: prime}
    tenants:
      subject: {quota: 1, workload: "prime --range 20000001:20000200"}
      jerry: {quota: 1, background: true, workload: prime}
  - parameters: {mode: quota, cpus: 2, workload: "prime --range 20000001:20000200", neighbor: none}
    tenants:
      subject: {quota: 2, workload: "prime --range 20000001:20000200"}
