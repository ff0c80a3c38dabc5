apiVersion: trueup/v1
kind: ModuleInstance
forEach: ${{ vars.teams }}
metadata:
  name: ${{ each.value.name }}
spec:
  module: team
  inputs: ${{ each.value }}
