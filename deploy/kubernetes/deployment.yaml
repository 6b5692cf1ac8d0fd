apiVersion: apps/v1
kind: Deployment
metadata:
  name: betahat
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: betahat
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: betahat
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8000"
    spec:
      automountServiceAccountToken: false
      # Otherwise the Service's name would put BETAHAT_PORT=tcp://... in the environment.
      enableServiceLinks: false
      # The lame-duck time, then max_queue_seconds and deadline_seconds, and a margin.
      terminationGracePeriodSeconds: 110
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: betahat
          image: betahat
          ports:
            - name: http
              containerPort: 8000
          env:
            - name: BETAHAT_API_KEYS
              valueFrom:
                secretKeyRef:
                  name: betahat
                  key: api-keys
            - name: BETAHAT_LAME_DUCK_SECONDS
              value: "10"
            - name: BETAHAT_SLOW_WORKERS
              value: "3"
            - name: BETAHAT_MAX_MEMORY_BYTES
              value: "1610612736"
            - name: BETAHAT_MAX_QUEUE_BYTES
              value: "536870912"
          resources:
            requests:
              cpu: "2"
              memory: 6Gi
            limits:
              # The number of workers follows this.
              cpu: "2"
              memory: 6Gi
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 2
            timeoutSeconds: 2
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir:
            medium: Memory
