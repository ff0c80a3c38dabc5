import { createPrivateKey } from 'node:crypto';
import signAsApp from 'universal-github-app-jwt';
import { z } from 'zod';
import { memoize } from '../../core/memoize.ts';
import { createClient, type Api, type Client, type ClientOptions } from '../client.ts';
import { renewing, type Credential } from '../credential.ts';
import { CallFailure, denial } from '../failure.ts';
import type { HostSettings } from '../host.ts';
import { time } from '../shapes.ts';
import { REST } from './rest.ts';

/** A GitHub App as installed on one repository. */
export interface Installation extends Credential {
  /** Calls as the App itself. */
  readonly asApp: Client;
  /** The only token that may write to the repository. */
  readonly forPushing: Credential;
  login(): Promise<string>;
  mayWriteChecks(): Promise<boolean>;
}

export const appApi: Api = {
  ...REST,
  accessHint:
    'Check TRUEUP_GITHUB_APP_ID and TRUEUP_GITHUB_APP_KEY, and that the App is installed on this repository ' +
    'and may write commit statuses and pull requests.',
};

export const PUSH_HINT =
  "On the App's page on GitHub, open Permissions & events and set Contents to Read and write. Then accept the change where the App is installed.";

const permissions = z.record(z.string(), z.string()).default({});
type Permissions = z.infer<typeof permissions>;

const installationReply = z.object({ id: z.number(), app_slug: z.string(), permissions });
const tokenReply = z.object({
  token: z.string(),
  expires_at: time,
  permissions,
});

/** Throws at once if the key is unusable. The installation is looked up at the first call. */
export function findInstallation(
  app: NonNullable<HostSettings['app']>,
  where: Omit<ClientOptions, 'api' | 'credential'>,
): Installation {
  const privateKey = readPrivateKey(app.privateKey);

  // The App has a rate limit apart from its installation's, so Git still gets tokens while reports must wait.
  const token = async () => (await signAsApp({ id: app.id, privateKey })).token;
  const asApp = createClient({ ...where, api: appApi, credential: { token } });
  const installation = memoize(() =>
    asApp.call('GET /repos/{owner}/{repo}/installation', {}, installationReply),
  );

  /** Tokens that are good for this repository alone, with the permissions that `choose` keeps of those granted. */
  function tokens(choose: (granted: Permissions) => Permissions | undefined) {
    const access = renewing(async () => {
      // Its permissions may have changed, and installing the App again gives it another id.
      installation.clear();
      const { id, permissions: granted } = await installation();
      const request = { id, repositories: [where.names?.repo], permissions: choose(granted) };
      try {
        const reply = await asApp.call('POST /app/installations/{id}/access_tokens', request, tokenReply);
        return { ...reply, expiresAt: reply.expires_at };
      } catch (error) {
        // A 422 says that the installation no longer covers the repository, and nothing of the call that needs the token.
        const isRefusal = error instanceof CallFailure && error.kind === 'refused';
        throw isRefusal ? denial(error.message, appApi.accessHint, 403) : error;
      }
    });
    return { ...access, token: async () => (await access.current()).token, rejected: access.clear };
  }

  const usual = tokens((granted) =>
    granted.contents === 'write' ? { ...granted, contents: 'read' } : undefined,
  );
  const forPushing = tokens(({ contents }) => {
    if (contents !== 'write') throw denial('The App may not push', PUSH_HINT, 403);
    return { contents };
  });

  return {
    token: usual.token,
    rejected: usual.rejected,
    forPushing,
    asApp,
    login: async () => `${(await installation()).app_slug}[bot]`,
    mayWriteChecks: async () => (await usual.current()).permissions.checks === 'write',
  };
}

/** On its way into a setting, a PEM's line breaks often become `\n` or spaces. */
function readPrivateKey(text: string): string {
  const [, label = '', body = ''] = /-----BEGIN ([A-Z ]+)-----([^-]*)-----END/.exec(text) ?? [];
  const pem = `-----BEGIN ${label}-----\n${body.replace(/\\+[rn]|\s/g, '')}\n-----END ${label}-----\n`;
  try {
    const key = createPrivateKey(pem);
    if (key.asymmetricKeyType === 'rsa') return key.export({ type: 'pkcs8', format: 'pem' }).toString();
  } catch {
    // OpenSSL's own words would not help.
  }
  throw new Error("TRUEUP_GITHUB_APP_KEY must hold the whole of the App's private key, as in its .pem file.");
}
