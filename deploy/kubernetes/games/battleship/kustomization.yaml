apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../game
nameSuffix: -battleship
labels:
  - pairs:
      game: battleship
    includeSelectors: true
