# A sweep over an arena of 2 CPUs. Run it with: cgbench run FILE
name: size
runs: 3
cases:
  - parameters: {mode: share, cpus: 0.5, workload: spin --threads 1 --cpu-time 300ms, neighbor: spin}
    tenants:
      subject: {portion: 0.5, workload: spin --threads 1 --cpu-time 300ms}
      jerry: {portion: 1.5, background: true, workload: spin}
  - parameters: {mode: share, cpus: 1, workload: spin --threads 1 --cpu-time 300ms, neighbor: spin}
    tenants:
      subject: {portion: 1, workload: spin --threads 1 --cpu-time 300ms}
      jerry: {portion: 1, background: true, workload: spin}
  - parameters: {mode: share, cpus: 1.5, workload: spin --threads 1 --cpu-time 300ms, neighbor: spin}
    tenants:
      subject: {portion: 1.5, workload: spin --threads 1 --cpu-time 300ms}
      jerry: {portion: 0.5, background: true, workload: spin}
  - parameters: {mode: share, cpus: 2, workload: spin --threads 1 --cpu-time 300ms, neighbor: none}
    tenants:
      subject: {portion: 2, workload: spin --threads 1 --cpu-time 300ms}
  - parameters: {mode: quota, cpus: 0.5, workload: spin --threads 1 --cpu-time 300ms, neighbor: spin}
    tenants:
      subject: {quota: 0.5, workload: spin --threads 1 --cpu-time 300ms}
      jerry: {quota: 1.5, background: true, workload: spin}
  - parameters: {mode: quota, cpus: 1, workload: spin --threads 1 --cpu-time 300ms, neighbor: spin}
    tenants:
      subject: {quota: 1, workload: spin --threads 1 --cpu-time 300ms}
      jerry: {quota: 1, background: true, workload: spin}
  - parameters: {mode: quota, cpus: 1.5, workload: spin --threads 1 --cpu-time 300ms, neighbor: spin}
    tenants:
      subject: {quota: 1.5, workload: spin --threads 1 --cpu-time 300ms}
      jerry: {quota: 0.5, background: true, workload: spin}
  - parameters: {mode: quota, cpus: 2, workload: spin --threads 1 --cpu-time 300ms, neighbor: none}
    tenants:
      subject: {quota: 2, workload: spin --threads 1 --cpu-time 300ms}
