# Production differs from the base in these two values, and in nothing else.
apiVersion: trueup/v1
kind: Patch
target: PostgreSQLFlexibleServer/${SERVER}
spec:
  sku:
    name: Standard_D8ds_v5
  properties:
    backup:
      backupRetentionDays: 35
