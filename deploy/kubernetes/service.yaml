apiVersion: v1
kind: Service
metadata:
  name: betahat
spec:
  selector:
    app.kubernetes.io/name: betahat
  ports:
    - name: http
      port: 80
      targetPort: http
