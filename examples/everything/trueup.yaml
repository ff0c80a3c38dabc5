defaults:
  resourceGroup: everything
  location: westeurope
  tags:
    app: everything

variables:
  # Server names are unique across all of Azure, so choose your own prefix.
  PREFIX: contoso-everything
  # Your Microsoft Entra tenant, and the object id of a group in it.
  TENANT_ID: 11111111-1111-1111-1111-111111111111
  ADMIN_GROUP_ID: 22222222-2222-2222-2222-222222222222
