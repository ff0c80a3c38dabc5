import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export type Location =
  { readonly type: 'remote'; readonly url: string } | { readonly type: 'local'; readonly path: string };

const loopback = /^(localhost|127(\.\d+){3}|\[::1\])$/;

// `https://…`, but also `git@host:path` and `ext::command`. One letter is a Windows drive.
const looksLikeAddress = /^[^/\\]{2,}:/;

/**
 * Either result is safe to hand to git: it starts with `http`, or it is an absolute path.
 * No error repeats the text, which may hold a password.
 */
export function parseLocation(repo: string): Location {
  if (repo !== '' && !looksLikeAddress.test(repo)) return { type: 'local', path: resolve(repo) };

  const url = URL.canParse(repo) ? new URL(repo) : undefined;
  if (url?.protocol === 'file:') return { type: 'local', path: fileURLToPath(url) };
  if (url?.protocol !== 'https:' && !(url?.protocol === 'http:' && loopback.test(url.hostname))) {
    throw new Error('TRUEUP_REPO must be an https URL, an http URL on loopback, or a local path.');
  }
  if (url.username || url.password || url.search) {
    throw new Error('TRUEUP_REPO must hold no credentials or query. Put the token in TRUEUP_FORGE_TOKEN.');
  }
  return { type: 'remote', url: url.origin + url.pathname.replace(/\/+$/, '') };
}
