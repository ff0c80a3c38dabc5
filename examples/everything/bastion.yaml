# Azure demands this name, and a /26 or more.
apiVersion: trueup/v1
kind: Subnet
metadata:
  name: AzureBastionSubnet
  parent: tools
spec:
  properties:
    addressPrefix: 10.31.0.0/26
---
apiVersion: trueup/v1
kind: PublicIPAddress
metadata:
  name: bastion
spec:
  sku:
    name: Standard
  properties:
    publicIPAllocationMethod: Static
---
apiVersion: trueup/v1
kind: BastionHost
metadata:
  name: tools
spec:
  sku:
    name: Basic
  properties:
    ipConfigurations:
      - name: main
        properties:
          subnet: { ref: Subnet/AzureBastionSubnet }
          publicIPAddress: { ref: PublicIPAddress/bastion }
