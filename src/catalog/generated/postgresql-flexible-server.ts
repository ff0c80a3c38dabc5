// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-postgresql-flexible (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const PostgreSQLFlexibleServer: Generated = {
  apiVersion: "2025-08-01",
  schema: { type: "object", description: "Properties of a server.", fields: {
    id: { type: "string", readOnly: true, description: "Fully qualified resource ID for the resource. E.g. \"/subscriptions/{subscriptionId}/resourceGroups/{resourceGroupName}/providers/{resourceProviderNamespace}/{resourceType}/{resourceName}\"" },
    name: { type: "string", readOnly: true, description: "The name of the resource" },
    type: { type: "string", readOnly: true, description: "The type of the resource. E.g. \"Microsoft.Compute/virtualMachines\" or \"Microsoft.Storage/storageAccounts\"" },
    systemData: { type: "object", readOnly: true, description: "Azure Resource Manager metadata containing createdBy and modifiedBy information.", fields: {
      createdBy: { type: "string", description: "The identity that created the resource." },
      createdByType: { type: "string", enum: ["User","Application","ManagedIdentity","Key"], description: "The type of identity that created the resource." },
      createdAt: { type: "string", format: "date-time", description: "The timestamp of resource creation (UTC)." },
      lastModifiedBy: { type: "string", description: "The identity that last modified the resource." },
      lastModifiedByType: { type: "string", enum: ["User","Application","ManagedIdentity","Key"], description: "The type of identity that last modified the resource." },
      lastModifiedAt: { type: "string", format: "date-time", description: "The timestamp of resource last modification (UTC)" },
    } },
    tags: { type: "map", description: "Resource tags.", items: { type: "string" } },
    location: { type: "string", required: true, description: "The geo-location where the resource lives" },
    sku: { type: "object", description: "Compute tier and size of a server.", fields: {
      name: { type: "string", required: true, description: "Name by which is known a given compute size assigned to a server." },
      tier: { type: "string", required: true, enum: ["Burstable","GeneralPurpose","MemoryOptimized"], description: "Tier of the compute assigned to a server." },
    } },
    identity: { type: "object", description: "User assigned managed identities assigned to the server.", fields: {
      userAssignedIdentities: { type: "map", description: "Map of user assigned managed identities.", items: { type: "object", description: "User assigned managed identity associated with a server.", fields: {
        principalId: { type: "string", description: "Identifier of the object of the service principal associated to the user assigned managed identity." },
        clientId: { type: "string", description: "Identifier of the client of the service principal associated to the user assigned managed identity." },
      } } },
      principalId: { type: "string", description: "Identifier of the object of the service principal associated to the user assigned managed identity." },
      type: { type: "string", required: true, enum: ["None","UserAssigned","SystemAssigned","SystemAssigned,UserAssigned"], description: "Types of identities associated with a server." },
      tenantId: { type: "string", readOnly: true, description: "Identifier of the tenant of a server." },
    } },
    properties: { type: "object", fields: {
      administratorLogin: { type: "string", description: "Name of the login designated as the first password based administrator assigned to your instance of PostgreSQL. Must be specified the first time that you enable password based authentication on a server. Once set to a given value, it cannot be changed for the rest of the life of a server. If you disable password based authentication on a server which had it enabled, this password based role isn't deleted." },
      administratorLoginPassword: { type: "string", description: "Password assigned to the administrator login. As long as password authentication is enabled, this password can be changed at any time. This value contains a credential. Consider obscuring before showing to users" },
      version: { type: "string", enum: ["18","17","16","15","14","13","12","11"], description: "Major version of PostgreSQL database engine." },
      minorVersion: { type: "string", readOnly: true, description: "Minor version of PostgreSQL database engine." },
      state: { type: "string", readOnly: true, enum: ["Ready","Dropping","Disabled","Starting","Stopping","Stopped","Updating","Restarting","Inaccessible","Provisioning"], description: "Possible states of a server." },
      fullyQualifiedDomainName: { type: "string", readOnly: true, description: "Fully qualified domain name of a server." },
      storage: { type: "object", description: "Storage properties of a server.", fields: {
        storageSizeGB: { type: "number", description: "Size of storage assigned to a server." },
        autoGrow: { type: "string", enum: ["Enabled","Disabled"], description: "Flag to enable or disable the automatic growth of storage size of a server when available space is nearing zero and conditions allow for automatically growing storage size." },
        tier: { type: "string", enum: ["P1","P2","P3","P4","P6","P10","P15","P20","P30","P40","P50","P60","P70","P80"], description: "Storage tier of a server." },
        iops: { type: "number", description: "Maximum IOPS supported for storage. Required when type of storage is PremiumV2_LRS or UltraSSD_LRS." },
        throughput: { type: "number", description: "Maximum throughput supported for storage. Required when type of storage is PremiumV2_LRS or UltraSSD_LRS." },
        type: { type: "string", enum: ["Premium_LRS","PremiumV2_LRS","UltraSSD_LRS"], description: "Type of storage assigned to a server. Allowed values are Premium_LRS, PremiumV2_LRS, or UltraSSD_LRS. If not specified, it defaults to Premium_LRS." },
      } },
      authConfig: { type: "object", description: "Authentication configuration properties of a server.", fields: {
        activeDirectoryAuth: { type: "string", enum: ["Enabled","Disabled"], description: "Indicates if the server supports Microsoft Entra authentication." },
        passwordAuth: { type: "string", enum: ["Enabled","Disabled"], description: "Indicates if the server supports password based authentication." },
        tenantId: { type: "string", description: "Identifier of the tenant of the delegated resource." },
      } },
      dataEncryption: { type: "object", description: "Data encryption properties of a server.", fields: {
        primaryKeyURI: { type: "string", description: "URI of the key in Azure Key Vault used for data encryption of the primary storage associated to a server." },
        primaryUserAssignedIdentityId: { type: "string", description: "Identifier of the user assigned managed identity used to access the key in Azure Key Vault for data encryption of the primary storage associated to a server." },
        geoBackupKeyURI: { type: "string", description: "Identifier of the user assigned managed identity used to access the key in Azure Key Vault for data encryption of the geographically redundant storage associated to a server that is configured to support geographically redundant backups." },
        geoBackupUserAssignedIdentityId: { type: "string", description: "Identifier of the user assigned managed identity used to access the key in Azure Key Vault for data encryption of the geographically redundant storage associated to a server that is configured to support geographically redundant backups." },
        type: { type: "string", enum: ["SystemManaged","AzureKeyVault"], description: "Data encryption type used by a server." },
        primaryEncryptionKeyStatus: { type: "string", enum: ["Valid","Invalid"], description: "Status of key used by a server configured with data encryption based on customer managed key, to encrypt the primary storage associated to the server." },
        geoBackupEncryptionKeyStatus: { type: "string", enum: ["Valid","Invalid"], description: "Status of key used by a server configured with data encryption based on customer managed key, to encrypt the geographically redundant storage associated to the server when it is configured to support geographically redundant backups." },
      } },
      backup: { type: "object", description: "Backup properties of a server.", fields: {
        backupRetentionDays: { type: "number", description: "Backup retention days for the server." },
        geoRedundantBackup: { type: "string", enum: ["Enabled","Disabled"], description: "Indicates if the server is configured to create geographically redundant backups." },
        earliestRestoreDate: { type: "string", readOnly: true, format: "date-time", description: "Earliest restore point time (ISO8601 format) for a server." },
      } },
      network: { type: "object", description: "Network properties of a server. Only required if you want your server to be integrated into a virtual network provided by customer.", fields: {
        publicNetworkAccess: { type: "string", enum: ["Enabled","Disabled"], description: "Indicates if public network access is enabled or not. This is only supported for servers that are not integrated into a virtual network which is owned and provided by customer when server is deployed." },
        delegatedSubnetResourceId: { type: "string", description: "Resource identifier of the delegated subnet. Required during creation of a new server, in case you want the server to be integrated into your own virtual network. For an update operation, you only have to provide this property if you want to change the value assigned for the private DNS zone." },
        privateDnsZoneArmResourceId: { type: "string", description: "Identifier of the private DNS zone. Required during creation of a new server, in case you want the server to be integrated into your own virtual network. For an update operation, you only have to provide this property if you want to change the value assigned for the private DNS zone." },
      } },
      highAvailability: { type: "object", description: "High availability properties of a server.", fields: {
        mode: { type: "string", enum: ["ZoneRedundant","SameZone"], description: "High availability mode for a server." },
        state: { type: "string", readOnly: true, enum: ["NotEnabled","CreatingStandby","ReplicatingData","FailingOver","Healthy","RemovingStandby"], description: "Possible states of the standby server created when high availability is set to SameZone or ZoneRedundant." },
        standbyAvailabilityZone: { type: "string", description: "Availability zone associated to the standby server created when high availability is set to SameZone or ZoneRedundant." },
      } },
      maintenanceWindow: { type: "object", description: "Maintenance window properties of a server.", fields: {
        customWindow: { type: "string", description: "Indicates whether custom window is enabled or disabled." },
        startHour: { type: "number", description: "Start hour to be used for maintenance window." },
        startMinute: { type: "number", description: "Start minute to be used for maintenance window." },
        dayOfWeek: { type: "number", description: "Day of the week to be used for maintenance window." },
      } },
      sourceServerResourceId: { type: "string", description: "Identifier of the server to be used as the source of the new server. Required when 'createMode' is 'PointInTimeRestore', 'GeoRestore', 'Replica', or 'ReviveDropped'. This property is returned only when the target server is a read replica." },
      pointInTimeUTC: { type: "string", format: "date-time", description: "Creation time (in ISO8601 format) of the backup which you want to restore in the new server. It's required when 'createMode' is 'PointInTimeRestore', 'GeoRestore', or 'ReviveDropped'." },
      availabilityZone: { type: "string", description: "Availability zone of a server." },
      replicationRole: { type: "string", enum: ["None","Primary","AsyncReplica","GeoAsyncReplica"], description: "Role of the server in a replication set." },
      replicaCapacity: { type: "number", readOnly: true, description: "Maximum number of read replicas allowed for a server." },
      replica: { type: "object", description: "Read replica properties of a server. Required only in case that you want to promote a server.", fields: {
        role: { type: "string", enum: ["None","Primary","AsyncReplica","GeoAsyncReplica"], description: "Role of the server in a replication set." },
        capacity: { type: "number", readOnly: true, description: "Maximum number of read replicas allowed for a server." },
        replicationState: { type: "string", readOnly: true, enum: ["Active","Catchup","Provisioning","Updating","Broken","Reconfiguring"], description: "Indicates the replication state of a read replica. This property is returned only when the target server is a read replica. Possible values are Active, Broken, Catchup, Provisioning, Reconfiguring, and Updating" },
        promoteMode: { type: "string", enum: ["Standalone","Switchover"], description: "Type of operation to apply on the read replica. This property is write only. Standalone means that the read replica will be promoted to a standalone server, and will become a completely independent entity from the replication set. Switchover means that the read replica will roles with the primary server." },
        promoteOption: { type: "string", enum: ["Planned","Forced"], description: "Data synchronization option to use when processing the operation specified in the promoteMode property. This property is write only." },
      } },
      createMode: { type: "string", enum: ["Default","Create","Update","PointInTimeRestore","GeoRestore","Replica","ReviveDropped"], description: "Creation mode of a new server." },
      privateEndpointConnections: { type: "array", readOnly: true, description: "List of private endpoint connections associated with the specified server.", items: { type: "reference" } },
      cluster: { type: "object", description: "Cluster properties of a server.", fields: {
        clusterSize: { type: "number", description: "Number of nodes assigned to the elastic cluster." },
        defaultDatabaseName: { type: "string", description: "Default database name for the elastic cluster." },
      } },
    } },
  } },
};
