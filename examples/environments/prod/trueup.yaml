extends: ../base/trueup.yaml
include:
  - path: ../base
    # To hold this environment back, add a commit of your repository: git rev-parse HEAD
    # commit:

variables:
  ENV: prod
  RANGE: 10.30.0.0/16

policy:
  approve: [restart]
