extends: ../base/trueup.yaml
include:
  - path: ../base
    # To hold this environment back, add a commit of your repository: git rev-parse HEAD
    # commit:

variables:
  ENV: staging
  RANGE: 10.20.0.0/16
