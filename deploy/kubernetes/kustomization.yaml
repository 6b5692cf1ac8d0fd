apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
images:
  # Build the Dockerfile, push it to your registry, and name it here.
  - name: betahat
    newName: betahat
    newTag: 0.1.0
