apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: betahat
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: betahat
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 60
