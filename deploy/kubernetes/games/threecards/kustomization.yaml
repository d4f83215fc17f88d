apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../game
nameSuffix: -threecards
labels:
  - pairs:
      game: threecards
    includeSelectors: true
