# Observes its node for a minute. Load the image on the node first; the results stay in its /var/tmp.
apiVersion: v1
kind: Pod
metadata:
  name: cgbench
spec:
  restartPolicy: Never
  hostPID: true
  containers:
    - name: cgbench
      image: localhost/cgbench
      imagePullPolicy: Never
      args: [observe, --trace, --duration, 1min]
      # Without a request it would starve on a full node. A limit would leave gaps in its samples.
      resources: {requests: {cpu: 200m, memory: 128Mi}}
      securityContext: {privileged: true}
      volumeMounts:
        - {name: cgroups, mountPath: /sys/fs/cgroup, readOnly: true}
        - {name: logs, mountPath: /var/log, readOnly: true}
        - {name: results, mountPath: /results}
  volumes:
    - {name: cgroups, hostPath: {path: /sys/fs/cgroup}}
    - {name: logs, hostPath: {path: /var/log}}
    - {name: results, hostPath: {path: /var/tmp}}
