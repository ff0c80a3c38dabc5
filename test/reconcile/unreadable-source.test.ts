import { describe, expect, it } from 'vitest';
import { filesOf, group, nsg, vnet } from '../support/manifests.ts';
import { pullWorld } from '../support/pulls.ts';

const NET = Object.values(filesOf([vnet('net')])).at(-1);
const LFS = `version https://git-lfs.github.com/spec/v1\noid sha256:${'4d'.repeat(32)}\nsize 412\n`;
const KEPT = { ...filesOf([group(), nsg('web')]), vendor: { submodule: true }, 'data.json': LFS };
const BEFORE = { ...KEPT, 'net/net.yaml': NET };

describe.each([
  ['a folder becomes a submodule', { net: { submodule: true } }],
  ['a moved file is a Git LFS pointer', { 'moved.yaml': LFS }],
  ['a file loses its extension', { 'net/net.yam': NET }],
  ['a folder becomes a dot folder', { '.net/net.yaml': NET }],
])('when %s', (_name, change) => {
  it('the pull request and its merge fail, and nothing is deleted', async () => {
    const { open, world } = await pullWorld(BEFORE);
    const pull = await open({ ...KEPT, ...change });
    expect(pull.status().state).toBe('failure');
    expect(pull.text()).toContain('may have gone here');

    expect((await pull.merge()).writes).toEqual([]);
    expect(await world.status()).toMatchObject({
      state: 'failure',
      diagnostics: expect.arrayContaining([
        expect.objectContaining({ severity: 'error', code: 'unreadable' }),
      ]),
    });
  });
});

it('a deleted file is a removal, also beside a submodule and a Git LFS file', async () => {
  const { open } = await pullWorld(BEFORE);
  const pull = await open({ ...KEPT, 'README.md': '# No network' });
  expect(pull.status().state).toBe('success');
  expect((await pull.merge()).writes).toEqual(['DELETE virtualNetworks/net']);
});
