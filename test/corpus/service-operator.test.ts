import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { filesIn } from '../support/cli.ts';
import { corpusPath } from '../support/corpus.ts';
import { createWorld } from '../support/world.ts';

const examples = (...names) => corpusPath('manifests', 'aso', 'examples', ...names);

it.each(readdirSync(examples()))('%s converges unmodified, and then nothing is written', async (name) => {
  const world = createWorld();
  world.azure.secrets.set('default-server-admin-pw-password', 'Correct-horse-9');
  const files = filesIn(examples(name));
  const { resources } = await world.converge(files);
  expect(resources.length).toBeGreaterThanOrEqual(Object.keys(files).length);
  expect(await world.tick()).toMatchObject({ state: 'success', writes: [] });
});
