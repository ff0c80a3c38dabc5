param name string
param topicName string
param storageId string
param queueName string

resource delivery 'Microsoft.EventGrid/systemTopics/eventSubscriptions@2022-06-15' = {
  name: '${topicName}/${name}'
  properties: {
    // One event a message, in base64, which is what host.json expects.
    eventDeliverySchema: 'EventGridSchema'
    // Shared keys are off, so a plain destination would be refused.
    deliveryWithResourceIdentity: {
      identity: { type: 'SystemAssigned' }
      destination: { endpointType: 'StorageQueue', properties: { resourceId: storageId, queueName: queueName } }
    }
    filter: {
      includedEventTypes: [
        'Microsoft.Resources.ResourceWriteSuccess'
        'Microsoft.Resources.ResourceDeleteSuccess'
        'Microsoft.Resources.ResourceActionSuccess'
      ]
      // Most actions only list keys, and each would wake the app for nothing.
      advancedFilters: [
        {
          key: 'data.operationName'
          operatorType: 'StringEndsWith'
          values: ['/write', '/delete', '/start/action', '/stop/action']
        }
      ]
    }
    // An event only says "look", and by then the timer has.
    retryPolicy: { eventTimeToLiveInMinutes: 60 }
  }
}
