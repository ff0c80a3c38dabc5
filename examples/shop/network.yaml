apiVersion: trueup/v1
kind: VirtualNetwork
metadata:
  name: shop
spec:
  properties:
    addressSpace:
      addressPrefixes: [10.20.0.0/16]
---
# With overlay networking only the nodes take addresses here, not the pods.
apiVersion: trueup/v1
kind: Subnet
metadata:
  name: nodes
  parent: shop
spec:
  properties:
    addressPrefix: 10.20.0.0/22
---
# A flexible server with private access needs a subnet to itself.
apiVersion: trueup/v1
kind: Subnet
metadata:
  name: database
  parent: shop
spec:
  properties:
    addressPrefix: 10.20.4.0/24
    delegations:
      - name: postgresql
        properties:
          serviceName: Microsoft.DBforPostgreSQL/flexibleServers
---
# For the cluster's ingress controller. Like the cluster and the database, it stays in Azure if it leaves Git.
apiVersion: trueup/v1
kind: PublicIPAddress
metadata:
  name: shop-ingress
spec:
  sku:
    name: Standard
  zones: [1, 2, 3]
  properties:
    publicIPAllocationMethod: Static
