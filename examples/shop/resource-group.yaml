apiVersion: trueup/v1
kind: ResourceGroup
metadata:
  name: shop-${ENV}
