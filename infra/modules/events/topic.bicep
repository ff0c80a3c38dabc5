param name string
param source string
param topicType string

resource topic 'Microsoft.EventGrid/systemTopics@2022-06-15' = {
  name: name
  location: 'global'
  // Its own, so that it has none of the app's rights.
  identity: { type: 'SystemAssigned' }
  properties: { source: source, topicType: topicType }
}

output principalId string = topic.identity.principalId
