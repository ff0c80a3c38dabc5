import { expect, it } from 'vitest';
import { loadDesiredState } from '../../src/manifest/index.ts';
import { treeOf } from '../support/tree.ts';
import { manifest, SETTINGS, yaml } from './support.ts';

const table = (name) => yaml(manifest('RouteTable', name));

async function whyNotRead(file, settings, more = {}) {
  const tree = treeOf({
    'prod/trueup.yaml': SETTINGS + settings,
    'prod/kept.yaml': table('kept'),
    'prod/net.yaml': table('net'),
    'base/net.yaml': table('base'),
    'base/other.yaml': table('other'),
    ...more,
  });
  const loaded = await loadDesiredState(tree, { path: 'prod', previousFiles: [file] });
  expect(loaded.diagnostics).toEqual([]);
  return loaded.whyNotRead(file);
}

it.each([
  ['prod/net.yaml', 'exclude: [old, "**/net*"]', '**/net*'],
  ['base/net.yaml', 'include: [../base]\nexclude: [net.yaml]', 'net.yaml'],
  ['base/net.yaml', 'include: [../base]\nexclude: [../base]', '../base'],
])('names the pattern that excludes %s under %j', async (file, settings, pattern) => {
  expect(await whyNotRead(file, settings)).toBe(
    `the exclude pattern "${pattern}" in trueup.yaml now matches ${file}`,
  );
});

it.each(['base/net.yaml', 'prod/.shared/net.yaml'])('tells that %s is no longer included', async (file) => {
  expect(await whyNotRead(file, '', { 'prod/.shared/net.yaml': table('shared') })).toBe(
    `${file} is still there, but its folder is no longer included`,
  );
});

it('does not take a file for gone when an excluded submodule stands for its folder', async () => {
  expect(await whyNotRead('prod/net/a.yaml', 'exclude: [net]', { 'prod/net': { submodule: true } })).toBe(
    'the exclude pattern "net" in trueup.yaml now matches prod/net',
  );
});

it.each(['prod/kept.yaml', 'prod/net-gone.yaml', 'base/gone.yaml'])(
  'has nothing to say of %s, which was read or is gone',
  async (file) => {
    expect(await whyNotRead(file, 'exclude: ["**/net*"]')).toBeUndefined();
  },
);
