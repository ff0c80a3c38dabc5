// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-postgresql (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const PostgreSQLServer: Generated = {
  apiVersion: "2017-12-01",
  schema: { type: "object", description: "Represents a server.", fields: {
    id: { type: "string", readOnly: true, description: "Fully qualified resource ID for the resource. Ex - /subscriptions/{subscriptionId}/resourceGroups/{resourceGroupName}/providers/{resourceProviderNamespace}/{resourceType}/{resourceName}" },
    name: { type: "string", readOnly: true, description: "The name of the resource" },
    type: { type: "string", readOnly: true, description: "The type of the resource. E.g. \"Microsoft.Compute/virtualMachines\" or \"Microsoft.Storage/storageAccounts\"" },
    tags: { type: "map", description: "Resource tags.", items: { type: "string" } },
    location: { type: "string", required: true, description: "The geo-location where the resource lives" },
    identity: { type: "object", description: "The Azure Active Directory identity of the server.", fields: {
      principalId: { type: "string", readOnly: true, description: "The Azure Active Directory principal id." },
      type: { type: "string", enum: ["SystemAssigned"], description: "The identity type. Set this to 'SystemAssigned' in order to automatically create and assign an Azure Active Directory principal for the resource." },
      tenantId: { type: "string", readOnly: true, description: "The Azure Active Directory tenant id." },
    } },
    sku: { type: "object", description: "The SKU (pricing tier) of the server.", fields: {
      name: { type: "string", required: true, description: "The name of the sku, typically, tier + family + cores, e.g. B_Gen4_1, GP_Gen5_8." },
      tier: { type: "string", enum: ["Basic","GeneralPurpose","MemoryOptimized"], description: "The tier of the particular SKU, e.g. Basic." },
      capacity: { type: "number", description: "The scale up/out capacity, representing server's compute units." },
      size: { type: "string", description: "The size code, to be interpreted by resource as appropriate." },
      family: { type: "string", description: "The family of hardware." },
    } },
    properties: { type: "object", description: "Properties of the server.", fields: {
      administratorLogin: { type: "string", description: "The administrator's login name of a server. Can only be specified when the server is being created (and is required for creation)." },
      version: { type: "string", enum: ["9.5","9.6","10","10.0","10.2","11"], description: "Server version." },
      sslEnforcement: { type: "string", closed: true, enum: ["Enabled","Disabled"], description: "Enable ssl enforcement or not when connect to server." },
      minimalTlsVersion: { type: "string", enum: ["TLS1_0","TLS1_1","TLS1_2","TLSEnforcementDisabled"], description: "Enforce a minimal Tls version for the server." },
      byokEnforcement: { type: "string", readOnly: true, description: "Status showing whether the server data encryption is enabled with customer-managed keys." },
      infrastructureEncryption: { type: "string", enum: ["Enabled","Disabled"], description: "Status showing whether the server enabled infrastructure encryption." },
      userVisibleState: { type: "string", enum: ["Ready","Dropping","Disabled","Inaccessible"], description: "A state of a server that is visible to user." },
      fullyQualifiedDomainName: { type: "string", description: "The fully qualified domain name of a server." },
      earliestRestoreDate: { type: "string", format: "date-time", description: "Earliest restore point creation time (ISO8601 format)" },
      storageProfile: { type: "object", description: "Storage profile of a server.", fields: {
        backupRetentionDays: { type: "number", description: "Backup retention days for the server." },
        geoRedundantBackup: { type: "string", enum: ["Enabled","Disabled"], description: "Enable Geo-redundant or not for server backup." },
        storageMB: { type: "number", description: "Max storage allowed for a server." },
        storageAutogrow: { type: "string", enum: ["Enabled","Disabled"], description: "Enable Storage Auto Grow." },
      } },
      replicationRole: { type: "string", description: "The replication role of the server." },
      masterServerId: { type: "string", description: "The master server id of a replica server." },
      replicaCapacity: { type: "number", description: "The maximum number of replicas that a master server can have." },
      publicNetworkAccess: { type: "string", enum: ["Enabled","Disabled"], description: "Whether or not public network access is allowed for this server. Value is optional but if passed in, must be 'Enabled' or 'Disabled'" },
      privateEndpointConnections: { type: "array", readOnly: true, description: "List of private endpoint connections on a server", items: { type: "object", description: "A private endpoint connection under a server", fields: {
        id: { type: "string", readOnly: true, description: "Resource ID of the Private Endpoint Connection." },
        properties: { type: "object", readOnly: true, description: "Private endpoint connection properties", fields: {
          privateEndpoint: { type: "reference", description: "Private endpoint which the connection belongs to." },
          privateLinkServiceConnectionState: { type: "object", description: "Connection state of the private endpoint connection.", fields: {
            status: { type: "string", required: true, enum: ["Approved","Pending","Rejected","Disconnected"], description: "The private link service connection status." },
            description: { type: "string", required: true, description: "The private link service connection description." },
            actionsRequired: { type: "string", readOnly: true, enum: ["None"], description: "The actions required for private link service connection." },
          } },
          provisioningState: { type: "string", readOnly: true, enum: ["Approving","Ready","Dropping","Failed","Rejecting"], description: "State of the private endpoint connection." },
        } },
      } } },
      createMode: { type: "string", closed: true, enum: ["Default","PointInTimeRestore","GeoRestore","Replica"], description: "Polymorphic discriminator, which specifies the different types this object can be" },
      administratorLoginPassword: { type: "string", description: "The password of the administrator login. This value contains a credential. Consider obscuring before showing to users" },
      sourceServerId: { type: "string", description: "The source server id to restore from." },
      restorePointInTime: { type: "string", format: "date-time", description: "Restore point creation time (ISO8601 format), specifying the time to restore from." },
    } },
  } },
};
