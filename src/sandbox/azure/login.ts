import { guidOf, TENANT } from './digest.ts';
import { type AzureReply, reply } from './http.ts';
import type { Body } from './json.ts';

const HOUR = 3600;

const encode = (part: Body) => Buffer.from(JSON.stringify(part)).toString('base64url');

/** Cloud discovery and a token endpoint, for tools that will not start without them. Nothing checks the token. */
export function serveLogin(method: string, { origin, pathname }: URL, now: number): AzureReply | undefined {
  if (method === 'GET' && pathname === '/metadata/endpoints') {
    return reply(200, {
      name: 'Emulator',
      resourceManager: origin,
      microsoftGraphResourceId: origin,
      authentication: {
        loginEndpoint: origin,
        audiences: [origin],
        tenant: 'common',
        identityProvider: 'AAD',
      },
      suffixes: { keyVaultDns: 'vault.invalid', storage: 'storage.invalid' },
    });
  }
  if (method === 'POST' && pathname.endsWith('/oauth2/v2.0/token')) {
    const claims = {
      oid: guidOf('caller'),
      appid: guidOf('app'),
      tid: TENANT,
      exp: Math.floor(now / 1000) + HOUR,
    };
    const token = `${encode({ alg: 'none', typ: 'JWT' })}.${encode(claims)}.`;
    return reply(200, { token_type: 'Bearer', expires_in: HOUR, access_token: token });
  }
  return undefined;
}
