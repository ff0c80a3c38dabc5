import { createGitHubForge } from '../forge/github.ts';
import { locateRepository } from '../forge/repository.ts';
import type { Forge } from '../reconcile/ports/forge.ts';
import type { Settings } from './settings.ts';

interface GitHost {
  readonly forge: Forge | undefined;
  readonly gitToken: () => Promise<string | undefined>;
}

export function connectToForge(settings: Settings): GitHost {
  const { TRUEUP_REPO: repo, TRUEUP_FORGE_API: api, TRUEUP_FORGE_TOKEN: token } = settings;
  const gitToken = () => Promise.resolve(token);
  // A local path has no host, but may mirror a repository that has one, under its last two folders' names.
  const mirrored =
    api && locateRepository(`https://host/${repo.split(/[/\\]/).filter(Boolean).slice(-2).join('/')}`);
  const repository = locateRepository(repo) ?? mirrored;
  if (!repository || settings.TRUEUP_FORGE === 'none') return { forge: undefined, gitToken };
  return { forge: createGitHubForge({ ...repository, apiUrl: api ?? repository.apiUrl, token }), gitToken };
}
