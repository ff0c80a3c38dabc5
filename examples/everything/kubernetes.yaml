apiVersion: trueup/v1
kind: Subnet
metadata:
  name: nodes
  parent: main
spec:
  properties:
    addressPrefix: 10.30.4.0/22
---
apiVersion: trueup/v1
kind: ManagedCluster
metadata:
  name: apps
spec:
  identity:
    type: SystemAssigned
  properties:
    kubernetesVersion: 1.36
    dnsPrefix: ${PREFIX}
    networkProfile:
      networkPlugin: azure
      networkPluginMode: overlay
      podCidr: 10.244.0.0/16
      serviceCidr: 10.0.0.0/16
      dnsServiceIP: 10.0.0.10
    agentPoolProfiles:
      - name: system
        mode: System
        count: 2
        vmSize: Standard_D4ds_v5
        vnetSubnetID: { ref: Subnet/nodes }
connectionSecret: apps-cluster-connection
---
apiVersion: trueup/v1
kind: AgentPool
metadata:
  name: work
  parent: apps
spec:
  properties:
    mode: User
    vmSize: Standard_D8ds_v5
    vnetSubnetID: { ref: Subnet/nodes }
    enableAutoScaling: true
    count: 1
    minCount: 1
    maxCount: 10
    nodeLabels:
      workload: general
