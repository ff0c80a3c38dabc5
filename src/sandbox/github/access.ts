import { randomBytes, verify } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import { credentialOf, json, type Reply } from '../git-host/http.ts';
import { defaultAuthor, tokenLogin, type People } from '../git-host/people.ts';
import { apiError, bodyOf, type Call, type Caller, type Route } from './http.ts';
import { all, apiPath, links, owner, repositoryJson, timestamp, userJson } from './shapes.ts';

export interface App {
  readonly id: number;
  /** As a PEM. */
  readonly publicKey: string;
  /** Those of examples/github-app.json unless given. */
  readonly permissions?: Readonly<Record<string, 'read' | 'write'>>;
}

const appSlug = 'trueup';

const appPermissions = {
  checks: 'write',
  contents: 'read',
  issues: 'read',
  merge_queues: 'read',
  metadata: 'read',
  pull_requests: 'write',
  statuses: 'write',
};
const notSelected =
  'There is at least one repository that does not exist or is not accessible to the parent installation.';
const tokenLifeMs = 60 * 60 * 1000;
const maxJwtLifeSeconds = 10 * 60;
const tokenRequest = z.object({ permissions: z.record(z.string(), z.enum(['read', 'write'])).optional() });
const claims = z.object({ iss: z.coerce.string(), exp: z.number() });

/** Who is calling. */
export function createAccess(
  people: People,
  token: string | undefined,
  app: App | undefined,
  events: () => readonly string[],
) {
  const permissions: Readonly<Record<string, string>> = app?.permissions ?? appPermissions;
  const issuedTokens = new Map<string, { expiry: number; permissions: Readonly<Record<string, string>> }>();
  let installationId = 1;
  let tokenPermissions: App['permissions'];
  let isRepositorySelected = true;

  /** The token is the bot's. A person gives their login with it, as in `curl -u maintainer:TOKEN`. */
  function identify(headers: IncomingHttpHeaders): Caller | undefined {
    const { login: given, secret } = credentialOf(headers);
    const login = given === 'x-access-token' ? undefined : given;
    const issued = issuedTokens.get(secret ?? '');
    if (issued && issued.expiry > Date.now()) {
      return { type: 'installation', login: `${appSlug}[bot]`, permissions: issued.permissions };
    }
    if (secret && app && isJwtOf(app, secret)) return { type: 'app', login: appSlug };
    if (token !== undefined && secret !== token) return undefined;
    return {
      type: 'user',
      login: login ?? (secret ? tokenLogin : defaultAuthor),
      permissions: login ? undefined : tokenPermissions,
    };
  }

  function permission({ params: { login = '' } }: Call): Reply {
    const role = people.levelOf(login);
    const coarse = role === 'maintain' ? 'write' : role === 'triage' ? 'read' : role;
    return json(200, { permission: coarse, role_name: role, user: null });
  }

  function repository({ url: { origin } }: Call): Reply {
    return json(200, {
      ...repositoryJson(origin),
      private: people.visibility() !== 'public',
      visibility: people.visibility(),
      has_discussions: false,
      ...all('network_count subscribers_count', 0),
      ...all('pushed_at created_at updated_at', timestamp()),
    });
  }

  function installation({ url: { origin } }: Call): Reply {
    if (!isRepositorySelected) return apiError(404, 'Not Found');
    return json(200, {
      id: installationId,
      app_id: app?.id,
      app_slug: appSlug,
      target_id: userJson(origin, owner).id,
      target_type: 'User',
      repository_selection: 'selected',
      permissions,
      events: events(),
      ...links(`${origin}${apiPath}/app/installations/${installationId}`, 'access_tokens html repositories'),
      ...all('created_at updated_at', timestamp()),
      ...all('account single_file_name suspended_by suspended_at', null),
    });
  }

  function issueToken(call: Call): Reply {
    if (Number(call.params.id) !== installationId) return apiError(404, 'Not Found');
    if (!isRepositorySelected) return apiError(422, notSelected);
    const { permissions: wanted = permissions } = bodyOf(call, 'Installation', tokenRequest);
    if (Object.entries(wanted).some(([name, level]) => ![level, 'write'].includes(permissions[name] ?? '')))
      return apiError(422, 'The permissions requested are not granted to this installation.');
    const issued = `ghs_${randomBytes(18).toString('hex')}`;
    const expiry = Date.now() + tokenLifeMs;
    issuedTokens.set(issued, { expiry, permissions: wanted });
    return json(201, { token: issued, expires_at: timestamp(expiry), permissions: wanted });
  }

  const repositoryRoutes: Route[] = [
    { method: 'GET', path: /^$/, handle: repository },
    { method: 'GET', path: /^\/collaborators\/(?<login>[^/]+)\/permission$/, handle: permission },
    { method: 'GET', path: /^\/installation$/, only: 'app', handle: installation },
  ];
  const rootRoutes: Route[] = [
    { method: 'GET', path: /^\/user$/, only: 'user', handle: currentUser },
    {
      method: 'POST',
      path: /^\/app\/installations\/(?<id>\d+)\/access_tokens$/,
      only: 'app',
      handle: issueToken,
    },
  ];

  return {
    repositoryRoutes,
    rootRoutes,
    identify,
    limitToken(value: App['permissions']): void {
      tokenPermissions = value;
    },
    selectRepository(isSelected: boolean): void {
      isRepositorySelected = isSelected;
    },
    reinstallApp(): void {
      installationId++;
      issuedTokens.clear();
    },
  };
}

function currentUser({ url, caller }: Call): Reply {
  return json(200, {
    ...userJson(url.origin, caller.login),
    ...all('bio blog company email hireable location name', null),
    ...all('followers following public_gists public_repos', 0),
    ...all('created_at updated_at', timestamp()),
  });
}

function isJwtOf(app: App, jwt: string): boolean {
  const [header = '', payload = '', signature = ''] = jwt.split('.');
  const signed = Buffer.from(`${header}.${payload}`);
  if (!verify('sha256', signed, app.publicKey, Buffer.from(signature, 'base64url'))) return false;
  const { iss, exp } = claims.parse(JSON.parse(Buffer.from(payload, 'base64url').toString()));
  const secondsLeft = exp - Date.now() / 1000;
  return iss === String(app.id) && secondsLeft > 0 && secondsLeft <= maxJwtLifeSeconds;
}
