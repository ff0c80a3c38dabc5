import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { readSettings, SETTING_NAMES } from '../../src/app/settings.ts';
import { queueNames } from '../../src/state/queue.ts';
import { compile, resourcesOf } from './bicep-runner.ts';

const infra = fileURLToPath(new URL('../../infra', import.meta.url));

/** Read by the Functions host or by @azure/identity, and not by our code. */
const PLATFORM_SETTINGS = [
  'APPLICATIONINSIGHTS_AUTHENTICATION_STRING',
  'APPLICATIONINSIGHTS_CONNECTION_STRING',
  'AZURE_CLIENT_ID',
  'AzureFunctionsJobHost__logging__applicationInsights__samplingSettings__isEnabled',
  'AzureWebJobsStorage__credential',
];

const ROLES = {
  reader: 'acdd72a7-3385-48ef-bd42-f606fba81ae7',
  contributor: 'b24988ac-6180-42a0-ab88-20f7382dd24c',
  keyVaultSecretsUser: '4633458b-17de-408a-b874-0445c86b69e6',
  keyVaultSecretsOfficer: 'b86a8fe4-44ce-4948-aee5-eccb2c155cd7',
  storageBlobDataOwner: 'b7e6dc6d-f1e8-4753-8033-0f276bb0955b',
  storageQueueDataContributor: '974c5e8b-45b9-4653-ba55-5f855dd0fb88',
  storageTableDataContributor: '0a9a7e1f-b9d0-4cc4-a60d-0319b160aaa3',
  monitoringMetricsPublisher: '3913510d-42f4-4e42-8a64-420c390055eb',
};
const OWNER = '8e3af657-a8ff-443c-a75c-2fe8c4bcb635';

let template, plain, secret;
const givenTo = (module) => template.resources[module].properties.parameters;

beforeAll(async () => {
  template = await compile(join(infra, 'main.bicep'));
  plain = givenTo('app').settings.value;
  secret = givenTo('credentials').settings.value;
});

describe('the template', () => {
  it('compiles without a warning to a Flex Consumption app on Node 22', () => {
    const [plan] = resourcesOf(template, 'Microsoft.Web/serverfarms');
    const [site] = resourcesOf(template, 'Microsoft.Web/sites');
    expect(plan.sku.tier).toBe('FlexConsumption');
    expect(site.properties.functionAppConfig.runtime).toEqual({ name: 'node', version: '22' });
  });

  it('fails on what Bicep only warns of', async () => {
    const copy = mkdtempSync(join(tmpdir(), 'trueup-infra-'));
    onTestFinished(() => rmSync(copy, { recursive: true, force: true }));
    cpSync(infra, copy, { recursive: true });
    const storage = join(copy, 'modules/storage.bicep');
    writeFileSync(storage, readFileSync(storage, 'utf8').replace('allowSharedKeyAccess', 'allowSharedKeys'));

    await expect(compile(join(copy, 'main.bicep'))).rejects.toThrow(/Warning BCP\d+.*allowSharedKeys/);
  });

  it('turns shared keys off, and makes the queues that the code uses', () => {
    const [account] = resourcesOf(template, 'Microsoft.Storage/storageAccounts');
    expect(account.properties.allowSharedKeyAccess).toBe(false);
    expect(givenTo('storage').queueNames.value).toEqual(
      Object.values(queueNames('{0}')).map((name) => `[format('${name}', toLower(parameters('name')))]`),
    );
  });

  it('takes every parameter from azd, with the same default', () => {
    const { parameters } = JSON.parse(readFileSync(join(infra, 'main.parameters.json'), 'utf8'));
    const azd = Object.entries(parameters).map(([name, { value }]) => [
      name,
      /=(.*)\}/.exec(value)?.[1] ?? '',
    ]);
    const own = Object.entries(template.parameters).map(([name, { defaultValue = '' }]) => [
      name,
      defaultValue,
    ]);
    expect(Object.fromEntries(azd)).toEqual(Object.fromEntries(own));
  });
});

describe('its settings', () => {
  it('are all read by the code or by the platform', () => {
    const notOurs = Object.keys({ ...plain, ...secret }).filter((name) => !SETTING_NAMES.includes(name));
    expect(notOurs.sort()).toEqual(PLATFORM_SETTINGS);
  });

  it('are enough for the app to start, and have its defaults', () => {
    const subscription = '00000000-0000-0000-0000-000000000000';
    const knownOnlyInAzure = {
      TRUEUP_REPO: 'https://git.example/shop/infra',
      TRUEUP_SCOPES: `/subscriptions/${subscription}`,
      TRUEUP_CLOUD: 'AzureCloud',
      TRUEUP_KEY_VAULT_URL: 'https://vault.example/',
      AZURE_SUBSCRIPTION_ID: subscription,
      AzureWebJobsStorage__blobServiceUri: 'https://blob.example/',
      AzureWebJobsStorage__queueServiceUri: 'https://queue.example/',
      AzureWebJobsStorage__tableServiceUri: 'https://table.example/',
    };
    const defaultOf = (expression) =>
      template.parameters[/^\[parameters\('(\w+)'\)\]$/.exec(expression)?.[1]]?.defaultValue;
    const deployed = Object.entries({ ...plain, ...secret }).map(([name, expression]) => [
      name,
      knownOnlyInAzure[name] ?? defaultOf(expression),
    ]);

    expect(readSettings(Object.fromEntries(deployed))).toEqual(readSettings(knownOnlyInAzure));
  });

  it('name one identity for ARM, the vault and storage', () => {
    expect(plain.AZURE_CLIENT_ID).toBe("[reference('identity').outputs.clientId.value]");
    expect(plain.AzureWebJobsStorage__clientId).toBe(plain.AZURE_CLIENT_ID);
  });

  it('tell the app its cloud and its own group', () => {
    expect(plain.TRUEUP_CLOUD).toBe('[environment().name]');
    expect(plain.TRUEUP_OWN_GROUP).toMatch(/resourceGroups.*group/i);
  });

  it('keep credentials in a vault that manifests cannot name', () => {
    const secure = Object.keys(template.parameters)
      .filter((name) => template.parameters[name].type === 'securestring')
      .map((name) => `parameters('${name}')`);

    expect(Object.keys(secret)).toEqual([
      'TRUEUP_FORGE_TOKEN',
      'TRUEUP_WEBHOOK_SECRET',
      'TRUEUP_APPROVAL_KEY',
    ]);
    expect(Object.values(secret)).toEqual(secure.map((parameter) => `[${parameter}]`));
    for (const parameter of secure) expect(JSON.stringify(plain)).not.toContain(parameter);
    expect(plain.TRUEUP_KEY_VAULT_URL).toBe("[reference('manifestVault').outputs.url.value]");
    expect(givenTo('manifestVault').name).not.toEqual(givenTo('credentials').vaultName);
  });
});

describe('its roles', () => {
  it('are the known ones, and never Owner', () => {
    const ids = new Set(JSON.stringify(template).match(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/gi));
    expect(ids).not.toContain(OWNER);
    expect(ids).toEqual(new Set(Object.values(ROLES)));
    expect(template.variables.roles).toEqual(ROLES);
  });

  it.each([
    ['access', 'reader', 'contributor'],
    ['manifestVault', 'keyVaultSecretsUser', 'keyVaultSecretsOfficer'],
  ])('only read in observe mode: %s', (module, observing, applying) => {
    const [yes, no] = [observing, applying].map(
      (role) => `createObject('value', variables('roles').${role})`,
    );
    expect(givenTo(module).role).toBe(`[if(equals(parameters('mode'), 'observe'), ${yes}, ${no})]`);
  });

  it("lie on the scopes given, or else on one of the app's own resources", () => {
    const wide = (within) =>
      resourcesOf(within, 'Microsoft.Authorization/roleAssignments').filter(({ scope }) => !scope);
    expect(wide(template)).toHaveLength(2);
    expect(wide(template)).toEqual(wide(template.resources.access.properties.template));
    expect(givenTo('access').scopeIds.value).toBe("[variables('scopeIds')]");
    expect(plain.TRUEUP_SCOPES).toBe("[join(variables('scopeIds'), ',')]");
  });
});
