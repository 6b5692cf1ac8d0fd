apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: betahat
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: betahat
