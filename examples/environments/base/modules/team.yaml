apiVersion: trueup/v1
kind: Module
metadata:
  name: team
spec:
  inputs:
    name: { type: string }
    slot: { type: number, description: Which /24 of the network is the team's. }
    database: { type: boolean, default: true }
  resources:
    - kind: NetworkSecurityGroup
      metadata:
        name: ${{ inputs.name }}
      spec:
        tags:
          team: ${{ inputs.name }}
    - kind: Subnet
      metadata:
        name: ${{ inputs.name }}
        parent: platform
      spec:
        properties:
          addressPrefix: ${{ cidrSubnet(vars.RANGE, 8, inputs.slot) }}
          networkSecurityGroup:
            ref: NetworkSecurityGroup/${{ inputs.name }}
    - kind: PostgreSQLFlexibleServerDatabase
      when: ${{ inputs.database }}
      metadata:
        name: ${{ inputs.name }}
        parent: ${SERVER}
