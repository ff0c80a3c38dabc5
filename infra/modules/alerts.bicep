param location string
param insightsId string
param email string
param timerSilence string

var rules = [
  {
    name: 'trueup-silent-timer'
    description: 'The timer has not run, so drift and lost work go unnoticed.'
    query: 'requests | where name == "timer" and tobool(success)'
    operator: 'Equal'
    window: timerSilence
  }
  {
    name: 'trueup-poisoned-message'
    description: 'A message failed every try and was moved to a poison queue.'
    // Storage has no metric for a single queue, so this looks for the line that the Functions host logs,
    // whichever the queue: that of Event Grid too.
    query: 'traces | where message startswith "Message has reached MaxDequeueCount"'
    operator: 'GreaterThan'
    window: 'PT30M'
  }
]

resource recipients 'Microsoft.Insights/actionGroups@2023-01-01' = {
  name: 'trueup'
  location: 'global'
  properties: {
    groupShortName: 'trueup'
    enabled: true
    emailReceivers: empty(email) ? [] : [{ name: 'operator', emailAddress: email, useCommonAlertSchema: true }]
  }
}

resource alerts 'Microsoft.Insights/scheduledQueryRules@2022-06-15' = [
  for rule in rules: {
    name: rule.name
    location: location
    properties: {
      description: rule.description
      enabled: true
      severity: 2
      scopes: [insightsId]
      evaluationFrequency: 'PT15M'
      windowSize: rule.window
      criteria: {
        allOf: [{ query: rule.query, timeAggregation: 'Count', operator: rule.operator, threshold: 0 }]
      }
      autoMitigate: true
      // A new workspace has no tables yet.
      skipQueryValidation: true
      actions: { actionGroups: [recipients.id] }
    }
  }
]
