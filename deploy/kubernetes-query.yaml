# The Query API. This manifest has not been run by the project: try it before you rely on it.
# Shoppers reach these pods, so they have a secret of their own:
#
#   kubectl create secret generic tidelta-query --from-env-file=query.env
#
# query.env sets TIDELTA_SEARCH_URL and TIDELTA_ENV. Route only /search/resources/ to the service.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tidelta-query
spec:
  replicas: 2
  selector:
    matchLabels: {app: tidelta-query}
  template:
    metadata:
      labels: {app: tidelta-query}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # service links would add TIDELTA_ variables, which tidelta reads as settings
      containers:
        - name: query
          image: tidelta:dev
          args: [query]
          envFrom:
            - secretRef: {name: tidelta-query}
          env:
            - {name: TIDELTA_QUERY_LISTEN, value: "0.0.0.0:30900"}
            - {name: TIDELTA_LOG_FORMAT, value: json}
          ports:
            - {name: http, containerPort: 30900}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          # With this probe a rollout waits until the new pods can answer, for example until an upgrade has rebuilt the indexes.
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          lifecycle:
            preStop:
              sleep: {seconds: 5} # calls still arrive until the service has dropped the pod
          resources:
            requests: {cpu: 250m, memory: 128Mi}
            limits: {memory: 256Mi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: tidelta-query
spec:
  selector: {app: tidelta-query}
  ports:
    - {name: http, port: 30900, targetPort: http}
