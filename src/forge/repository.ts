export type ForgeType = 'github' | 'gitea';

export interface Repository {
  readonly owner: string;
  readonly repo: string;
  readonly apiUrl: string;
  /** Its page in a browser. */
  readonly webUrl: string;
}

/** Reads a clone URL. A GitHub of any other name is an Enterprise Server. Only Gitea may have a sub-path. */
export function locateRepository(url: string, type: ForgeType = 'github'): Repository | undefined {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return undefined;
  const address = new URL(url);
  const [, subPath = '', owner, repo] =
    /^((?:\/[^/]+)*)\/([\w.-]+)\/([\w.-]+?)(?:\.git)?\/*$/.exec(address.pathname) ?? [];
  if (!owner || !repo || (subPath && type === 'github')) return undefined;

  const root = address.origin + subPath;
  const apiUrl = type === 'gitea' ? `${root}/api/v1` : gitHubApiUrl(address);
  return { owner, repo, apiUrl, webUrl: `${root}/${owner}/${repo}` };
}

export function guessForge(repoUrl: string): ForgeType {
  const hostname = URL.canParse(repoUrl) ? new URL(repoUrl).hostname : '';
  return /^(codeberg\.org$|gitea\.|forgejo\.)/.test(hostname) ? 'gitea' : 'github';
}

/** The end of a link to a line. Brackets are escaped too, since they would end a Markdown link. */
export function linePath(commit: string, file: string, line: number): string {
  const path = file.split('/').map(encodeURIComponent).join('/');
  return `${commit}/${path.replaceAll('(', '%28').replaceAll(')', '%29')}#L${line}`;
}

function gitHubApiUrl({ hostname, origin }: URL): string {
  if (hostname === 'github.com' || hostname === 'www.github.com') return 'https://api.github.com';
  if (hostname.endsWith('.ghe.com')) return `https://api.${hostname}`;
  return `${origin}/api/v3`;
}
