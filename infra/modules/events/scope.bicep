metadata description = 'Feeds the changes that are made in one scope to a queue of the app.'

targetScope = 'subscription'

param name string
param location string
param scopeId string

@description('Azure allows one system topic for each source. Empty, unless this scope has one already.')
param existingTopicId string

param storageId string
param queueName string

var source = split(scopeId, '/')
var storage = split(storageId, '/')
var isNew = empty(existingTopicId)
var isGroup = length(source) != 3

// A topic must be in the subscription of its source. That of a group goes in the group, and that of a whole
// subscription in a group named like the app's.
var homeGroup = isGroup ? source[4] : storage[4]
var topicGroup = isNew ? homeGroup : split(existingTopicId, '/')[4]
var topicName = isNew ? name : last(split(existingTopicId, '/'))

resource group 'Microsoft.Resources/resourceGroups@2024-03-01' = if (isNew && !isGroup && source[2] !~ storage[2]) {
  name: storage[4]
  location: location
}

module newTopic 'topic.bicep' = if (isNew) {
  scope: resourceGroup(topicGroup)
  name: '${deployment().name}-topic'
  params: {
    name: topicName
    source: scopeId
    topicType: isGroup ? 'Microsoft.Resources.ResourceGroups' : 'Microsoft.Resources.Subscriptions'
  }
  dependsOn: [group]
}

resource existingTopic 'Microsoft.EventGrid/systemTopics@2022-06-15' existing = if (!isNew) {
  scope: resourceGroup(topicGroup)
  name: topicName
}

module sender 'sender.bicep' = {
  scope: resourceGroup(storage[2], storage[4])
  name: '${deployment().name}-sender'
  params: {
    accountName: last(storage)
    principalId: isNew ? newTopic.outputs.principalId : existingTopic.identity.principalId
  }
}

module delivery 'delivery.bicep' = {
  scope: resourceGroup(topicGroup)
  name: '${deployment().name}-delivery'
  params: { name: name, topicName: topicName, storageId: storageId, queueName: queueName }
  // Event Grid checks the topic's role as the subscription is made.
  dependsOn: [sender]
}
