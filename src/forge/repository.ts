export interface Repository {
  readonly owner: string;
  readonly repo: string;
  readonly apiUrl: string;
}

/** Reads a clone URL as GitHub's. A host of any other name is taken for an Enterprise Server. */
export function locateRepository(url: string): Repository | undefined {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return undefined;
  const address = new URL(url);
  const [, owner, repo] = /^\/([\w.-]+)\/([\w.-]+?)(?:\.git)?\/*$/.exec(address.pathname) ?? [];
  return owner && repo ? { owner, repo, apiUrl: apiUrlOf(address) } : undefined;
}

function apiUrlOf({ hostname, origin }: URL): string {
  if (hostname === 'github.com' || hostname === 'www.github.com') return 'https://api.github.com';
  if (hostname.endsWith('.ghe.com')) return `https://api.${hostname}`;
  return `${origin}/api/v3`;
}
