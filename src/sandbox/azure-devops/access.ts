import { credentialOf, Refusal, withHeaders, type Reply, type Request } from '../git-host/http.ts';
import { defaultAuthor, tokenLogin, type People } from '../git-host/people.ts';
import { apiError, list, query, refusal, type Caller, type Route, type Scope } from './http.ts';
import { projectId, repositoryId, uniqueNameOf } from './shapes.ts';
import type { AzureDevOpsOptions, SignIn } from './types.ts';

export const identityLogin = 'trueup-identity';
export const signInPath = '/_signin';

const gitNamespace = '2e9eb7ed-3c0a-47d4-87c1-0ffdd275fd87';
/** Contribute and Create branch. */
const forWriters = 4 | 16;
const challenge = { 'www-authenticate': 'Basic realm="Azure DevOps"' };
const signInPage =
  '<!DOCTYPE html>\n<html><head><title>Azure DevOps Services | Sign In</title></head><body></body></html>\n';

export function signIn(status: SignIn, { url }: Request): Reply {
  const headers = { 'content-type': 'text/html; charset=utf-8' };
  if (status !== 302) return { status, headers, body: signInPage };
  const location = `${url.origin}${signInPath}?reply_to=${encodeURIComponent(url.href)}`;
  return { status, headers: { ...headers, location }, body: '<html><body>Object moved</body></html>\n' };
}

/** The service takes a caller for a browser unless it is git, or says that it is none. */
export function turnAway(request: Request): Reply {
  const { authorization, 'user-agent': agent, 'x-tfs-fedauthredirect': redirect } = request.headers;
  if (agent?.startsWith('git/')) return { status: 401, headers: challenge };
  if (String(redirect).toLowerCase() !== 'suppress') return signIn(authorization ? 203 : 302, request);
  const message = "TF400813: The user '' is not authorized to access this resource.";
  return withHeaders(apiError(401, message, 'UnauthorizedRequestException'), challenge);
}

export type Access = ReturnType<typeof createAccess>;

export function createAccess(people: People, { token, identityToken }: AzureDevOpsOptions) {
  let tokenScopes: readonly Scope[] | undefined;
  people.setPermission(identityLogin, 'write');

  const canRead = ({ login }: Caller) => people.levelOf(login) !== 'none';

  function identify({ headers }: Request): Caller | undefined {
    if (!headers.authorization) return token === undefined ? { login: defaultAuthor } : undefined;
    const { login = '', secret } = credentialOf(headers);
    if (!/^basic /i.test(headers.authorization)) {
      const isIdentity = /^bearer /i.test(headers.authorization) && !!secret && secret === identityToken;
      return isIdentity ? { login: identityLogin } : undefined;
    }
    if (token !== undefined && secret !== token) return undefined;
    // The service ignores the name, so clients send all sorts. Only that of a known person counts here.
    const person = people.logins().find((each) => each === login.toLowerCase()) ?? tokenLogin;
    return { login: person, scopes: person === tokenLogin ? tokenScopes : undefined };
  }

  function assertAllowed({ login, scopes }: Caller, route: Route): void {
    const enough = route.scopes ?? (route.writes ? [] : ['vso.code']);
    if (scopes && !scopes.some((scope) => scope === 'vso.code_write' || enough.includes(scope))) {
      throw new Refusal(401, 'The token lacks the scope.', { status: 401, headers: challenge });
    }
    if (route.writes === 'contents' && !people.canWrite(login)) {
      const need = "TF401027: You need the Git 'GenericContribute' permission to perform this action.";
      const details = `Details: identity '${uniqueNameOf(login)}', scope 'repository'.`;
      throw refusal(403, 'GitNeedsPermissionException', `${need} ${details}`);
    }
  }

  /** It judges the caller alone. Of the permissions, only those of writers take more than reading. */
  const route: Route = {
    method: 'GET',
    path: new RegExp(`^/permissions/${gitNamespace}/(?<bits>\\d+)$`, 'i'),
    scopes: [],
    handle: (call) =>
      list(
        (query(call, 'tokens') ?? '')
          .split(',')
          .map(
            (each) =>
              each === `repoV2/${projectId}/${repositoryId}` &&
              (Number(call.params.bits) & forWriters
                ? people.canWrite(call.caller.login)
                : canRead(call.caller)),
          ),
      ),
  };

  return {
    route,
    identify,
    assertAllowed,
    canRead,
    limitToken: (scopes: readonly Scope[] | undefined) => void (tokenScopes = scopes),
  };
}
