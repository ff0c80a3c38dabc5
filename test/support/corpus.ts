import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** A path inside the corpus of recordings and upstream manifests, which is not part of this repository. */
export function corpusPath(...segments) {
  const root = process.env.TRUEUP_CORPUS;
  if (!root || !existsSync(join(root, 'recordings'))) {
    throw new Error('Set TRUEUP_CORPUS to the folder that holds recordings/ and manifests/.');
  }
  return resolve(root, ...segments);
}

export function readRecording(...segments) {
  return readFileSync(corpusPath('recordings', ...segments), 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
