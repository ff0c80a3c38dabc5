// Written by "npm run generate". Do not edit.
// Shape and descriptions come from @azure/arm-containerservice (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const ManagedCluster: Generated = {
  apiVersion: "2026-04-01",
  schema: { type: "object", description: "Managed cluster.", fields: {
    id: { type: "string", readOnly: true, description: "Fully qualified resource ID for the resource. Ex - /subscriptions/{subscriptionId}/resourceGroups/{resourceGroupName}/providers/{resourceProviderNamespace}/{resourceType}/{resourceName}" },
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
    eTag: { type: "string", readOnly: true, description: "If eTag is provided in the response body, it may also be provided as a header per the normal etag convention. Entity tags are used for comparing two or more entities from the same requested resource. HTTP/1.1 uses entity tags in the etag (section 14.19), If-Match (section 14.24), If-None-Match (section 14.26), and If-Range (section 14.27) header fields." },
    sku: { type: "object", description: "The managed cluster SKU.", fields: {
      name: { type: "string", enum: ["Base","Automatic"], description: "The name of a managed cluster SKU." },
      tier: { type: "string", enum: ["Premium","Standard","Free"], description: "The tier of a managed cluster SKU. If not specified, the default is 'Free'. See [AKS Pricing Tier](https://learn.microsoft.com/azure/aks/free-standard-pricing-tiers) for more details." },
    } },
    extendedLocation: { type: "object", description: "The extended location of the Virtual Machine.", fields: {
      name: { type: "string", description: "The name of the extended location." },
      type: { type: "string", enum: ["EdgeZone"], description: "The type of the extended location." },
    } },
    identity: { type: "object", description: "The identity of the managed cluster, if configured.", fields: {
      principalId: { type: "string", readOnly: true, description: "The principal id of the system assigned identity which is used by master components." },
      tenantId: { type: "string", readOnly: true, description: "The tenant id of the system assigned identity which is used by master components." },
      type: { type: "string", enum: ["SystemAssigned","UserAssigned","None"], description: "The type of identity used for the managed cluster. For more information see [use managed identities in AKS](https://docs.microsoft.com/azure/aks/use-managed-identity)." },
      delegatedResources: { type: "map", description: "The delegated identity resources assigned to this managed cluster. This can only be set by another Azure Resource Provider, and managed cluster only accept one delegated identity resource. Internal use only.", items: { type: "object", description: "Delegated resource properties - internal use only.", fields: {
        resourceId: { type: "string", description: "The ARM resource id of the delegated resource - internal use only." },
        tenantId: { type: "string", description: "The tenant id of the delegated resource - internal use only." },
        referralResource: { type: "string", description: "The delegation id of the referral delegation (optional) - internal use only." },
        location: { type: "string", description: "The source resource location - internal use only." },
      } } },
      userAssignedIdentities: { type: "map", description: "The user identity associated with the managed cluster. This identity will be used in control plane. Only one user assigned identity is allowed. The keys must be ARM resource IDs in the form: '/subscriptions/{subscriptionId}/resourceGroups/{resourceGroupName}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/{identityName}'.", items: { type: "object", description: "User assigned identity properties.", fields: {
        principalId: { type: "string", readOnly: true, description: "The principal id of user assigned identity." },
        clientId: { type: "string", readOnly: true, description: "The client id of user assigned identity." },
      } } },
    } },
    kind: { type: "string", description: "This is primarily used to expose different UI experiences in the portal for different kinds" },
    properties: { type: "object", fields: {
      provisioningState: { type: "string", readOnly: true, description: "The current provisioning state." },
      powerState: { type: "object", readOnly: true, description: "The Power State of the cluster.", fields: {
        code: { type: "string", enum: ["Running","Stopped"], description: "Tells whether the cluster is Running or Stopped" },
      } },
      maxAgentPools: { type: "number", readOnly: true, description: "The max number of agent pools for the managed cluster." },
      kubernetesVersion: { type: "string", description: "The version of Kubernetes specified by the user. Both patch version <major.minor.patch> (e.g. 1.20.13) and <major.minor> (e.g. 1.20) are supported. When <major.minor> is specified, the latest supported GA patch version is chosen automatically. Updating the cluster with the same <major.minor> once it has been created (e.g. 1.14.x -> 1.14) will not trigger an upgrade, even if a newer patch version is available. When you upgrade a supported AKS cluster, Kubernetes minor versions cannot be skipped. All upgrades must be performed sequentially by major version number. For example, upgrades between 1.14.x -> 1.15.x or 1.15.x -> 1.16.x are allowed, however 1.14.x -> 1.16.x is not allowed. See [upgrading an AKS cluster](https://docs.microsoft.com/azure/aks/upgrade-cluster) for more details." },
      currentKubernetesVersion: { type: "string", readOnly: true, description: "The version of Kubernetes the Managed Cluster is running. If kubernetesVersion was a fully specified version <major.minor.patch>, this field will be exactly equal to it. If kubernetesVersion was <major.minor>, this field will contain the full <major.minor.patch> version being used." },
      dnsPrefix: { type: "string", description: "The DNS prefix of the Managed Cluster. This cannot be updated once the Managed Cluster has been created." },
      fqdnSubdomain: { type: "string", description: "The FQDN subdomain of the private cluster with custom private dns zone. This cannot be updated once the Managed Cluster has been created." },
      fqdn: { type: "string", readOnly: true, description: "The FQDN of the master pool." },
      privateFQDN: { type: "string", readOnly: true, description: "The FQDN of private cluster." },
      azurePortalFQDN: { type: "string", readOnly: true, description: "The special FQDN used by the Azure Portal to access the Managed Cluster. This FQDN is for use only by the Azure Portal and should not be used by other clients. The Azure Portal requires certain Cross-Origin Resource Sharing (CORS) headers to be sent in some responses, which Kubernetes APIServer doesn't handle by default. This special FQDN supports CORS, allowing the Azure Portal to function properly." },
      agentPoolProfiles: { type: "array", description: "The agent pool properties.", items: { type: "object", description: "Profile for the container service agent pool.", fields: {
        eTag: { type: "string", readOnly: true, description: "Unique read-only string used to implement optimistic concurrency. The eTag value will change when the resource is updated. Specify an if-match or if-none-match header with the eTag value for a subsequent request to enable optimistic concurrency per the normal eTag convention." },
        count: { type: "number", description: "Number of agents (VMs) to host docker containers. Allowed values must be in the range of 0 to 1000 (inclusive) for user pools and in the range of 1 to 1000 (inclusive) for system pools. The default value is 1." },
        vmSize: { type: "string", description: "The size of the agent pool VMs. VM size availability varies by region. If a node contains insufficient compute resources (memory, cpu, etc) pods might fail to run correctly. For more details on restricted VM sizes, see: https://docs.microsoft.com/azure/aks/quotas-skus-regions" },
        osDiskSizeGB: { type: "number", description: "OS Disk Size in GB to be used to specify the disk size for every machine in the master/agent pool. If you specify 0, it will apply the default osDisk size according to the vmSize specified." },
        osDiskType: { type: "string", enum: ["Managed","Ephemeral"], description: "The OS disk type to be used for machines in the agent pool. The default is 'Ephemeral' if the VM supports it and has a cache disk larger than the requested OSDiskSizeGB. Otherwise, defaults to 'Managed'. May not be changed after creation. For more information see [Ephemeral OS](https://docs.microsoft.com/azure/aks/cluster-configuration#ephemeral-os)." },
        kubeletDiskType: { type: "string", enum: ["OS","Temporary"], description: "Determines the placement of emptyDir volumes, container runtime data root, and Kubelet ephemeral storage." },
        workloadRuntime: { type: "string", enum: ["OCIContainer","WasmWasi","KataVmIsolation"], description: "Determines the type of workload a node can run." },
        messageOfTheDay: { type: "string", description: "Message of the day for Linux nodes, base64-encoded. A base64-encoded string which will be written to /etc/motd after decoding. This allows customization of the message of the day for Linux nodes. It must not be specified for Windows nodes. It must be a static string (i.e., will be printed raw and not be executed as a script)." },
        vnetSubnetID: { type: "string", description: "The ID of the subnet which agent pool nodes and optionally pods will join on startup. If this is not specified, a VNET and subnet will be generated and used. If no podSubnetID is specified, this applies to nodes and pods, otherwise it applies to just nodes. This is of the form: /subscriptions/{subscriptionId}/resourceGroups/{resourceGroupName}/providers/Microsoft.Network/virtualNetworks/{virtualNetworkName}/subnets/{subnetName}" },
        podSubnetID: { type: "string", description: "The ID of the subnet which pods will join when launched. If omitted, pod IPs are statically assigned on the node subnet (see vnetSubnetID for more details). This is of the form: /subscriptions/{subscriptionId}/resourceGroups/{resourceGroupName}/providers/Microsoft.Network/virtualNetworks/{virtualNetworkName}/subnets/{subnetName}" },
        podIPAllocationMode: { type: "string", enum: ["DynamicIndividual","StaticBlock"], description: "Pod IP Allocation Mode. The IP allocation mode for pods in the agent pool. Must be used with podSubnetId. The default is 'DynamicIndividual'." },
        maxPods: { type: "number", description: "The maximum number of pods that can run on a node." },
        osType: { type: "string", enum: ["Linux","Windows"], description: "The operating system type. The default is Linux." },
        osSKU: { type: "string", enum: ["Ubuntu","AzureLinux","AzureLinux3","CBLMariner","Windows2019","Windows2022","Ubuntu2204","Windows2025","Ubuntu2404","AzureContainerLinux"], description: "Specifies the OS SKU used by the agent pool. The default is Ubuntu if OSType is Linux. The default is Windows2019 when Kubernetes <= 1.24 or Windows2022 when Kubernetes >= 1.25 if OSType is Windows." },
        maxCount: { type: "number", description: "The maximum number of nodes for auto-scaling" },
        minCount: { type: "number", description: "The minimum number of nodes for auto-scaling" },
        enableAutoScaling: { type: "boolean", description: "Whether to enable auto-scaler" },
        scaleDownMode: { type: "string", enum: ["Delete","Deallocate"], description: "The scale down mode to use when scaling the Agent Pool. This also effects the cluster autoscaler behavior. If not specified, it defaults to Delete." },
        type: { type: "string", enum: ["VirtualMachineScaleSets","AvailabilitySet","VirtualMachines"], description: "The type of Agent Pool." },
        mode: { type: "string", enum: ["System","User","Gateway"], description: "The mode of an agent pool. A cluster must have at least one 'System' Agent Pool at all times. For additional information on agent pool restrictions and best practices, see: https://docs.microsoft.com/azure/aks/use-system-pools" },
        orchestratorVersion: { type: "string", description: "The version of Kubernetes specified by the user. Both patch version <major.minor.patch> (e.g. 1.20.13) and <major.minor> (e.g. 1.20) are supported. When <major.minor> is specified, the latest supported GA patch version is chosen automatically. Updating the cluster with the same <major.minor> once it has been created (e.g. 1.14.x -> 1.14) will not trigger an upgrade, even if a newer patch version is available. As a best practice, you should upgrade all node pools in an AKS cluster to the same Kubernetes version. The node pool version must have the same major version as the control plane. The node pool minor version must be within two minor versions of the control plane version. The node pool version cannot be greater than the control plane version. For more information see [upgrading a node pool](https://docs.microsoft.com/azure/aks/use-multiple-node-pools#upgrade-a-node-pool)." },
        currentOrchestratorVersion: { type: "string", readOnly: true, description: "The version of Kubernetes the Agent Pool is running. If orchestratorVersion is a fully specified version <major.minor.patch>, this field will be exactly equal to it. If orchestratorVersion is <major.minor>, this field will contain the full <major.minor.patch> version being used." },
        nodeImageVersion: { type: "string", description: "The version of the node image. Setting this value triggers an agentPool rollback. Only values from `recentlyUsedVersions` are allowed." },
        upgradeSettings: { type: "object", description: "Settings for upgrading the agentpool", fields: {
          maxSurge: { type: "string", description: "The maximum number or percentage of nodes that are surged during upgrade. This can either be set to an integer (e.g. '5') or a percentage (e.g. '50%'). If a percentage is specified, it is the percentage of the total agent pool size at the time of the upgrade. For percentages, fractional nodes are rounded up. If not specified, the default is 10%. For more information, including best practices, see: https://learn.microsoft.com/en-us/azure/aks/upgrade-cluster" },
          maxUnavailable: { type: "string", description: "The maximum number or percentage of nodes that can be simultaneously unavailable during upgrade. This can either be set to an integer (e.g. '1') or a percentage (e.g. '5%'). If a percentage is specified, it is the percentage of the total agent pool size at the time of the upgrade. For percentages, fractional nodes are rounded up. If not specified, the default is 0. For more information, including best practices, see: https://learn.microsoft.com/en-us/azure/aks/upgrade-cluster" },
          drainTimeoutInMinutes: { type: "number", description: "The drain timeout for a node. The amount of time (in minutes) to wait on eviction of pods and graceful termination per node. This eviction wait time honors waiting on pod disruption budgets. If this time is exceeded, the upgrade fails. If not specified, the default is 30 minutes." },
          nodeSoakDurationInMinutes: { type: "number", description: "The soak duration for a node. The amount of time (in minutes) to wait after draining a node and before reimaging it and moving on to next node. If not specified, the default is 0 minutes." },
          undrainableNodeBehavior: { type: "string", enum: ["Cordon","Schedule"], description: "Defines the behavior for undrainable nodes during upgrade. The most common cause of undrainable nodes is Pod Disruption Budgets (PDBs), but other issues, such as pod termination grace period is exceeding the remaining per-node drain timeout or pod is still being in a running state, can also cause undrainable nodes." },
        } },
        provisioningState: { type: "string", readOnly: true, description: "The current deployment or provisioning state." },
        powerState: { type: "object", description: "Whether the Agent Pool is running or stopped. When an Agent Pool is first created it is initially Running. The Agent Pool can be stopped by setting this field to Stopped. A stopped Agent Pool stops all of its VMs and does not accrue billing charges. An Agent Pool can only be stopped if it is Running and provisioning state is Succeeded", fields: {
          code: { type: "string", enum: ["Running","Stopped"], description: "Tells whether the cluster is Running or Stopped" },
        } },
        availabilityZones: { type: "array", description: "The list of Availability zones to use for nodes. This can only be specified if the AgentPoolType property is 'VirtualMachineScaleSets'.", items: { type: "string" } },
        enableNodePublicIP: { type: "boolean", description: "Whether each node is allocated its own public IP. Some scenarios may require nodes in a node pool to receive their own dedicated public IP addresses. A common scenario is for gaming workloads, where a console needs to make a direct connection to a cloud virtual machine to minimize hops. For more information see [assigning a public IP per node](https://docs.microsoft.com/azure/aks/use-multiple-node-pools#assign-a-public-ip-per-node-for-your-node-pools). The default is false." },
        nodePublicIPPrefixID: { type: "string", description: "The public IP prefix ID which VM nodes should use IPs from. This is of the form: /subscriptions/{subscriptionId}/resourceGroups/{resourceGroupName}/providers/Microsoft.Network/publicIPPrefixes/{publicIPPrefixName}" },
        scaleSetPriority: { type: "string", enum: ["Spot","Regular"], description: "The Virtual Machine Scale Set priority." },
        scaleSetEvictionPolicy: { type: "string", enum: ["Delete","Deallocate"], description: "The Virtual Machine Scale Set eviction policy. The eviction policy specifies what to do with the VM when it is evicted. The default is Delete. For more information about eviction see [spot VMs](https://docs.microsoft.com/azure/virtual-machines/spot-vms)" },
        spotMaxPrice: { type: "number", description: "The max price (in US Dollars) you are willing to pay for spot instances. Possible values are any decimal value greater than zero or -1 which indicates default price to be up-to on-demand. Possible values are any decimal value greater than zero or -1 which indicates the willingness to pay any on-demand price. For more details on spot pricing, see [spot VMs pricing](https://docs.microsoft.com/azure/virtual-machines/spot-vms#pricing)" },
        tags: { type: "map", description: "The tags to be persisted on the agent pool virtual machine scale set.", items: { type: "string" } },
        nodeLabels: { type: "map", description: "The node labels to be persisted across all nodes in agent pool.", items: { type: "string" } },
        nodeTaints: { type: "array", description: "The taints added to new nodes during node pool create and scale. For example, key=value:NoSchedule.", items: { type: "string" } },
        proximityPlacementGroupID: { type: "string", description: "The ID for Proximity Placement Group." },
        kubeletConfig: { type: "object", description: "The Kubelet configuration on the agent pool nodes.", fields: {
          cpuManagerPolicy: { type: "string", description: "The CPU Manager policy to use. The default is 'none'. See [Kubernetes CPU management policies](https://kubernetes.io/docs/tasks/administer-cluster/cpu-management-policies/#cpu-management-policies) for more information. Allowed values are 'none' and 'static'." },
          cpuCfsQuota: { type: "boolean", description: "If CPU CFS quota enforcement is enabled for containers that specify CPU limits. The default is true." },
          cpuCfsQuotaPeriod: { type: "string", description: "The CPU CFS quota period value. The default is '100ms.' Valid values are a sequence of decimal numbers with an optional fraction and a unit suffix. For example: '300ms', '2h45m'. Supported units are 'ns', 'us', 'ms', 's', 'm', and 'h'." },
          imageGcHighThreshold: { type: "number", description: "The percent of disk usage after which image garbage collection is always run. To disable image garbage collection, set to 100. The default is 85%" },
          imageGcLowThreshold: { type: "number", description: "The percent of disk usage before which image garbage collection is never run. This cannot be set higher than imageGcHighThreshold. The default is 80%" },
          topologyManagerPolicy: { type: "string", description: "The Topology Manager policy to use. For more information see [Kubernetes Topology Manager](https://kubernetes.io/docs/tasks/administer-cluster/topology-manager). The default is 'none'. Allowed values are 'none', 'best-effort', 'restricted', and 'single-numa-node'." },
          allowedUnsafeSysctls: { type: "array", description: "Allowed list of unsafe sysctls or unsafe sysctl patterns (ending in `*`).", items: { type: "string" } },
          failSwapOn: { type: "boolean", description: "If set to true it will make the Kubelet fail to start if swap is enabled on the node." },
          containerLogMaxSizeMB: { type: "number", description: "The maximum size (e.g. 10Mi) of container log file before it is rotated." },
          containerLogMaxFiles: { type: "number", description: "The maximum number of container log files that can be present for a container. The number must be ≥ 2." },
          podMaxPids: { type: "number", description: "The maximum number of processes per pod." },
        } },
        linuxOSConfig: { type: "object", description: "The OS configuration of Linux agent nodes.", fields: {
          sysctls: { type: "object", description: "Sysctl settings for Linux agent nodes.", fields: {
            netCoreSomaxconn: { type: "number", description: "Sysctl setting net.core.somaxconn." },
            netCoreNetdevMaxBacklog: { type: "number", description: "Sysctl setting net.core.netdev_max_backlog." },
            netCoreRmemDefault: { type: "number", description: "Sysctl setting net.core.rmem_default." },
            netCoreRmemMax: { type: "number", description: "Sysctl setting net.core.rmem_max." },
            netCoreWmemDefault: { type: "number", description: "Sysctl setting net.core.wmem_default." },
            netCoreWmemMax: { type: "number", description: "Sysctl setting net.core.wmem_max." },
            netCoreOptmemMax: { type: "number", description: "Sysctl setting net.core.optmem_max." },
            netIpv4TcpMaxSynBacklog: { type: "number", description: "Sysctl setting net.ipv4.tcp_max_syn_backlog." },
            netIpv4TcpMaxTwBuckets: { type: "number", description: "Sysctl setting net.ipv4.tcp_max_tw_buckets." },
            netIpv4TcpFinTimeout: { type: "number", description: "Sysctl setting net.ipv4.tcp_fin_timeout." },
            netIpv4TcpKeepaliveTime: { type: "number", description: "Sysctl setting net.ipv4.tcp_keepalive_time." },
            netIpv4TcpKeepaliveProbes: { type: "number", description: "Sysctl setting net.ipv4.tcp_keepalive_probes." },
            netIpv4TcpkeepaliveIntvl: { type: "number", description: "Sysctl setting net.ipv4.tcp_keepalive_intvl." },
            netIpv4TcpTwReuse: { type: "boolean", description: "Sysctl setting net.ipv4.tcp_tw_reuse." },
            netIpv4IpLocalPortRange: { type: "string", description: "Sysctl setting net.ipv4.ip_local_port_range." },
            netIpv4NeighDefaultGcThresh1: { type: "number", description: "Sysctl setting net.ipv4.neigh.default.gc_thresh1." },
            netIpv4NeighDefaultGcThresh2: { type: "number", description: "Sysctl setting net.ipv4.neigh.default.gc_thresh2." },
            netIpv4NeighDefaultGcThresh3: { type: "number", description: "Sysctl setting net.ipv4.neigh.default.gc_thresh3." },
            netNetfilterNfConntrackMax: { type: "number", description: "Sysctl setting net.netfilter.nf_conntrack_max." },
            netNetfilterNfConntrackBuckets: { type: "number", description: "Sysctl setting net.netfilter.nf_conntrack_buckets." },
            fsInotifyMaxUserWatches: { type: "number", description: "Sysctl setting fs.inotify.max_user_watches." },
            fsFileMax: { type: "number", description: "Sysctl setting fs.file-max." },
            fsAioMaxNr: { type: "number", description: "Sysctl setting fs.aio-max-nr." },
            fsNrOpen: { type: "number", description: "Sysctl setting fs.nr_open." },
            kernelThreadsMax: { type: "number", description: "Sysctl setting kernel.threads-max." },
            vmMaxMapCount: { type: "number", description: "Sysctl setting vm.max_map_count." },
            vmSwappiness: { type: "number", description: "Sysctl setting vm.swappiness." },
            vmVfsCachePressure: { type: "number", description: "Sysctl setting vm.vfs_cache_pressure." },
          } },
          transparentHugePageEnabled: { type: "string", description: "Whether transparent hugepages are enabled. Valid values are 'always', 'madvise', and 'never'. The default is 'always'. For more information see [Transparent Hugepages](https://www.kernel.org/doc/html/latest/admin-guide/mm/transhuge.html#admin-guide-transhuge)." },
          transparentHugePageDefrag: { type: "string", description: "Whether the kernel should make aggressive use of memory compaction to make more hugepages available. Valid values are 'always', 'defer', 'defer+madvise', 'madvise' and 'never'. The default is 'madvise'. For more information see [Transparent Hugepages](https://www.kernel.org/doc/html/latest/admin-guide/mm/transhuge.html#admin-guide-transhuge)." },
          swapFileSizeMB: { type: "number", description: "The size in MB of a swap file that will be created on each node." },
        } },
        enableEncryptionAtHost: { type: "boolean", description: "Whether to enable host based OS and data drive encryption. This is only supported on certain VM sizes and in certain Azure regions. For more information, see: https://docs.microsoft.com/azure/aks/enable-host-encryption" },
        enableUltraSSD: { type: "boolean", description: "Whether to enable UltraSSD" },
        enableFIPS: { type: "boolean", description: "Whether to use a FIPS-enabled OS. See [Add a FIPS-enabled node pool](https://docs.microsoft.com/azure/aks/use-multiple-node-pools#add-a-fips-enabled-node-pool-preview) for more details." },
        gpuInstanceProfile: { type: "string", enum: ["MIG1g","MIG2g","MIG3g","MIG4g","MIG7g"], description: "GPUInstanceProfile to be used to specify GPU MIG instance profile for supported GPU VM SKU." },
        creationData: { type: "object", description: "CreationData to be used to specify the source Snapshot ID if the node pool will be created/upgraded using a snapshot.", fields: {
          sourceResourceId: { type: "string", description: "This is the ARM ID of the source object to be used to create the target object." },
        } },
        capacityReservationGroupID: { type: "string", description: "The fully qualified resource ID of the Capacity Reservation Group to provide virtual machines from a reserved group of Virtual Machines. This is of the form: '/subscriptions/{subscriptionId}/resourcegroups/{resourceGroupName}/providers/Microsoft.Compute/capacityreservationgroups/{capacityReservationGroupName}' Customers use it to create an agentpool with a specified CRG. For more information see [Capacity Reservation](https://learn.microsoft.com/en-us/azure/virtual-machines/capacity-reservation-overview)" },
        hostGroupID: { type: "string", description: "The fully qualified resource ID of the Dedicated Host Group to provision virtual machines from, used only in creation scenario and not allowed to changed once set. This is of the form: /subscriptions/{subscriptionId}/resourceGroups/{resourceGroupName}/providers/Microsoft.Compute/hostGroups/{hostGroupName}. For more information see [Azure dedicated hosts](https://docs.microsoft.com/azure/virtual-machines/dedicated-hosts)." },
        networkProfile: { type: "object", description: "Network-related settings of an agent pool.", fields: {
          nodePublicIPTags: { type: "array", description: "IPTags of instance-level public IPs.", items: { type: "object", description: "Contains the IPTag associated with the object.", fields: {
            ipTagType: { type: "string", description: "The IP tag type. Example: RoutingPreference." },
            tag: { type: "string", description: "The value of the IP tag associated with the public IP. Example: Internet." },
          } } },
          allowedHostPorts: { type: "array", description: "The port ranges that are allowed to access. The specified ranges are allowed to overlap.", items: { type: "object", description: "The port range.", fields: {
            portStart: { type: "number", description: "The minimum port that is included in the range. It should be ranged from 1 to 65535, and be less than or equal to portEnd." },
            portEnd: { type: "number", description: "The maximum port that is included in the range. It should be ranged from 1 to 65535, and be greater than or equal to portStart." },
            protocol: { type: "string", enum: ["TCP","UDP"], description: "The network protocol of the port." },
          } } },
          applicationSecurityGroups: { type: "array", description: "The IDs of the application security groups which agent pool will associate when created.", items: { type: "string" } },
        } },
        windowsProfile: { type: "object", description: "The Windows agent pool's specific profile.", fields: {
          disableOutboundNat: { type: "boolean", description: "Whether to disable OutboundNAT in windows nodes. The default value is false. Outbound NAT can only be disabled if the cluster outboundType is NAT Gateway and the Windows agent pool does not have node public IP enabled." },
        } },
        securityProfile: { type: "object", description: "The security settings of an agent pool.", fields: {
          enableVTPM: { type: "boolean", description: "vTPM is a Trusted Launch feature for configuring a dedicated secure vault for keys and measurements held locally on the node. For more details, see aka.ms/aks/trustedlaunch. If not specified, the default is false." },
          enableSecureBoot: { type: "boolean", description: "Secure Boot is a feature of Trusted Launch which ensures that only signed operating systems and drivers can boot. For more details, see aka.ms/aks/trustedlaunch. If not specified, the default is false." },
          sshAccess: { type: "string", enum: ["LocalUser","Disabled"], description: "SSH access method of an agent pool." },
        } },
        gpuProfile: { type: "object", description: "GPU settings for the Agent Pool.", fields: {
          driver: { type: "string", enum: ["Install","None"], description: "Whether to install GPU drivers. When it's not specified, default is Install." },
        } },
        gatewayProfile: { type: "object", description: "Profile specific to a managed agent pool in Gateway mode. This field cannot be set if agent pool mode is not Gateway.", fields: {
          publicIPPrefixSize: { type: "number", description: "The Gateway agent pool associates one public IPPrefix for each static egress gateway to provide public egress. The size of Public IPPrefix should be selected by the user. Each node in the agent pool is assigned with one IP from the IPPrefix. The IPPrefix size thus serves as a cap on the size of the Gateway agent pool. Due to Azure public IPPrefix size limitation, the valid value range is [28, 31] (/31 = 2 nodes/IPs, /30 = 4 nodes/IPs, /29 = 8 nodes/IPs, /28 = 16 nodes/IPs). The default value is 31." },
        } },
        artifactStreamingProfile: { type: "object", description: "Configuration for using artifact streaming on AKS.", fields: {
          enabled: { type: "boolean", description: "Artifact streaming speeds up the cold-start of containers on a node through on-demand image loading. To use this feature, container images must also enable artifact streaming on ACR. If not specified, the default is false." },
        } },
        virtualMachinesProfile: { type: "object", description: "Specifications on VirtualMachines agent pool.", fields: {
          scale: { type: "object", description: "Specifications on how to scale a VirtualMachines agent pool.", fields: {
            manual: { type: "array", description: "Specifications on how to scale the VirtualMachines agent pool to a fixed size.", items: { type: "object", description: "Specifications on number of machines.", fields: {
              size: { type: "string", description: "VM size that AKS will use when creating and scaling e.g. 'Standard_E4s_v3', 'Standard_E16s_v3' or 'Standard_D16s_v5'." },
              count: { type: "number", description: "Number of nodes." },
            } } },
          } },
        } },
        virtualMachineNodesStatus: { type: "array", description: "The status of nodes in a VirtualMachines agent pool.", items: { type: "object", description: "Current status on a group of nodes of the same vm size.", fields: {
          size: { type: "string", description: "The VM size of the agents used to host this group of nodes." },
          count: { type: "number", description: "Number of nodes." },
        } } },
        status: { type: "object", description: "Contains read-only information about the Agent Pool.", fields: {
          provisioningError: { type: "object", readOnly: true, description: "The error detail information of the agent pool. Preserves the detailed info of failure. If there was no error, this field is omitted.", fields: {
            code: { type: "string", readOnly: true, description: "The error code." },
            message: { type: "string", readOnly: true, description: "The error message." },
            target: { type: "string", readOnly: true, description: "The error target." },
            details: { type: "array", readOnly: true, description: "The error details.", items: { type: "any" } },
            additionalInfo: { type: "array", readOnly: true, description: "The error additional info.", items: { type: "object", description: "The resource management error additional info.", fields: {
              type: { type: "string", readOnly: true, description: "The additional info type." },
              info: { type: "any", readOnly: true, description: "The additional info." },
            } } },
          } },
        } },
        localDNSProfile: { type: "object", description: "Configures the per-node local DNS, with VnetDNS and KubeDNS overrides. LocalDNS helps improve performance and reliability of DNS resolution in an AKS cluster. For more details see aka.ms/aks/localdns.", fields: {
          mode: { type: "string", enum: ["Preferred","Required","Disabled"], description: "Mode of enablement for localDNS." },
          state: { type: "string", readOnly: true, enum: ["Enabled","Disabled"], description: "System-generated state of localDNS." },
          vnetDNSOverrides: { type: "map", description: "VnetDNS overrides apply to DNS traffic from pods with dnsPolicy:default or kubelet (referred to as VnetDNS traffic).", items: { type: "object", description: "Overrides for localDNS profile.", fields: {
            queryLogging: { type: "string", enum: ["Error","Log"], description: "Log level for DNS queries in localDNS." },
            protocol: { type: "string", enum: ["PreferUDP","ForceTCP"], description: "Enforce TCP or prefer UDP protocol for connections from localDNS to upstream DNS server." },
            forwardDestination: { type: "string", enum: ["ClusterCoreDNS","VnetDNS"], description: "Destination server for DNS queries to be forwarded from localDNS." },
            forwardPolicy: { type: "string", enum: ["Sequential","RoundRobin","Random"], description: "Forward policy for selecting upstream DNS server. See [forward plugin](https://coredns.io/plugins/forward) for more information." },
            maxConcurrent: { type: "number", description: "Maximum number of concurrent queries. See [forward plugin](https://coredns.io/plugins/forward) for more information." },
            cacheDurationInSeconds: { type: "number", description: "Cache max TTL in seconds. See [cache plugin](https://coredns.io/plugins/cache) for more information." },
            serveStaleDurationInSeconds: { type: "number", description: "Serve stale duration in seconds. See [cache plugin](https://coredns.io/plugins/cache) for more information." },
            serveStale: { type: "string", enum: ["Verify","Immediate","Disable"], description: "Policy for serving stale data. See [cache plugin](https://coredns.io/plugins/cache) for more information." },
          } } },
          kubeDNSOverrides: { type: "map", description: "KubeDNS overrides apply to DNS traffic from pods with dnsPolicy:ClusterFirst (referred to as KubeDNS traffic).", items: { type: "object", description: "Overrides for localDNS profile.", fields: {
            queryLogging: { type: "string", enum: ["Error","Log"], description: "Log level for DNS queries in localDNS." },
            protocol: { type: "string", enum: ["PreferUDP","ForceTCP"], description: "Enforce TCP or prefer UDP protocol for connections from localDNS to upstream DNS server." },
            forwardDestination: { type: "string", enum: ["ClusterCoreDNS","VnetDNS"], description: "Destination server for DNS queries to be forwarded from localDNS." },
            forwardPolicy: { type: "string", enum: ["Sequential","RoundRobin","Random"], description: "Forward policy for selecting upstream DNS server. See [forward plugin](https://coredns.io/plugins/forward) for more information." },
            maxConcurrent: { type: "number", description: "Maximum number of concurrent queries. See [forward plugin](https://coredns.io/plugins/forward) for more information." },
            cacheDurationInSeconds: { type: "number", description: "Cache max TTL in seconds. See [cache plugin](https://coredns.io/plugins/cache) for more information." },
            serveStaleDurationInSeconds: { type: "number", description: "Serve stale duration in seconds. See [cache plugin](https://coredns.io/plugins/cache) for more information." },
            serveStale: { type: "string", enum: ["Verify","Immediate","Disable"], description: "Policy for serving stale data. See [cache plugin](https://coredns.io/plugins/cache) for more information." },
          } } },
        } },
        name: { type: "string", required: true, description: "Unique name of the agent pool profile in the context of the subscription and resource group. Windows agent pool names must be 6 characters or less." },
      } } },
      linuxProfile: { type: "object", description: "The profile for Linux VMs in the Managed Cluster.", fields: {
        adminUsername: { type: "string", required: true, description: "The administrator username to use for Linux VMs." },
        ssh: { type: "object", required: true, description: "The SSH configuration for Linux-based VMs running on Azure.", fields: {
          publicKeys: { type: "array", required: true, description: "The list of SSH public keys used to authenticate with Linux-based VMs. A maximum of 1 key may be specified.", items: { type: "object", description: "Contains information about SSH certificate public key data.", fields: {
            keyData: { type: "string", required: true, description: "Certificate public key used to authenticate with VMs through SSH. The certificate must be in PEM format with or without headers." },
          } } },
        } },
      } },
      windowsProfile: { type: "object", description: "The profile for Windows VMs in the Managed Cluster.", fields: {
        adminUsername: { type: "string", required: true, description: "Specifies the name of the administrator account. <br><br> **Restriction:** Cannot end in \".\" <br><br> **Disallowed values:** \"administrator\", \"admin\", \"user\", \"user1\", \"test\", \"user2\", \"test1\", \"user3\", \"admin1\", \"1\", \"123\", \"a\", \"actuser\", \"adm\", \"admin2\", \"aspnet\", \"backup\", \"console\", \"david\", \"guest\", \"john\", \"owner\", \"root\", \"server\", \"sql\", \"support\", \"support_388945a0\", \"sys\", \"test2\", \"test3\", \"user4\", \"user5\". <br><br> **Minimum-length:** 1 character <br><br> **Max-length:** 20 characters" },
        adminPassword: { type: "string", description: "Specifies the password of the administrator account. <br><br> **Minimum-length:** 8 characters <br><br> **Max-length:** 123 characters <br><br> **Complexity requirements:** 3 out of 4 conditions below need to be fulfilled <br> Has lower characters <br>Has upper characters <br> Has a digit <br> Has a special character (Regex match [\\W_]) <br><br> **Disallowed values:** \"abc@123\", \"P@$$w0rd\", \"P@ssw0rd\", \"P@ssword123\", \"Pa$$word\", \"pass@word1\", \"Password!\", \"Password1\", \"Password22\", \"iloveyou!\"" },
        licenseType: { type: "string", enum: ["None","Windows_Server"], description: "The license type to use for Windows VMs. See [Azure Hybrid User Benefits](https://azure.microsoft.com/pricing/hybrid-benefit/faq/) for more details." },
        enableCSIProxy: { type: "boolean", description: "Whether to enable CSI proxy. For more details on CSI proxy, see the [CSI proxy GitHub repo](https://github.com/kubernetes-csi/csi-proxy)." },
        gmsaProfile: { type: "object", description: "The Windows gMSA Profile in the Managed Cluster.", fields: {
          enabled: { type: "boolean", description: "Whether to enable Windows gMSA. Specifies whether to enable Windows gMSA in the managed cluster." },
          dnsServer: { type: "string", description: "Specifies the DNS server for Windows gMSA. <br><br> Set it to empty if you have configured the DNS server in the vnet which is used to create the managed cluster." },
          rootDomainName: { type: "string", description: "Specifies the root domain name for Windows gMSA. <br><br> Set it to empty if you have configured the DNS server in the vnet which is used to create the managed cluster." },
        } },
      } },
      servicePrincipalProfile: { type: "object", description: "Information about a service principal identity for the cluster to use for manipulating Azure APIs.", fields: {
        clientId: { type: "string", required: true, description: "The ID for the service principal." },
        secret: { type: "string", description: "The secret password associated with the service principal in plain text." },
      } },
      addonProfiles: { type: "map", description: "The profile of managed cluster add-on.", items: { type: "object", description: "A Kubernetes add-on profile for a managed cluster.", fields: {
        enabled: { type: "boolean", required: true, description: "Whether the add-on is enabled or not." },
        config: { type: "map", description: "Key-value pairs for configuring an add-on.", items: { type: "string" } },
        identity: { type: "object", readOnly: true, description: "Information of user assigned identity used by this add-on.", fields: {
          resourceId: { type: "string", description: "The resource ID of the user assigned identity." },
          clientId: { type: "string", description: "The client ID of the user assigned identity." },
          objectId: { type: "string", description: "The object ID of the user assigned identity." },
        } },
      } } },
      podIdentityProfile: { type: "object", description: "The pod identity profile of the Managed Cluster. See [use AAD pod identity](https://docs.microsoft.com/azure/aks/use-azure-ad-pod-identity) for more details on AAD pod identity integration.", fields: {
        enabled: { type: "boolean", description: "Whether the pod identity addon is enabled." },
        allowNetworkPluginKubenet: { type: "boolean", description: "Whether pod identity is allowed to run on clusters with Kubenet networking. Running in Kubenet is disabled by default due to the security related nature of AAD Pod Identity and the risks of IP spoofing. See [using Kubenet network plugin with AAD Pod Identity](https://docs.microsoft.com/azure/aks/use-azure-ad-pod-identity#using-kubenet-network-plugin-with-azure-active-directory-pod-managed-identities) for more information." },
        userAssignedIdentities: { type: "array", description: "The pod identities to use in the cluster.", items: { type: "object", description: "Details about the pod identity assigned to the Managed Cluster.", fields: {
          name: { type: "string", required: true, description: "The name of the pod identity." },
          namespace: { type: "string", required: true, description: "The namespace of the pod identity." },
          bindingSelector: { type: "string", description: "The binding selector to use for the AzureIdentityBinding resource." },
          identity: { type: "object", required: true, description: "The user assigned identity details.", fields: {
            resourceId: { type: "string", description: "The resource ID of the user assigned identity." },
            clientId: { type: "string", description: "The client ID of the user assigned identity." },
            objectId: { type: "string", description: "The object ID of the user assigned identity." },
          } },
          provisioningState: { type: "string", readOnly: true, enum: ["Assigned","Canceled","Deleting","Failed","Succeeded","Updating"], description: "The current provisioning state of the pod identity." },
          provisioningInfo: { type: "object", readOnly: true, description: "The provisioning information for the pod identity.", fields: {
            error: { type: "object", description: "Pod identity assignment error (if any).", fields: {
              error: { type: "object", description: "Details about the error.", fields: {
                code: { type: "string", description: "An identifier for the error. Codes are invariant and are intended to be consumed programmatically." },
                message: { type: "string", description: "A message describing the error, intended to be suitable for display in a user interface." },
                target: { type: "string", description: "The target of the particular error. For example, the name of the property in error." },
                details: { type: "array", description: "A list of additional details about the error.", items: { type: "any" } },
              } },
            } },
          } },
        } } },
        userAssignedIdentityExceptions: { type: "array", description: "The pod identity exceptions to allow.", items: { type: "object", description: "A pod identity exception, which allows pods with certain labels to access the Azure Instance Metadata Service (IMDS) endpoint without being intercepted by the node-managed identity (NMI) server. See [disable AAD Pod Identity for a specific Pod/Application](https://azure.github.io/aad-pod-identity/docs/configure/application_exception/) for more details.", fields: {
          name: { type: "string", required: true, description: "The name of the pod identity exception." },
          namespace: { type: "string", required: true, description: "The namespace of the pod identity exception." },
          podLabels: { type: "map", required: true, description: "The pod labels to match.", items: { type: "string" } },
        } } },
      } },
      oidcIssuerProfile: { type: "object", description: "The OIDC issuer profile of the Managed Cluster.", fields: {
        issuerURL: { type: "string", readOnly: true, description: "The OIDC issuer url of the Managed Cluster." },
        enabled: { type: "boolean", description: "Whether the OIDC issuer is enabled." },
      } },
      nodeResourceGroup: { type: "string", description: "The name of the resource group containing agent pool nodes." },
      nodeResourceGroupProfile: { type: "object", description: "Profile of the node resource group configuration.", fields: {
        restrictionLevel: { type: "string", enum: ["Unrestricted","ReadOnly"], description: "The restriction level applied to the cluster's node resource group. If not specified, the default is 'Unrestricted'" },
      } },
      enableRBAC: { type: "boolean", description: "Whether to enable Kubernetes Role-Based Access Control." },
      supportPlan: { type: "string", enum: ["KubernetesOfficial","AKSLongTermSupport"], description: "The support plan for the Managed Cluster. If unspecified, the default is 'KubernetesOfficial'." },
      networkProfile: { type: "object", description: "The network configuration profile.", fields: {
        networkPlugin: { type: "string", enum: ["azure","kubenet","none"], description: "Network plugin used for building the Kubernetes network." },
        networkPluginMode: { type: "string", enum: ["overlay"], description: "The mode the network plugin should use." },
        networkPolicy: { type: "string", enum: ["none","calico","azure","cilium"], description: "Network policy used for building the Kubernetes network." },
        networkMode: { type: "string", enum: ["transparent","bridge"], description: "The network mode Azure CNI is configured with. This cannot be specified if networkPlugin is anything other than 'azure'." },
        networkDataplane: { type: "string", enum: ["azure","cilium"], description: "Network dataplane used in the Kubernetes cluster." },
        advancedNetworking: { type: "object", description: "Advanced Networking profile for enabling observability and security feature suite on a cluster. For more information see aka.ms/aksadvancednetworking.", fields: {
          enabled: { type: "boolean", description: "Indicates the enablement of Advanced Networking functionalities of observability and security on AKS clusters. When this is set to true, all observability and security features will be set to enabled unless explicitly disabled. If not specified, the default is false." },
          observability: { type: "object", description: "Observability profile to enable advanced network metrics and flow logs with historical contexts.", fields: {
            enabled: { type: "boolean", description: "Indicates the enablement of Advanced Networking observability functionalities on clusters." },
          } },
          security: { type: "object", description: "Security profile to enable security features on cilium based cluster.", fields: {
            enabled: { type: "boolean", description: "This feature allows user to configure network policy based on DNS (FQDN) names. It can be enabled only on cilium based clusters. If not specified, the default is false." },
            advancedNetworkPolicies: { type: "string", enum: ["L7","FQDN","None"], description: "Enable advanced network policies. This allows users to configure Layer 7 network policies (FQDN, HTTP, Kafka). Policies themselves must be configured via the Cilium Network Policy resources, see https://docs.cilium.io/en/latest/security/policy/index.html. This can be enabled only on cilium-based clusters. If not specified, the default value is FQDN if security.enabled is set to true." },
            transitEncryption: { type: "object", description: "Encryption configuration for Cilium-based clusters. Once enabled all traffic between Cilium managed pods will be encrypted when it leaves the node boundary.", fields: {
              type: { type: "string", enum: ["WireGuard","None"], description: "Configures pod-to-pod encryption. This can be enabled only on Cilium-based clusters. If not specified, the default value is None." },
            } },
          } },
          performance: { type: "object", description: "Profile to enable performance-enhancing features on clusters that use Azure CNI powered by Cilium.", fields: {
            accelerationMode: { type: "string", enum: ["BpfVeth","None"], description: "Enable advanced network acceleration options. This allows users to configure acceleration using BPF host routing. This can be enabled only with Cilium dataplane. If not specified, the default value is None (no acceleration). The acceleration mode can be changed on a pre-existing cluster. See https://aka.ms/acnsperformance for a detailed explanation" },
          } },
        } },
        podCidr: { type: "string", description: "A CIDR notation IP range from which to assign pod IPs when kubenet is used." },
        serviceCidr: { type: "string", description: "A CIDR notation IP range from which to assign service cluster IPs. It must not overlap with any Subnet IP ranges." },
        dnsServiceIP: { type: "string", description: "An IP address assigned to the Kubernetes DNS service. It must be within the Kubernetes service address range specified in serviceCidr." },
        outboundType: { type: "string", enum: ["loadBalancer","userDefinedRouting","managedNATGateway","userAssignedNATGateway","none"], description: "The outbound (egress) routing method. This can only be set at cluster creation time and cannot be changed later. For more information see [egress outbound type](https://docs.microsoft.com/azure/aks/egress-outboundtype)." },
        loadBalancerSku: { type: "string", enum: ["standard","basic"], description: "The load balancer sku for the managed cluster. The default is 'standard'. See [Azure Load Balancer SKUs](https://docs.microsoft.com/azure/load-balancer/skus) for more information about the differences between load balancer SKUs." },
        loadBalancerProfile: { type: "object", description: "Profile of the cluster load balancer.", fields: {
          managedOutboundIPs: { type: "object", description: "Desired managed outbound IPs for the cluster load balancer.", fields: {
            count: { type: "number", description: "The desired number of IPv4 outbound IPs created/managed by Azure for the cluster load balancer. Allowed values must be in the range of 1 to 100 (inclusive). The default value is 1." },
            countIPv6: { type: "number", description: "The desired number of IPv6 outbound IPs created/managed by Azure for the cluster load balancer. Allowed values must be in the range of 1 to 100 (inclusive). The default value is 0 for single-stack and 1 for dual-stack." },
          } },
          outboundIPPrefixes: { type: "object", description: "Desired outbound IP Prefix resources for the cluster load balancer.", fields: {
            publicIPPrefixes: { type: "array", description: "A list of public IP prefix resources.", items: { type: "reference", description: "A reference to an Azure resource." } },
          } },
          outboundIPs: { type: "object", description: "Desired outbound IP resources for the cluster load balancer.", fields: {
            publicIPs: { type: "array", description: "A list of public IP resources.", items: { type: "reference", description: "A reference to an Azure resource." } },
          } },
          effectiveOutboundIPs: { type: "array", readOnly: true, description: "The effective outbound IP resources of the cluster load balancer.", items: { type: "reference", description: "A reference to an Azure resource." } },
          allocatedOutboundPorts: { type: "number", description: "The desired number of allocated SNAT ports per VM. Allowed values are in the range of 0 to 64000 (inclusive). The default value is 0 which results in Azure dynamically allocating ports." },
          idleTimeoutInMinutes: { type: "number", description: "Desired outbound flow idle timeout in minutes. Allowed values are in the range of 4 to 120 (inclusive). The default value is 30 minutes." },
          enableMultipleStandardLoadBalancers: { type: "boolean", description: "Enable multiple standard load balancers per AKS cluster or not." },
          backendPoolType: { type: "string", enum: ["NodeIPConfiguration","NodeIP"], description: "The type of the managed inbound Load Balancer BackendPool." },
        } },
        natGatewayProfile: { type: "object", description: "Profile of the cluster NAT gateway.", fields: {
          managedOutboundIPProfile: { type: "object", description: "Profile of the managed outbound IP resources of the cluster NAT gateway.", fields: {
            count: { type: "number", description: "The desired number of outbound IPs created/managed by Azure. Allowed values must be in the range of 1 to 16 (inclusive). The default value is 1." },
          } },
          effectiveOutboundIPs: { type: "array", readOnly: true, description: "The effective outbound IP resources of the cluster NAT gateway.", items: { type: "reference", description: "A reference to an Azure resource." } },
          idleTimeoutInMinutes: { type: "number", description: "Desired outbound flow idle timeout in minutes. Allowed values are in the range of 4 to 120 (inclusive). The default value is 4 minutes." },
        } },
        staticEgressGatewayProfile: { type: "object", description: "The profile for Static Egress Gateway addon. For more details about Static Egress Gateway, see https://aka.ms/aks/static-egress-gateway.", fields: {
          enabled: { type: "boolean", description: "Enable Static Egress Gateway addon. Indicates if Static Egress Gateway addon is enabled or not." },
        } },
        podCidrs: { type: "array", description: "The CIDR notation IP ranges from which to assign pod IPs. One IPv4 CIDR is expected for single-stack networking. Two CIDRs, one for each IP family (IPv4/IPv6), is expected for dual-stack networking.", items: { type: "string" } },
        serviceCidrs: { type: "array", description: "The CIDR notation IP ranges from which to assign service cluster IPs. One IPv4 CIDR is expected for single-stack networking. Two CIDRs, one for each IP family (IPv4/IPv6), is expected for dual-stack networking. They must not overlap with any Subnet IP ranges.", items: { type: "string" } },
        ipFamilies: { type: "array", description: "The IP families used to specify IP versions available to the cluster. IP families are used to determine single-stack or dual-stack clusters. For single-stack, the expected value is IPv4. For dual-stack, the expected values are IPv4 and IPv6.", items: { type: "string", enum: ["IPv4","IPv6"] } },
      } },
      aadProfile: { type: "object", description: "The Azure Active Directory configuration.", fields: {
        managed: { type: "boolean", description: "Whether to enable managed AAD." },
        enableAzureRBAC: { type: "boolean", description: "Whether to enable Azure RBAC for Kubernetes authorization." },
        adminGroupObjectIDs: { type: "array", description: "The list of AAD group object IDs that will have admin role of the cluster.", items: { type: "string" } },
        clientAppID: { type: "string", description: "(DEPRECATED) The client AAD application ID. Learn more at https://aka.ms/aks/aad-legacy." },
        serverAppID: { type: "string", description: "(DEPRECATED) The server AAD application ID. Learn more at https://aka.ms/aks/aad-legacy." },
        serverAppSecret: { type: "string", description: "(DEPRECATED) The server AAD application secret. Learn more at https://aka.ms/aks/aad-legacy." },
        tenantID: { type: "string", description: "The AAD tenant ID to use for authentication. If not specified, will use the tenant of the deployment subscription." },
      } },
      autoUpgradeProfile: { type: "object", description: "The auto upgrade configuration.", fields: {
        upgradeChannel: { type: "string", enum: ["rapid","stable","patch","node-image","none"], description: "The upgrade channel for auto upgrade. The default is 'none'. For more information see [setting the AKS cluster auto-upgrade channel](https://docs.microsoft.com/azure/aks/upgrade-cluster#set-auto-upgrade-channel)." },
        nodeOSUpgradeChannel: { type: "string", enum: ["None","Unmanaged","NodeImage","SecurityPatch"], description: "Node OS Upgrade Channel. Manner in which the OS on your nodes is updated. The default is NodeImage." },
      } },
      upgradeSettings: { type: "object", description: "Settings for upgrading a cluster.", fields: {
        overrideSettings: { type: "object", description: "Settings for overrides.", fields: {
          forceUpgrade: { type: "boolean", description: "Whether to force upgrade the cluster. Note that this option instructs upgrade operation to bypass upgrade protections such as checking for deprecated API usage. Enable this option only with caution." },
          until: { type: "string", format: "date-time", description: "Until when the overrides are effective. Note that this only matches the start time of an upgrade, and the effectiveness won't change once an upgrade starts even if the `until` expires as upgrade proceeds. This field is not set by default. It must be set for the overrides to take effect." },
        } },
      } },
      autoScalerProfile: { type: "object", description: "Parameters to be applied to the cluster-autoscaler when enabled", fields: {
        "balance-similar-node-groups": { type: "string", description: "Detects similar node pools and balances the number of nodes between them. Valid values are 'true' and 'false'" },
        "daemonset-eviction-for-empty-nodes": { type: "boolean", description: "DaemonSet pods will be gracefully terminated from empty nodes. If set to true, all daemonset pods on empty nodes will be evicted before deletion of the node. If the daemonset pod cannot be evicted another node will be chosen for scaling. If set to false, the node will be deleted without ensuring that daemonset pods are deleted or evicted." },
        "daemonset-eviction-for-occupied-nodes": { type: "boolean", description: "DaemonSet pods will be gracefully terminated from non-empty nodes. If set to true, all daemonset pods on occupied nodes will be evicted before deletion of the node. If the daemonset pod cannot be evicted another node will be chosen for scaling. If set to false, the node will be deleted without ensuring that daemonset pods are deleted or evicted." },
        "ignore-daemonsets-utilization": { type: "boolean", description: "Should CA ignore DaemonSet pods when calculating resource utilization for scaling down. If set to true, the resources used by daemonset will be taken into account when making scaling down decisions." },
        expander: { type: "string", enum: ["least-waste","most-pods","priority","random"], description: "The expander to use when scaling up. If not specified, the default is 'random'. See [expanders](https://github.com/kubernetes/autoscaler/blob/master/cluster-autoscaler/FAQ.md#what-are-expanders) for more information." },
        "max-empty-bulk-delete": { type: "string", description: "The maximum number of empty nodes that can be deleted at the same time. This must be a positive integer. The default is 10." },
        "max-graceful-termination-sec": { type: "string", description: "The maximum number of seconds the cluster autoscaler waits for pod termination when trying to scale down a node. The default is 600." },
        "max-node-provision-time": { type: "string", description: "The maximum time the autoscaler waits for a node to be provisioned. The default is '15m'. Values must be an integer followed by an 'm'. No unit of time other than minutes (m) is supported." },
        "max-total-unready-percentage": { type: "string", description: "The maximum percentage of unready nodes in the cluster. After this percentage is exceeded, cluster autoscaler halts operations. The default is 45. The maximum is 100 and the minimum is 0." },
        "new-pod-scale-up-delay": { type: "string", description: "Ignore unscheduled pods before they're a certain age. For scenarios like burst/batch scale where you don't want CA to act before the kubernetes scheduler could schedule all the pods, you can tell CA to ignore unscheduled pods before they're a certain age. The default is '0s'. Values must be an integer followed by a unit ('s' for seconds, 'm' for minutes, 'h' for hours, etc)." },
        "ok-total-unready-count": { type: "string", description: "The number of allowed unready nodes, irrespective of max-total-unready-percentage. This must be an integer. The default is 3." },
        "scan-interval": { type: "string", description: "How often cluster is reevaluated for scale up or down. The default is '10'. Values must be an integer number of seconds." },
        "scale-down-delay-after-add": { type: "string", description: "How long after scale up that scale down evaluation resumes. The default is '10m'. Values must be an integer followed by an 'm'. No unit of time other than minutes (m) is supported." },
        "scale-down-delay-after-delete": { type: "string", description: "How long after node deletion that scale down evaluation resumes. The default is the scan-interval. Values must be an integer followed by an 'm'. No unit of time other than minutes (m) is supported." },
        "scale-down-delay-after-failure": { type: "string", description: "How long after scale down failure that scale down evaluation resumes. The default is '3m'. Values must be an integer followed by an 'm'. No unit of time other than minutes (m) is supported." },
        "scale-down-unneeded-time": { type: "string", description: "How long a node should be unneeded before it is eligible for scale down. The default is '10m'. Values must be an integer followed by an 'm'. No unit of time other than minutes (m) is supported." },
        "scale-down-unready-time": { type: "string", description: "How long an unready node should be unneeded before it is eligible for scale down. The default is '20m'. Values must be an integer followed by an 'm'. No unit of time other than minutes (m) is supported." },
        "scale-down-utilization-threshold": { type: "string", description: "Node utilization level, defined as sum of requested resources divided by capacity, below which a node can be considered for scale down. The default is '0.5'." },
        "skip-nodes-with-local-storage": { type: "string", description: "If cluster autoscaler will skip deleting nodes with pods with local storage, for example, EmptyDir or HostPath. The default is true." },
        "skip-nodes-with-system-pods": { type: "string", description: "If cluster autoscaler will skip deleting nodes with pods from kube-system (except for DaemonSet or mirror pods). The default is true." },
      } },
      apiServerAccessProfile: { type: "object", description: "The access profile for managed cluster API server.", fields: {
        authorizedIPRanges: { type: "array", description: "The IP ranges authorized to access the Kubernetes API server. IP ranges are specified in CIDR format, e.g. 137.117.106.88/29. This feature is not compatible with clusters that use Public IP Per Node, or clusters that are using a Basic Load Balancer. For more information see [API server authorized IP ranges](https://docs.microsoft.com/azure/aks/api-server-authorized-ip-ranges).", items: { type: "string" } },
        enablePrivateCluster: { type: "boolean", description: "Whether to create the cluster as a private cluster or not. For more details, see [Creating a private AKS cluster](https://docs.microsoft.com/azure/aks/private-clusters)." },
        privateDNSZone: { type: "string", description: "The private DNS zone mode for the cluster. The default is System. For more details see [configure private DNS zone](https://docs.microsoft.com/azure/aks/private-clusters#configure-private-dns-zone). Allowed values are 'system' and 'none'." },
        enablePrivateClusterPublicFQDN: { type: "boolean", description: "Whether to create additional public FQDN for private cluster or not." },
        disableRunCommand: { type: "boolean", description: "Whether to disable run command for the cluster or not." },
        enableVnetIntegration: { type: "boolean", description: "Whether to enable apiserver vnet integration for the cluster or not. See aka.ms/AksVnetIntegration for more details." },
        subnetId: { type: "string", description: "The subnet to be used when apiserver vnet integration is enabled. It is required when creating a new cluster with BYO Vnet, or when updating an existing cluster to enable apiserver vnet integration." },
      } },
      diskEncryptionSetID: { type: "string", description: "The Resource ID of the disk encryption set to use for enabling encryption at rest. This is of the form: '/subscriptions/{subscriptionId}/resourceGroups/{resourceGroupName}/providers/Microsoft.Compute/diskEncryptionSets/{encryptionSetName}'" },
      identityProfile: { type: "map", description: "The user identity associated with the managed cluster. This identity will be used by the kubelet. Only one user assigned identity is allowed. The only accepted key is \"kubeletidentity\", with value of \"resourceId\": \"/subscriptions/{subscriptionId}/resourceGroups/{resourceGroupName}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/{identityName}\".", items: { type: "object", description: "Details about a user assigned identity.", fields: {
        resourceId: { type: "string", description: "The resource ID of the user assigned identity." },
        clientId: { type: "string", description: "The client ID of the user assigned identity." },
        objectId: { type: "string", description: "The object ID of the user assigned identity." },
      } } },
      privateLinkResources: { type: "array", description: "Private link resources associated with the cluster.", items: { type: "object", description: "A private link resource", fields: {
        id: { type: "string", description: "The ID of the private link resource." },
        name: { type: "string", description: "The name of the private link resource. See [naming rules](https://aka.ms/search-naming-rules) for more details." },
        type: { type: "string", description: "The resource type." },
        groupId: { type: "string", description: "The group ID of the resource." },
        requiredMembers: { type: "array", description: "The RequiredMembers of the resource", items: { type: "string" } },
        privateLinkServiceID: { type: "string", readOnly: true, description: "The private link service ID of the resource, this field is exposed only to NRP internally." },
      } } },
      disableLocalAccounts: { type: "boolean", description: "If local accounts should be disabled on the Managed Cluster. If set to true, getting static credentials will be disabled for this cluster. This must only be used on Managed Clusters that are AAD enabled. For more details see [disable local accounts](https://docs.microsoft.com/azure/aks/managed-aad#disable-local-accounts-preview)." },
      httpProxyConfig: { type: "object", description: "Configurations for provisioning the cluster with HTTP proxy servers.", fields: {
        httpProxy: { type: "string", description: "The HTTP proxy server endpoint to use." },
        httpsProxy: { type: "string", description: "The HTTPS proxy server endpoint to use." },
        noProxy: { type: "array", description: "The endpoints that should not go through proxy.", items: { type: "string" } },
        trustedCa: { type: "string", description: "Alternative CA cert to use for connecting to proxy servers." },
        enabled: { type: "boolean", description: "Whether to enable HTTP proxy. If disabled, the specified proxy configuration will be not be set on pods and nodes. If not specified, the default is true." },
      } },
      securityProfile: { type: "object", description: "Security profile for the managed cluster.", fields: {
        defender: { type: "object", description: "Microsoft Defender settings for the security profile.", fields: {
          logAnalyticsWorkspaceResourceId: { type: "string", description: "Resource ID of the Log Analytics workspace to be associated with Microsoft Defender. When Microsoft Defender is enabled, this field is required and must be a valid workspace resource ID. When Microsoft Defender is disabled, leave the field empty." },
          securityMonitoring: { type: "object", description: "Microsoft Defender threat detection for Cloud settings for the security profile.", fields: {
            enabled: { type: "boolean", description: "Whether to enable Defender threat detection" },
          } },
        } },
        azureKeyVaultKms: { type: "object", description: "Azure Key Vault [key management service](https://kubernetes.io/docs/tasks/administer-cluster/kms-provider/) settings for the security profile.", fields: {
          enabled: { type: "boolean", description: "Whether to enable Azure Key Vault key management service. The default is false." },
          keyId: { type: "string", description: "Identifier of Azure Key Vault key. See [key identifier format](https://docs.microsoft.com/en-us/azure/key-vault/general/about-keys-secrets-certificates#vault-name-and-object-name) for more details. When Azure Key Vault key management service is enabled, this field is required and must be a valid key identifier. When Azure Key Vault key management service is disabled, leave the field empty." },
          keyVaultNetworkAccess: { type: "string", enum: ["Public","Private"], description: "Network access of the key vault. Network access of key vault. The possible values are `Public` and `Private`. `Public` means the key vault allows public access from all networks. `Private` means the key vault disables public access and enables private link. The default value is `Public`." },
          keyVaultResourceId: { type: "string", description: "Resource ID of key vault. When keyVaultNetworkAccess is `Private`, this field is required and must be a valid resource ID. When keyVaultNetworkAccess is `Public`, leave the field empty." },
        } },
        workloadIdentity: { type: "object", description: "Workload identity settings for the security profile. Workload identity enables Kubernetes applications to access Azure cloud resources securely with Azure AD. See https://aka.ms/aks/wi for more details.", fields: {
          enabled: { type: "boolean", description: "Whether to enable workload identity." },
        } },
        imageCleaner: { type: "object", description: "Image Cleaner settings for the security profile.", fields: {
          enabled: { type: "boolean", description: "Whether to enable Image Cleaner on AKS cluster." },
          intervalHours: { type: "number", description: "Image Cleaner scanning interval in hours." },
        } },
        customCATrustCertificates: { type: "array", description: "A list of up to 10 base64 encoded CAs that will be added to the trust store on all nodes in the cluster. For more information see [Custom CA Trust Certificates](https://learn.microsoft.com/en-us/azure/aks/custom-certificate-authority).", items: { type: "string" } },
      } },
      storageProfile: { type: "object", description: "Storage profile for the managed cluster.", fields: {
        diskCSIDriver: { type: "object", description: "AzureDisk CSI Driver settings for the storage profile.", fields: {
          enabled: { type: "boolean", description: "Whether to enable AzureDisk CSI Driver. The default value is true." },
        } },
        fileCSIDriver: { type: "object", description: "AzureFile CSI Driver settings for the storage profile.", fields: {
          enabled: { type: "boolean", description: "Whether to enable AzureFile CSI Driver. The default value is true." },
        } },
        snapshotController: { type: "object", description: "Snapshot Controller settings for the storage profile.", fields: {
          enabled: { type: "boolean", description: "Whether to enable Snapshot Controller. The default value is true." },
        } },
        blobCSIDriver: { type: "object", description: "AzureBlob CSI Driver settings for the storage profile.", fields: {
          enabled: { type: "boolean", description: "Whether to enable AzureBlob CSI Driver. The default value is false." },
        } },
      } },
      ingressProfile: { type: "object", description: "Ingress profile for the managed cluster.", fields: {
        webAppRouting: { type: "object", description: "App Routing settings for the ingress profile. You can find an overview and onboarding guide for this feature at https://learn.microsoft.com/en-us/azure/aks/app-routing?tabs=default%2Cdeploy-app-default.", fields: {
          enabled: { type: "boolean", description: "Whether to enable the Application Routing add-on." },
          gatewayAPIImplementations: { type: "object", description: "Configurations for Gateway API providers to be used for managed ingress with App Routing. See https://aka.ms/k8s-gateway-api for more information on the Gateway API.", fields: {
            appRoutingIstio: { type: "object", description: "Configuration for using a sidecar-less Istio control plane for managed ingress via the Gateway API with App Routing. See https://aka.ms/gateway-on-istio for information on using Istio for ingress via the Gateway API.", fields: {
              mode: { type: "string", enum: ["Enabled","Disabled"], description: "Whether to enable Istio as a Gateway API implementation for managed ingress with App Routing." },
            } },
          } },
          dnsZoneResourceIds: { type: "array", description: "Resource IDs of the DNS zones to be associated with the Application Routing add-on. Used only when Application Routing add-on is enabled. Public and private DNS zones can be in different resource groups, but all public DNS zones must be in the same resource group and all private DNS zones must be in the same resource group.", items: { type: "string" } },
          nginx: { type: "object", description: "Configuration for the default NginxIngressController. See more at https://learn.microsoft.com/en-us/azure/aks/app-routing-nginx-configuration#the-default-nginx-ingress-controller.", fields: {
            defaultIngressControllerType: { type: "string", enum: ["AnnotationControlled","External","Internal","None"], description: "Ingress type for the default NginxIngressController custom resource" },
          } },
          identity: { type: "object", readOnly: true, description: "Managed identity of the Application Routing add-on. This is the identity that should be granted permissions, for example, to manage the associated Azure DNS resource and get certificates from Azure Key Vault. See [this overview of the add-on](https://learn.microsoft.com/en-us/azure/aks/web-app-routing?tabs=with-osm) for more instructions.", fields: {
            resourceId: { type: "string", description: "The resource ID of the user assigned identity." },
            clientId: { type: "string", description: "The client ID of the user assigned identity." },
            objectId: { type: "string", description: "The object ID of the user assigned identity." },
          } },
        } },
        gatewayAPI: { type: "object", description: "Settings for the managed Gateway API installation", fields: {
          installation: { type: "string", enum: ["Disabled","Standard"], description: "Configuration for the managed Gateway API installation. If not specified, the default is 'Disabled'. See https://aka.ms/k8s-gateway-api for more details." },
        } },
      } },
      publicNetworkAccess: { type: "string", enum: ["Enabled","Disabled"], description: "PublicNetworkAccess of the managedCluster. Allow or deny public network access for AKS" },
      workloadAutoScalerProfile: { type: "object", description: "Workload Auto-scaler profile for the managed cluster.", fields: {
        keda: { type: "object", description: "KEDA (Kubernetes Event-driven Autoscaling) settings for the workload auto-scaler profile.", fields: {
          enabled: { type: "boolean", required: true, description: "Whether to enable KEDA." },
        } },
        verticalPodAutoscaler: { type: "object", description: "VPA (Vertical Pod Autoscaler) settings for the workload auto-scaler profile.", fields: {
          enabled: { type: "boolean", required: true, description: "Whether to enable VPA. Default value is false." },
        } },
      } },
      azureMonitorProfile: { type: "object", description: "Azure Monitor addon profiles for monitoring the managed cluster.", fields: {
        metrics: { type: "object", description: "Metrics profile for the Azure Monitor managed service for Prometheus addon. Collect out-of-the-box Kubernetes infrastructure metrics to send to an Azure Monitor Workspace and configure additional scraping for custom targets. See aka.ms/AzureManagedPrometheus for an overview.", fields: {
          enabled: { type: "boolean", required: true, description: "Whether to enable or disable the Azure Managed Prometheus addon for Prometheus monitoring. See aka.ms/AzureManagedPrometheus-aks-enable for details on enabling and disabling." },
          kubeStateMetrics: { type: "object", description: "Kube State Metrics profile for the Azure Managed Prometheus addon. These optional settings are for the kube-state-metrics pod that is deployed with the addon. See aka.ms/AzureManagedPrometheus-optional-parameters for details.", fields: {
            metricLabelsAllowlist: { type: "string", description: "Comma-separated list of additional Kubernetes label keys that will be used in the resource's labels metric (Example: 'namespaces=[k8s-label-1,k8s-label-n,...],pods=[app],...'). By default the metric contains only resource name and namespace labels." },
            metricAnnotationsAllowList: { type: "string", description: "Comma-separated list of Kubernetes annotation keys that will be used in the resource's labels metric (Example: 'namespaces=[kubernetes.io/team,...],pods=[kubernetes.io/team],...'). By default the metric contains only resource name and namespace labels." },
          } },
          controlPlane: { type: "object", description: "Control plane metrics collection profile for the Azure Managed Prometheus addon. Configures collection of operational runtime metrics from managed control plane components (kube-apiserver, etcd, etc). See aka.ms/aks/controlplane-metrics for an overview.", fields: {
            enabled: { type: "boolean", description: "Whether to enable or disable collection of control plane metrics by the Azure Managed Prometheus addon. Defaults to disabled. See aka.ms/aks/controlplane-metrics for details." },
          } },
        } },
        appMonitoring: { type: "object", description: "Application Monitoring Profile for Kubernetes Application Container. Collects application logs, metrics and traces through auto-instrumentation of the application using Azure Monitor OpenTelemetry based SDKs. See aka.ms/AzureMonitorApplicationMonitoring for an overview.", fields: {
          autoInstrumentation: { type: "object", description: "Application Monitoring auto-instrumentation for AKS. Deploys a webhook that auto-instruments workloads with Microsoft OpenTelemetry Distros to collect OpenTelemetry metrics, logs, and traces. See https://aka.ms/AKSAppMonitoringDocs and https://aka.ms/AzureMonitorApplicationMonitoring for an overview.", fields: {
            enabled: { type: "boolean", description: "Indicates if Application Monitoring Auto-instrumentation is enabled or not." },
          } },
        } },
      } },
      serviceMeshProfile: { type: "object", description: "Service mesh profile for a managed cluster.", fields: {
        mode: { type: "string", required: true, enum: ["Istio","Disabled"], description: "Mode of the service mesh." },
        istio: { type: "object", description: "Istio service mesh configuration.", fields: {
          components: { type: "object", description: "Istio components configuration.", fields: {
            ingressGateways: { type: "array", description: "Istio ingress gateways.", items: { type: "object", description: "Istio ingress gateway configuration. For now, we support up to one external ingress gateway named `aks-istio-ingressgateway-external` and one internal ingress gateway named `aks-istio-ingressgateway-internal`.", fields: {
              mode: { type: "string", required: true, enum: ["External","Internal"], description: "Mode of an ingress gateway." },
              enabled: { type: "boolean", required: true, description: "Whether to enable the ingress gateway." },
            } } },
            egressGateways: { type: "array", description: "Istio egress gateways.", items: { type: "object", description: "Istio egress gateway configuration.", fields: {
              enabled: { type: "boolean", required: true, description: "Whether to enable the egress gateway." },
              name: { type: "string", required: true, description: "Name of the Istio add-on egress gateway." },
              namespace: { type: "string", description: "Namespace that the Istio add-on egress gateway should be deployed in. If unspecified, the default is aks-istio-egress." },
              gatewayConfigurationName: { type: "string", description: "Name of the gateway configuration custom resource for the Istio add-on egress gateway. Must be specified when enabling the Istio egress gateway. Must be deployed in the same namespace that the Istio egress gateway will be deployed in." },
            } } },
            proxyRedirectionMechanism: { type: "string", enum: ["InitContainers","CNIChaining"], description: "Mode of traffic redirection." },
          } },
          certificateAuthority: { type: "object", description: "Istio Service Mesh Certificate Authority (CA) configuration. For now, we only support plugin certificates as described here https://aka.ms/asm-plugin-ca", fields: {
            plugin: { type: "object", description: "Plugin certificates information for Service Mesh.", fields: {
              keyVaultId: { type: "string", description: "The resource ID of the Key Vault." },
              certObjectName: { type: "string", description: "Intermediate certificate object name in Azure Key Vault." },
              keyObjectName: { type: "string", description: "Intermediate certificate private key object name in Azure Key Vault." },
              rootCertObjectName: { type: "string", description: "Root certificate object name in Azure Key Vault." },
              certChainObjectName: { type: "string", description: "Certificate chain object name in Azure Key Vault." },
            } },
          } },
          revisions: { type: "array", description: "The list of revisions of the Istio control plane. When an upgrade is not in progress, this holds one value. When canary upgrade is in progress, this can only hold two consecutive values. For more information, see: https://learn.microsoft.com/en-us/azure/aks/istio-upgrade", items: { type: "string" } },
        } },
      } },
      resourceUID: { type: "string", readOnly: true, description: "The resourceUID uniquely identifies ManagedClusters that reuse ARM ResourceIds (i.e: create, delete, create sequence)" },
      metricsProfile: { type: "object", description: "Optional cluster metrics configuration.", fields: {
        costAnalysis: { type: "object", description: "The configuration for detailed per-Kubernetes resource cost analysis.", fields: {
          enabled: { type: "boolean", description: "Whether to enable cost analysis. The Managed Cluster sku.tier must be set to 'Standard' or 'Premium' to enable this feature. Enabling this will add Kubernetes Namespace and Deployment details to the Cost Analysis views in the Azure portal. If not specified, the default is false. For more information see aka.ms/aks/docs/cost-analysis." },
        } },
      } },
      nodeProvisioningProfile: { type: "object", description: "Node provisioning settings that apply to the whole cluster.", fields: {
        mode: { type: "string", enum: ["Manual","Auto"], description: "The node provisioning mode. If not specified, the default is Manual." },
        defaultNodePools: { type: "string", enum: ["None","Auto"], description: "The set of default Karpenter NodePools (CRDs) configured for node provisioning. This field has no effect unless mode is 'Auto'. Warning: Changing this from Auto to None on an existing cluster will cause the default Karpenter NodePools to be deleted, which will drain and delete the nodes associated with those pools. It is strongly recommended to not do this unless there are idle nodes ready to take the pods evicted by that action. If not specified, the default is Auto. For more information see aka.ms/aks/nap#node-pools." },
      } },
      bootstrapProfile: { type: "object", description: "Profile of the cluster bootstrap configuration.", fields: {
        artifactSource: { type: "string", enum: ["Cache","Direct"], description: "The artifact source. The source where the artifacts are downloaded from." },
        containerRegistryId: { type: "string", description: "The resource Id of Azure Container Registry. The registry must have private network access, premium SKU and zone redundancy." },
      } },
      aiToolchainOperatorProfile: { type: "object", description: "AI toolchain operator settings that apply to the whole cluster.", fields: {
        enabled: { type: "boolean", description: "Whether to enable AI toolchain operator to the cluster. Indicates if AI toolchain operator enabled or not." },
      } },
      hostedSystemProfile: { type: "object", description: "Settings for hosted system addons. For more information, see https://aka.ms/aks/automatic/systemcomponents.", fields: {
        enabled: { type: "boolean", description: "Whether to enable hosted system addons for the cluster." },
        systemNodeSubnetID: { type: "string", description: "The ID of the subnet that will be joined by system nodes managed and hosted by AKS for running critical system addons. This ID must be provided together with `nodeSubnetID` and `apiserverAccessProfile.subnetId`, and all three subnet IDs must belong to the same VNet. If you don’t specify it, AKS will create a subnet in the managed resource group using a default /26 CIDR." },
        nodeSubnetID: { type: "string", description: "The ID of the subnet that will be joined by worker nodes managed by node auto provisioner for running workload pods in your tenant. This must be provided together with `systemNodeSubnetID` and `apiserverAccessProfile.subnetId`, and all three subnet IDs must be in the same VNet. If you don’t specify it, AKS will create a subnet in the managed resource group using a default /16 CIDR." },
      } },
      status: { type: "object", description: "Contains read-only information about the Managed Cluster.", fields: {
        provisioningError: { type: "object", readOnly: true, description: "The error details information of the managed cluster. Preserves the detailed info of failure. If there was no error, this field is omitted.", fields: {
          code: { type: "string", readOnly: true, description: "The error code." },
          message: { type: "string", readOnly: true, description: "The error message." },
          target: { type: "string", readOnly: true, description: "The error target." },
          details: { type: "array", readOnly: true, description: "The error details.", items: { type: "any" } },
          additionalInfo: { type: "array", readOnly: true, description: "The error additional info.", items: { type: "object", description: "The resource management error additional info.", fields: {
            type: { type: "string", readOnly: true, description: "The additional info type." },
            info: { type: "any", readOnly: true, description: "The additional info." },
          } } },
        } },
      } },
    } },
  } },
};
