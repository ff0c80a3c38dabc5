extends: ../base/trueup.yaml
include:
  - ../base

variables:
  ENV: dev
  RANGE: 10.10.0.0/16
