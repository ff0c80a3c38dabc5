apiVersion: trueup/v1
kind: PublicIPAddress
metadata:
  name: web
spec:
  sku:
    name: Standard
  zones: [1, 2, 3]
  properties:
    publicIPAllocationMethod: Static
---
apiVersion: trueup/v1
kind: LoadBalancer
metadata:
  name: web
spec:
  sku:
    name: Standard
  properties:
    frontendIPConfigurations:
      - name: public
        properties:
          publicIPAddress: { ref: PublicIPAddress/web }
    probes:
      - name: https
        properties:
          protocol: Tcp
          port: 443
    loadBalancingRules:
      - name: https
        properties:
          protocol: Tcp
          frontendPort: 443
          backendPort: 443
          disableOutboundSnat: true
          frontendIPConfiguration: { ref: LoadBalancer/web, child: frontendIPConfigurations/public }
          probe: { ref: LoadBalancer/web, child: probes/https }
          backendAddressPool: { ref: BackendAddressPool/machines }
---
apiVersion: trueup/v1
kind: BackendAddressPool
metadata:
  name: machines
  parent: web
---
apiVersion: trueup/v1
kind: NetworkInterface
metadata:
  name: web-1
spec:
  properties:
    ipConfigurations:
      - name: main
        properties:
          subnet: { ref: Subnet/app }
          privateIPAllocationMethod: Static
          privateIPAddress: 10.30.1.10
---
# One entry in the NIC. It works just as well for a NIC that is not in Git.
apiVersion: trueup/v1
kind: NetworkInterfaceBackendAddressPoolAssociation
metadata:
  name: web-1
spec:
  networkInterfaceId: { ref: NetworkInterface/web-1 }
  ipConfigurationName: main
  backendAddressPoolId: { ref: BackendAddressPool/machines }
