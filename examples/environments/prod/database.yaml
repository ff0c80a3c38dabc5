# Production's server differs from the base's in these two values.
apiVersion: trueup/v1
kind: Patch
target: PostgreSQLFlexibleServer/${SERVER}
spec:
  sku:
    name: Standard_D8ds_v5
  properties:
    backup:
      backupRetentionDays: 35
