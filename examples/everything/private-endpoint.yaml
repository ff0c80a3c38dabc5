apiVersion: trueup/v1
kind: Subnet
metadata:
  name: endpoints
  parent: main
spec:
  properties:
    addressPrefix: 10.30.2.0/24
---
apiVersion: trueup/v1
kind: PrivateEndpoint
metadata:
  name: database
spec:
  properties:
    subnet: { ref: Subnet/endpoints }
    privateLinkServiceConnections:
      - name: database
        properties:
          privateLinkServiceId:
            ref: PostgreSQLFlexibleServer/${PREFIX}-db
          groupIds: [postgresqlServer]
---
apiVersion: trueup/v1
kind: PrivateDnsZone
metadata:
  name: privatelink.postgres.database.azure.com
---
apiVersion: trueup/v1
kind: PrivateDnsZoneLink
metadata:
  name: main
  parent: privatelink.postgres.database.azure.com
spec:
  properties:
    virtualNetwork: { ref: VirtualNetwork/main }
---
apiVersion: trueup/v1
kind: PrivateDnsZoneGroup
metadata:
  name: default
  parent: database
spec:
  properties:
    privateDnsZoneConfigs:
      - name: postgresql
        properties:
          privateDnsZoneId: { ref: PrivateDnsZone/privatelink.postgres.database.azure.com }
