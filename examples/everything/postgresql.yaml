apiVersion: trueup/v1
kind: PostgreSQLFlexibleServer
metadata:
  name: ${PREFIX}-db
spec:
  sku:
    name: Standard_D2ds_v5
    tier: GeneralPurpose
  properties:
    version: 17
    administratorLogin: dbadmin
    administratorLoginPassword: { secret: everything-db-password, generate: true }
    authConfig:
      passwordAuth: Enabled
      activeDirectoryAuth: Enabled
      tenantId: ${TENANT_ID}
    storage:
      storageSizeGB: 32
    network:
      publicNetworkAccess: Enabled
connectionSecret: everything-db-connection
---
apiVersion: trueup/v1
kind: PostgreSQLFlexibleServerDatabase
metadata:
  name: orders
  parent: ${PREFIX}-db
spec:
  properties:
    charset: UTF8
    collation: en_US.utf8
---
apiVersion: trueup/v1
kind: PostgreSQLFlexibleServerFirewallRule
metadata:
  name: from-egress
  parent: ${PREFIX}-db
spec:
  properties:
    startIpAddress: { ref: PublicIPAddress/egress, field: properties.ipAddress }
    endIpAddress: { ref: PublicIPAddress/egress, field: properties.ipAddress }
---
apiVersion: trueup/v1
kind: PostgreSQLFlexibleServerConfiguration
metadata:
  name: log_min_duration_statement
  parent: ${PREFIX}-db
spec:
  properties:
    value: 500
---
apiVersion: trueup/v1
kind: PostgreSQLFlexibleServerAdministrator
metadata:
  name: ${ADMIN_GROUP_ID}
  parent: ${PREFIX}-db
spec:
  properties:
    principalType: Group
    principalName: database-admins
    tenantId: ${TENANT_ID}
