# A manifest for `cgbench import` and `--deployed`.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 2
  template:
    spec:
      containers:
        - name: web
          image: example/web
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {cpu: 500m, memory: 256Mi}
        - name: logs
          image: example/logs
          resources:
            requests: {cpu: 50m}
