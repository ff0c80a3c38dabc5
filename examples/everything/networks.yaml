apiVersion: trueup/v1
kind: VirtualNetwork
metadata:
  name: main
spec:
  properties:
    addressSpace:
      addressPrefixes: [10.30.0.0/16]
---
apiVersion: trueup/v1
kind: Subnet
metadata:
  name: app
  parent: main
spec:
  properties:
    addressPrefix: 10.30.1.0/24
    networkSecurityGroup: { ref: NetworkSecurityGroup/app }
    routeTable: { ref: RouteTable/app }
    natGateway: { ref: NatGateway/egress }
    serviceEndpoints:
      - service: Microsoft.Sql
---
apiVersion: trueup/v1
kind: VirtualNetwork
metadata:
  name: tools
spec:
  properties:
    addressSpace:
      addressPrefixes: [10.31.0.0/16]
---
# A peering needs one resource in each direction.
apiVersion: trueup/v1
kind: VirtualNetworkPeering
metadata:
  name: to-tools
  parent: main
spec:
  properties:
    remoteVirtualNetwork: { ref: VirtualNetwork/tools }
    allowVirtualNetworkAccess: true
---
apiVersion: trueup/v1
kind: VirtualNetworkPeering
metadata:
  name: to-main
  parent: tools
spec:
  properties:
    remoteVirtualNetwork: { ref: VirtualNetwork/main }
    allowVirtualNetworkAccess: true
