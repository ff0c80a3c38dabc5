apiVersion: trueup/v1
kind: PrivateDnsZone
metadata:
  name: everything.internal
---
apiVersion: trueup/v1
kind: PrivateDnsZoneLink
metadata:
  name: main
  parent: everything.internal
spec:
  properties:
    virtualNetwork: { ref: VirtualNetwork/main }
    registrationEnabled: false
---
apiVersion: trueup/v1
kind: PrivateDnsARecord
metadata:
  name: web
  parent: everything.internal
spec:
  properties:
    ttl: 300
    aRecords:
      # Read from Azure once the address exists.
      - ipv4Address: { ref: PublicIPAddress/web, field: properties.ipAddress }
