import { Cron } from 'croner';
import * as z from 'zod';
import { TENANT } from '../azure/guard.ts';
import { GUID, parseId, subscriptionNameOf, subscriptionOf } from '../core/id.ts';
import { cleanUrl, FORGE_TYPES } from '../forge/index.ts';
import { CRON_DIALECT } from '../reconcile/time.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

export const CLOUDS = {
  AzureCloud: {
    arm: 'https://management.azure.com',
    login: 'https://login.microsoftonline.com',
    storage: 'core.windows.net',
    vault: 'vault.azure.net',
  },
  AzureUSGovernment: {
    arm: 'https://management.usgovcloudapi.net',
    login: 'https://login.microsoftonline.us',
    storage: 'core.usgovcloudapi.net',
    vault: 'vault.usgovcloudapi.net',
  },
  AzureChinaCloud: {
    arm: 'https://management.chinacloudapi.cn',
    login: 'https://login.chinacloudapi.cn',
    storage: 'core.chinacloudapi.cn',
    vault: 'vault.azure.cn',
  },
} as const;

const GROUP = /^\/subscriptions\/[\da-f-]{36}\/resourceGroups\/[^/]+$/i;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export const isLoopback = (url: string): boolean => LOOPBACK.test(URL.parse(url)?.hostname ?? '');

export function isSafeUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, username, password } = new URL(text);
  return username + password === '' && (protocol === 'https:' || (protocol === 'http:' && isLoopback(text)));
}

export function isSchedule(text: string): boolean {
  try {
    return text.split(/\s+/).length === 6 && new Cron(text, CRON_DIALECT).nextRun() !== null;
  } catch {
    return false;
  }
}

/** Azure hands over a reference that it could not resolve as it is, and its text is no secret. */
export const isReference = (text = ''): boolean => /^\s*@Microsoft\.KeyVault\(/i.test(text);

/** Its channel reads such a reference itself, so that a missing URL stops notices and nothing else. */
export const isWebhook = (setting: string): boolean => setting.endsWith('_WEBHOOK');

const URL_RULE = 'an https URL (http only on loopback) with no credential in it';
const url = z
  .string()
  .refine(isSafeUrl, `must be ${URL_RULE}`)
  .transform((text) => text.replace(/\/+$/, ''));
/** Its path or query is a secret, and is sent as it is given. */
const webhookUrl = z
  .string()
  .refine((text) => isSafeUrl(text) || isReference(text), 'must be an https URL (http only on loopback)');
const oneOf = <const T extends readonly string[]>(values: T) =>
  z.enum(values, `must be one of ${values.join(', ')}`);
const toScope = (text: string) =>
  GUID.test(text) ? `/subscriptions/${text}` : text.replace(/(?<=[^/])\/+$/, '');
/** Only a whole id: one that is cut short, such as `…/resourceGroups`, would cover all that starts with it. */
const isScope = (text: string) =>
  text === TENANT ||
  (parseId(text) !== undefined &&
    !/[*?#]|\/\.\.?(\/|$)/.test(text) &&
    (subscriptionOf(text) === '' || GUID.test(subscriptionNameOf(text))));

/** What reading Azure takes, for the CLI as for the app. */
const azureSettings = z.object({
  AZURE_SUBSCRIPTION_ID: z.string().regex(GUID, 'must be a GUID').optional(),
  TRUEUP_SCOPES: z
    .string()
    .transform((text) =>
      text
        .split(',')
        .map((scope) => toScope(scope.trim()))
        .filter(Boolean),
    )
    .refine(
      (scopes) => scopes.length > 0 && scopes.every(isScope),
      'must list whole ids of subscriptions, resource groups, resources or management groups, such as /subscriptions/<id>/resourceGroups/<name>, with commas between',
    )
    .optional(),
  TRUEUP_CLOUD: oneOf(['AzureCloud', 'AzureUSGovernment', 'AzureChinaCloud']).default('AzureCloud'),
  TRUEUP_ARM_ENDPOINT: url.optional(),
  TRUEUP_KEY_VAULT_URL: url.optional(),
  TRUEUP_PRINCIPAL_ID: z.string().regex(GUID, 'must be a GUID').optional(),
});

const appSettings = azureSettings.extend({
  TRUEUP_REPO: z
    .string("is not set. Give the repository's https URL, or a local path")
    .transform(cleanUrl)
    .refine(
      (text) => isSafeUrl(text) || !/^([a-z][\w+.-]+:\/\/|[^/\\]+@|-)/i.test(text),
      `must be a local path or ${URL_RULE}. A token goes in TRUEUP_FORGE_TOKEN`,
    ),
  TRUEUP_BRANCH: z
    .string()
    .regex(/^(?![-/.])(?!.*(\.\.|\/\/|@\{|[/.]$))[^\s~^:?*[\\]+$/, 'must be the name of a branch')
    .default('main'),
  TRUEUP_PATH: z
    .string()
    .refine((path) => !path.split(/[/\\]/).includes('..'), 'must be a folder inside the repository')
    .transform(
      (path) =>
        path
          .split(/[/\\]/)
          .filter((part) => part !== '' && part !== '.')
          .join('/') || '.',
    )
    .default('.'),
  TRUEUP_NAME: z
    .string()
    .regex(/^(?=.{1,40}$)[a-z\d]+(-[a-z\d]+)*$/i, 'must be up to 40 letters, digits and single inner hyphens')
    .default('trueup'),
  TRUEUP_MODE: oneOf(['apply', 'observe']).default('apply'),
  TRUEUP_SCHEDULE: z
    .string()
    .refine(isSchedule, 'must be a cron expression with six fields, seconds first')
    .default('0 */5 * * * *'),
  TRUEUP_FORGE: oneOf([...FORGE_TYPES, 'none']).optional(),
  TRUEUP_FORGE_API: url.optional(),
  TRUEUP_FORGE_TOKEN: z.string().optional(),
  TRUEUP_GITHUB_APP_ID: z.string().optional(),
  TRUEUP_GITHUB_APP_KEY: z.string().optional(),
  TRUEUP_WEBHOOK_SECRET: z.string().optional(),
  TRUEUP_APPROVAL_KEY: z.string().optional(),
  TRUEUP_SLACK_WEBHOOK: webhookUrl.optional(),
  TRUEUP_TEAMS_WEBHOOK: webhookUrl.optional(),
  TRUEUP_PUBLIC_URL: url.optional(),
  TRUEUP_HISTORY_DAYS: z
    .string()
    .regex(/^[1-9]\d{0,3}$/, 'must be a number of days, from 1')
    .transform(Number)
    .default(90),
  AZURE_CLIENT_ID: z.string().optional(),
  AzureWebJobsStorage: z
    .string()
    .regex(/^UseDevelopmentStorage=true|(AccountName|Endpoint)=/i, 'must be a storage connection string')
    .optional(),
  AzureWebJobsStorage__accountName: z.string().optional(),
  AzureWebJobsStorage__blobServiceUri: url.optional(),
  AzureWebJobsStorage__queueServiceUri: url.optional(),
  AzureWebJobsStorage__tableServiceUri: url.optional(),
  AzureWebJobsStorage__clientId: z.string().optional(),
  TRUEUP_OWN_GROUP: z.string().regex(GROUP, 'must be the id of a resource group').optional(),
});

/** What the CLI needs to call a running app. */
const clientSettings = z.object({
  TRUEUP_URL: z.string("is not set. Give the app's address").pipe(url),
  TRUEUP_FUNCTION_KEY: z.string("is not set. Give one of the app's host keys"),
  TRUEUP_APPROVAL_KEY: z.string().optional(),
});

export type AzureSettings = z.infer<typeof azureSettings>;
export type Settings = z.infer<typeof appSettings>;

/** Where trueup may work. Nothing, if no setting says. */
export const scopesOf = ({ TRUEUP_SCOPES, AZURE_SUBSCRIPTION_ID: id }: AzureSettings): string[] | undefined =>
  TRUEUP_SCOPES ?? (id === undefined ? undefined : [`/subscriptions/${id}`]);

export const SETTING_NAMES = Object.keys(appSettings.shape);

export const CREDENTIALS = [
  'TRUEUP_FORGE_TOKEN',
  'TRUEUP_GITHUB_APP_KEY',
  'TRUEUP_WEBHOOK_SECRET',
  'TRUEUP_APPROVAL_KEY',
  'TRUEUP_SLACK_WEBHOOK',
  'TRUEUP_TEAMS_WEBHOOK',
] as const satisfies (keyof Settings)[];

export class SettingsError extends Error {
  constructor(readonly problems: readonly string[]) {
    super(problems.join('\n'));
  }
}

const trimmed = (environment: Environment): Environment =>
  Object.fromEntries(
    Object.entries(environment).map(([name, value]) => [
      name,
      value?.trim() === '' ? undefined : value?.trim(),
    ]),
  );

/** Names every bad setting at once, and never repeats a value: it may be a secret in the wrong place. */
function parse<T>(
  schema: z.ZodType<T>,
  environment: Environment,
  more: (given: Environment) => string[] = () => [],
): T {
  const given = trimmed(environment);
  const { data, error } = schema.safeParse(given);
  const problems = [
    ...(error?.issues ?? []).map(({ path, message }) => `${path.join('.')} ${message}.`),
    ...more(given),
  ];
  if (data === undefined || problems.length > 0) throw new SettingsError(problems);
  return data;
}

export const readAzureSettings = (environment: Environment): AzureSettings =>
  parse(azureSettings, environment);

export const readClientSettings = (environment: Environment) => parse(clientSettings, environment);

/** What triggers are bound to. It never throws: a bad schedule gives way to the default, and a bad name to none. */
export function readTriggerSettings(environment: Environment) {
  const { TRUEUP_NAME: name, TRUEUP_SCHEDULE: schedule } = appSettings.shape;
  const given = trimmed(environment);
  return {
    TRUEUP_NAME: name.safeParse(given.TRUEUP_NAME).data,
    TRUEUP_SCHEDULE: schedule.safeParse(given.TRUEUP_SCHEDULE).data ?? schedule.parse(undefined),
  };
}

export function readSettings(environment: Environment): Settings {
  return parse(appSettings, environment, (given) => {
    const hasUris = ['blob', 'queue', 'table'].every(
      (service) => given[`AzureWebJobsStorage__${service}ServiceUri`],
    );
    const hasStorage = hasUris || (given.AzureWebJobsStorage ?? given.AzureWebJobsStorage__accountName);
    return [
      ...SETTING_NAMES.filter((name) => isReference(given[name]) && !isWebhook(name)).map(
        (name) => `${name} is a Key Vault reference that nothing has resolved. Give the value itself.`,
      ),
      ...(Boolean(given.TRUEUP_GITHUB_APP_ID) === Boolean(given.TRUEUP_GITHUB_APP_KEY)
        ? []
        : ['TRUEUP_GITHUB_APP_ID and TRUEUP_GITHUB_APP_KEY go together. Set both, or neither.']),
      ...(hasStorage
        ? []
        : ['AzureWebJobsStorage is not set. Give a connection string, or AzureWebJobsStorage__accountName.']),
      ...((given.AZURE_SUBSCRIPTION_ID ?? given.TRUEUP_SCOPES)
        ? []
        : ['AZURE_SUBSCRIPTION_ID is not set. Give it, or TRUEUP_SCOPES, to say where trueup may work.']),
    ];
  });
}
