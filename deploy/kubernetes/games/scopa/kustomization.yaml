apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../game
nameSuffix: -scopa
labels:
  - pairs:
      game: scopa
    includeSelectors: true
