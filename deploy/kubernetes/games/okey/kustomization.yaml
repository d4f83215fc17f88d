apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../game
nameSuffix: -okey
labels:
  - pairs:
      game: okey
    includeSelectors: true
