import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { createIsomorphicGitSource, createSimpleGitSource } from '../../src/git/index.ts';
import { privateGitHub, scratchDirectory, token } from '../sandbox/github/support.ts';

export const drivers = [
  ['simple-git', createSimpleGitSource],
  ['isomorphic-git', createIsomorphicGitSource],
];

export async function setUp(create) {
  const github = await privateGitHub();
  const cacheDirectory = await scratchDirectory();
  const open = (options) =>
    create({ repo: github.repoUrl, cacheDirectory, token: async () => token, ...options });
  return { github, cacheDirectory, open, source: open() };
}

export async function textsOf(revision) {
  const contents = await revision.read(revision.entries);
  return Object.fromEntries(revision.entries.map(({ path }, i) => [path, String(Buffer.from(contents[i]))]));
}

export async function filesUnder(directory) {
  const entries = await readdir(directory, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}

/** The folder of the one repository in a cache. */
export const cacheFolder = async (cacheDirectory) => join(cacheDirectory, (await readdir(cacheDirectory))[0]);
