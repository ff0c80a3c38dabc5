apiVersion: trueup/v1
kind: ResourceGroup
metadata:
  name: everything
