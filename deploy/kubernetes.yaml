# This manifest has not been run by the project: try it before you rely on it.
# Build the image from the Dockerfile, put its name below, and make the secret:
#
#   kubectl create secret generic tidelta --from-env-file=tidelta.env
#
# tidelta.env sets TIDELTA_DATABASE_URL, TIDELTA_KAFKA_BROKERS, TIDELTA_SEARCH_URL, TIDELTA_DELTAS
# and TIDELTA_API_TOKEN, without which tidelta listens on loopback only.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tidelta
spec:
  replicas: 2
  # Instances with different settings must not write at once, so the old pods stop first. No change is lost meanwhile.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: tidelta}
  template:
    metadata:
      labels: {app: tidelta}
    spec:
      terminationGracePeriodSeconds: 40 # after SIGTERM, tidelta finishes its work for up to 20 seconds
      automountServiceAccountToken: false
      enableServiceLinks: false # service links would add TIDELTA_ variables, which tidelta reads as settings
      containers:
        - name: tidelta
          image: tidelta:dev
          args: [run]
          envFrom:
            - secretRef: {name: tidelta}
          env:
            - {name: TIDELTA_LISTEN, value: "0.0.0.0:30800"}
            - {name: TIDELTA_LOG_FORMAT, value: json}
          ports:
            - {name: http, containerPort: 30800}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          # The probe is not /readyz, which fails on every pod when a server is down, just when you need the console.
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: tidelta
spec:
  selector: {app: tidelta}
  ports:
    - {name: http, port: 30800, targetPort: http}
