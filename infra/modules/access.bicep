metadata description = 'Gives one role on each scope, and on nothing else.'

targetScope = 'subscription'

param scopeIds array
param principalId string
param role string
param suffix string

// '/subscriptions/<id>' splits into three parts. Anything longer is never taken for a whole subscription.
var paths = map(scopeIds, id => split(id, '/'))

module onSubscription 'subscription-role.bicep' = [
  for (path, index) in filter(paths, path => length(path) == 3): {
    scope: subscription(path[2])
    name: 'trueup-subscription-${suffix}-${index}'
    params: { principalId: principalId, role: role }
  }
]

module onGroup 'group-role.bicep' = [
  for (path, index) in filter(paths, path => length(path) != 3): {
    scope: resourceGroup(path[2], path[4])
    name: 'trueup-group-${suffix}-${index}'
    params: { principalId: principalId, role: role }
  }
]
