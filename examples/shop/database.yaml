# The server has no public address. Only the shop's network can resolve its name.
apiVersion: trueup/v1
kind: PrivateDnsZone
metadata:
  name: shop.private.postgres.database.azure.com
---
apiVersion: trueup/v1
kind: PrivateDnsZoneLink
metadata:
  name: shop
  parent: shop.private.postgres.database.azure.com
spec:
  properties:
    virtualNetwork: { ref: VirtualNetwork/shop }
---
apiVersion: trueup/v1
kind: PostgreSQLFlexibleServer
metadata:
  name: shop-${ENV}-db # unique across all of Azure, so choose your own
spec:
  sku:
    name: Standard_D2ds_v5
    tier: GeneralPurpose
  properties:
    version: 17
    administratorLogin: shopadmin
    # Made once and kept in Key Vault. It never appears in Git, in a plan or in a log.
    administratorLoginPassword: { secret: shop-db-password, generate: true }
    storage:
      storageSizeGB: 64
      autoGrow: Enabled
    backup:
      backupRetentionDays: 14
    network:
      publicNetworkAccess: Disabled
      delegatedSubnetResourceId: { ref: Subnet/database }
      privateDnsZoneArmResourceId: { ref: PrivateDnsZone/shop.private.postgres.database.azure.com }
dependsOn: [PrivateDnsZoneLink/shop]
# The app reads endpoint, port, username and password from this Key Vault secret.
connectionSecret: shop-db-connection
---
apiVersion: trueup/v1
kind: PostgreSQLFlexibleServerDatabase
metadata:
  name: orders
  parent: shop-${ENV}-db
spec:
  properties:
    charset: UTF8
    collation: en_US.utf8
