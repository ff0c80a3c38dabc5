apiVersion: trueup/v1
kind: NetworkSecurityGroup
metadata:
  name: app
---
apiVersion: trueup/v1
kind: SecurityRule
metadata:
  name: allow-https
  parent: app
spec:
  properties:
    priority: 100
    direction: Inbound
    access: Allow
    protocol: Tcp
    sourceAddressPrefix: Internet
    sourcePortRange: '*'
    destinationAddressPrefix: 10.30.1.0/24
    destinationPortRange: 443
