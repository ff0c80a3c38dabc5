apiVersion: trueup/v1
kind: ResourceGroup
metadata:
  name: platform-${ENV}
---
apiVersion: trueup/v1
kind: VirtualNetwork
metadata:
  name: platform
spec:
  properties:
    addressSpace:
      addressPrefixes:
        - ${RANGE}
    subnets:
      - name: database
        properties:
          addressPrefix: ${{ cidrSubnet(vars.RANGE, 8, 0) }}
          delegations:
            - name: postgresql
              properties:
                serviceName: Microsoft.DBforPostgreSQL/flexibleServers
---
apiVersion: trueup/v1
kind: PrivateDnsZone
metadata:
  name: platform.private.postgres.database.azure.com
---
apiVersion: trueup/v1
kind: PrivateDnsZoneLink
metadata:
  name: platform
  parent: platform.private.postgres.database.azure.com
spec:
  properties:
    virtualNetwork: { ref: VirtualNetwork/platform }
---
apiVersion: trueup/v1
kind: PostgreSQLFlexibleServer
metadata:
  name: ${SERVER}
spec:
  sku:
    name: Standard_D2ds_v5
    tier: GeneralPurpose
  properties:
    version: 17
    administratorLogin: platformadmin
    administratorLoginPassword: { secret: '${SERVER}-password', generate: true }
    storage:
      storageSizeGB: 64
    backup:
      backupRetentionDays: 7
    network:
      publicNetworkAccess: Disabled
      delegatedSubnetResourceId: { ref: Subnet/database }
      privateDnsZoneArmResourceId: { ref: PrivateDnsZone/platform.private.postgres.database.azure.com }
dependsOn: [PrivateDnsZoneLink/platform]
