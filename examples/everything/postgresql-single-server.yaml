# Azure has retired Single Server and creates no new ones. Leave this file out unless you still have one.
apiVersion: trueup/v1
kind: PostgreSQLServer
metadata:
  name: ${PREFIX}-legacy
spec:
  sku:
    name: GP_Gen5_2
  properties:
    version: 11
    administratorLogin: dbadmin
    administratorLoginPassword: { secret: everything-legacy-password, generate: true }
    sslEnforcement: Enabled
    minimalTlsVersion: TLS1_2
    storageProfile:
      storageMB: 51200
---
apiVersion: trueup/v1
kind: PostgreSQLServerFirewallRule
metadata:
  name: office
  parent: ${PREFIX}-legacy
spec:
  properties:
    startIpAddress: 203.0.113.0
    endIpAddress: 203.0.113.15
---
apiVersion: trueup/v1
kind: PostgreSQLServerVirtualNetworkRule
metadata:
  name: app
  parent: ${PREFIX}-legacy
spec:
  properties:
    virtualNetworkSubnetId: { ref: Subnet/app }
---
apiVersion: trueup/v1
kind: PostgreSQLServerConfiguration
metadata:
  name: log_checkpoints
  parent: ${PREFIX}-legacy
spec:
  properties:
    value: off
