metadata description = 'trueup for one repository, branch and path. docs/deploying.md is the manual.'

targetScope = 'subscription'

import { entriesOf, grantsFor, isContainer, refusedIn, scopeIdsOf } from 'access.bicep'
import { roles } from 'roles.bicep'

@description('Tells this deployment from others in the subscription. Its resource group is trueup-<environmentName>.')
@minLength(1)
@maxLength(64)
param environmentName string

@description('A region that offers Flex Consumption.')
param location string

@description('The https URL of the repository.')
@minLength(1)
param repo string

@description('Ids of what trueup may work in, with commas between. It is given roles on the subscriptions and existing resource groups among them.')
@minLength(1)
param scopes string

@description('GUIDs of the roles that trueup may assign, with commas between. Without any, it cannot assign roles.')
param assignableRoles string = ''

@description('Whether trueup may make and remove locks.')
@allowed(['on', 'off'])
param locks string = 'off'

param branch string = 'main'

@description('The folder of the repository that holds the manifests.')
param path string = '.'

@description('Prefixes commit statuses, so that deployments can share a repository.')
@minLength(1)
@maxLength(40)
param name string = 'trueup'

@description('In observe mode trueup only reports, and gets no right to write.')
@allowed(['apply', 'observe'])
param mode string = 'apply'

@description('When to look for drift: six fields, seconds first, in UTC.')
param schedule string = '0 */5 * * * *'

@description('The kind of Git host, where the URL does not tell.')
@allowed(['', 'azure-devops', 'gitea', 'github', 'gitlab', 'none'])
param forge string = ''

@description('The API of the Git host, where the URL does not tell.')
param forgeApi string = ''

@description('Reads the repository and posts statuses. Azure DevOps Services needs none, as the app has an identity.')
@secure()
param forgeToken string = ''

@description('A GitHub App to act as, in place of the token.')
param githubAppId string = ''

@description('The private key of the GitHub App, as in its .pem file.')
@secure()
param githubAppKey string = ''

@description('Without it, every webhook is refused.')
@secure()
param webhookSecret string = ''

@description('Without it, nothing can be approved through the API.')
@secure()
param approvalKey string = ''

@description('The URL of a Slack incoming webhook, to which notices go.')
@secure()
param slackWebhook string = ''

@description('The URL of a Teams workflow, to which notices go.')
@secure()
param teamsWebhook string = ''

@description('Where statuses link to, if not the address that Azure gives the app. With "none" they carry no link.')
param publicUrl string = ''

@description('For how many days history is kept.')
param historyDays string = '90'

@description('Whether Event Grid tells the app of changes at once. Without it, the timer finds them.')
@allowed(['on', 'off'])
param events string = 'on'

@description('Ids of the system topics that scopes have already, in the order of scopes. An empty place gets a new one.')
param eventTopics string = ''

@description('Who is told of an alert. Without it, alerts show only in the portal.')
param alertEmail string = ''

@description('How long the timer may be silent before an alert. Keep it well above the schedule.')
@allowed(['PT15M', 'PT30M', 'PT1H', 'PT3H', 'PT6H', 'P1D', 'P2D'])
param timerSilence string = 'PT30M'

@description('What keeps one instance running, at a cost, with commas between: http, control, steps, pulls, events.')
param alwaysReady string = ''

var scopeIds = scopeIdsOf(scopes)
var subscriptionIds = map(filter(scopeIds, id => startsWith(id, '/subscriptions/')), id => split(id, '/')[2])
var defaultSubscription = subscriptionIds[?0] ?? subscription().subscriptionId
var containers = filter(
  map(range(0, length(scopeIds)), index => { id: scopeIds[index], index: index }),
  scope => isContainer(scope.id)
)

// Names that must be unique across Azure end in this.
var suffix = uniqueString(subscription().id, environmentName, location)

var topicIds = map(split(eventTopics, ','), id => trim(id))
var eventQueue = '${toLower(name)}-events'

// An app's settings cannot refer to the app itself, so its address is spelt out.
var siteDomains = {
  AzureCloud: 'azurewebsites.net'
  AzureUSGovernment: 'azurewebsites.us'
  AzureChinaCloud: 'chinacloudsites.cn'
}
var appName = 'trueup-${suffix}'
var linkBase = empty(publicUrl) ? 'https://${appName}.${siteDomains[environment().name]}' : publicUrl

resource group 'Microsoft.Resources/resourceGroups@2024-03-01' = {
  name: 'trueup-${environmentName}'
  location: location
  tags: { 'azd-env-name': environmentName }
}

module identity 'modules/identity.bicep' = {
  scope: group
  name: 'identity'
  params: { name: 'trueup-${suffix}', location: location }
}

module access 'modules/access.bicep' = {
  name: 'trueup-access-${suffix}'
  params: {
    scopeIds: map(containers, scope => scope.id)
    principalId: identity.outputs.principalId
    grants: grantsFor(roles, mode, entriesOf(assignableRoles), locks)
    assignableRolesThatAreNoGuidOrCanAssignRoles: any(join(refusedIn(entriesOf(assignableRoles)), ', '))
    suffix: suffix
  }
}

module storage 'modules/storage.bicep' = {
  scope: group
  name: 'storage'
  params: {
    name: 'trueup${suffix}'
    location: location
    principalId: identity.outputs.principalId
    queueNames: ['${toLower(name)}-control', '${toLower(name)}-steps', '${toLower(name)}-pulls', eventQueue]
  }
}

module eventFeeds 'modules/events/scope.bicep' = [
  for source in containers: if (events == 'on') {
    scope: subscription(split(source.id, '/')[2])
    name: 'trueup-events-${suffix}-${source.index}'
    params: {
      name: appName
      location: location
      scopeId: source.id
      existingTopicId: topicIds[?source.index] ?? ''
      storageId: storage.outputs.id
      queueName: eventQueue
    }
  }
]

// A manifest can name any secret in this vault, so the app's own credentials are in another.
module manifestVault 'modules/vault.bicep' = {
  scope: group
  name: 'manifest-vault'
  params: {
    name: 'secrets-${suffix}'
    location: location
    principalId: identity.outputs.principalId
    role: mode == 'observe' ? roles.keyVaultSecretsUser : roles.keyVaultSecretsOfficer
    // It holds the only copy of each generated password.
    purgeProtection: true
  }
}

module credentials 'modules/credentials.bicep' = {
  scope: group
  name: 'credentials'
  params: {
    vaultName: 'app-${suffix}'
    location: location
    principalId: identity.outputs.principalId
    settings: {
      TRUEUP_FORGE_TOKEN: forgeToken
      TRUEUP_GITHUB_APP_KEY: githubAppKey
      TRUEUP_WEBHOOK_SECRET: webhookSecret
      TRUEUP_APPROVAL_KEY: approvalKey
      TRUEUP_SLACK_WEBHOOK: slackWebhook
      TRUEUP_TEAMS_WEBHOOK: teamsWebhook
    }
  }
}

module monitoring 'modules/monitoring.bicep' = {
  scope: group
  name: 'monitoring'
  params: { name: 'trueup-${suffix}', location: location, principalId: identity.outputs.principalId }
}

module alerts 'modules/alerts.bicep' = {
  scope: group
  name: 'alerts'
  params: {
    location: location
    insightsId: monitoring.outputs.insightsId
    email: alertEmail
    timerSilence: timerSilence
  }
}

module app 'modules/app.bicep' = {
  scope: group
  name: 'app'
  params: {
    name: appName
    location: location
    identityId: identity.outputs.id
    packageContainerUrl: storage.outputs.packageContainerUrl
    alwaysReady: any(union(entriesOf(toLower(alwaysReady)), []))
    references: credentials.outputs.references
    settings: {
      TRUEUP_REPO: repo
      TRUEUP_BRANCH: branch
      TRUEUP_PATH: path
      TRUEUP_NAME: name
      TRUEUP_MODE: mode
      TRUEUP_SCHEDULE: schedule
      TRUEUP_SCOPES: join(scopeIds, ',')
      TRUEUP_FORGE: forge
      TRUEUP_FORGE_API: forgeApi
      TRUEUP_GITHUB_APP_ID: githubAppId
      TRUEUP_PUBLIC_URL: publicUrl == 'none' ? '' : linkBase
      TRUEUP_HISTORY_DAYS: historyDays
      TRUEUP_KEY_VAULT_URL: manifestVault.outputs.url
      TRUEUP_CLOUD: environment().name
      AZURE_SUBSCRIPTION_ID: defaultSubscription

      // So that the app keeps out of its own group.
      TRUEUP_OWN_GROUP: group.id

      // @azure/identity reads this for ARM and Key Vault. Storage has its own client id below.
      AZURE_CLIENT_ID: identity.outputs.clientId

      AzureWebJobsStorage__credential: 'managedidentity'
      AzureWebJobsStorage__clientId: identity.outputs.clientId
      AzureWebJobsStorage__blobServiceUri: storage.outputs.endpoints.blob
      AzureWebJobsStorage__queueServiceUri: storage.outputs.endpoints.queue
      AzureWebJobsStorage__tableServiceUri: storage.outputs.endpoints.table

      APPLICATIONINSIGHTS_CONNECTION_STRING: monitoring.outputs.connectionString
      APPLICATIONINSIGHTS_AUTHENTICATION_STRING: 'ClientId=${identity.outputs.clientId};Authorization=AAD'
      // Sampling could drop the one line that an alert looks for.
      AzureFunctionsJobHost__logging__applicationInsights__samplingSettings__isEnabled: 'false'
    }
  }
  // So that the app never turns to apply mode before it has been given the roles for it.
  dependsOn: [access]
}

output AZURE_RESOURCE_GROUP string = group.name
output TRUEUP_APP_NAME string = app.outputs.name
output TRUEUP_URL string = app.outputs.url
output TRUEUP_KEY_VAULT_URL string = manifestVault.outputs.url
output TRUEUP_IDENTITY_NAME string = 'trueup-${suffix}'
output TRUEUP_PRINCIPAL_ID string = identity.outputs.principalId
