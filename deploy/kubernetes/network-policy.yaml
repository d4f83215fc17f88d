# gRPC is for the gateway, and for pods in any namespace that carry the label gamehall-backend: "true".
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gamehall-games
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: gamehall
      app.kubernetes.io/component: game
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: grpc
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: gamehall
              app.kubernetes.io/component: gateway
        - namespaceSelector: {}
          podSelector:
            matchLabels:
              gamehall-backend: "true"
    - ports:
        - port: metrics
