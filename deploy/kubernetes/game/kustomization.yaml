# What every game shares. Each folder of ../games gives it a name.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - game.yaml
