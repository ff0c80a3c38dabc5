import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { loadDesiredState, mayAffectLoad } from '../../src/manifest/index.ts';
import { treeOf } from '../support/tree.ts';
import { codesOf, manifest, NETWORK, network, SETTINGS, subnet, yaml } from './support.ts';

const NET = yaml(network('net'), subnet('net/app'));
const KEPT = yaml(manifest('RouteTable', 'kept'));
const LFS = `version https://git-lfs.github.com/spec/v1\noid sha256:${'4d'.repeat(32)}\nsize 412\n`;
const SOPS = `${NET.replace(/: \S+$/gm, ': ENC[AES256_GCM,data:Zm9v,type:str]')}sops:\n  version: 3.9.0\n`;
const README = `# Network\n\nFor example:\n\n\`\`\`yaml\n${NET}\`\`\`\n`;
const SUBMODULE = { submodule: true };

const OPAQUE = Object.entries({
  'a Git LFS pointer': LFS,
  'encrypted by SOPS': SOPS,
  'encrypted by git-crypt': Buffer.from('\0GITCRYPT\0\x91\x07: \xfe', 'latin1'),
  'encrypted by age': '-----BEGIN AGE ENCRYPTED FILE-----\nYWdlLWVuY3J5cHRpb24=\n',
  'encrypted by Ansible': '$ANSIBLE_VAULT;1.1;AES256\n6231336539\n',
  'in base64': btoa(NET),
  compressed: gzipSync(NET),
  'all zeros': Buffer.alloc(400),
  empty: '',
});

/** As Git lists them. `undefined` removes a file. */
function commitOf(files) {
  const tree = treeOf(Object.fromEntries(Object.entries(files).filter(([, each]) => each !== undefined)));
  const digestOf = (path) => createHash('sha1').update(JSON.stringify(files[path])).digest('hex');
  return { ...tree, entries: tree.entries.map((entry) => ({ ...entry, digest: digestOf(entry.path) })) };
}

const BEFORE = { 'infra/trueup.yaml': SETTINGS, 'infra/kept.yaml': KEPT, 'infra/net/net.yaml': NET };
const GONE = { 'infra/net/net.yaml': undefined };

/** Loads a commit after the one before it, as the branch and pull requests do. */
async function loadAfter(changes, alreadyThere = {}) {
  const before = { ...BEFORE, ...alreadyThere };
  const last = await loadDesiredState(commitOf(before), { path: 'infra' });
  expect(errorsOf(last)).toEqual([]);
  return loadDesiredState(commitOf({ ...before, ...changes }), {
    path: 'infra',
    previousFiles: last.files,
    previousValues: JSON.parse(JSON.stringify(last.previousValues)),
  });
}

const errorsOf = ({ diagnostics }) =>
  diagnostics.filter(({ severity }) => severity === 'error').map(({ code, file }) => `${code} ${file}`);

describe('what cannot be read is an error, not a removal', () => {
  it.each([
    'net/net.yam',
    'net/net.ymal',
    'net/net.yaml.bak',
    'net/net',
    'net/net.md',
    'net/trueup.yaml',
    'elsewhere/network.txt',
    '.net/net.yaml',
    '.old/network',
    'node_modules/net.yaml',
  ])('a file renamed to %s, also with an edit', async (name) => {
    for (const text of [NET, `# Ours\n---\n${NET.replace('10.1.1', '10.1.2')}  broken: [`])
      expect(errorsOf(await loadAfter({ ...GONE, [`infra/${name}`]: text }))).toEqual([
        `unreadable infra/${name}`,
      ]);
  });

  it('a renamed file in UTF-16, in JSON or made a template', async () => {
    const json = JSON.stringify([network('net')], null, 2);
    for (const content of [Buffer.from(`\uFEFF${NET}`, 'utf16le'), json, `{% set a = 1 %}\n${NET}`])
      expect(errorsOf(await loadAfter({ ...GONE, 'infra/moved': content }))).toEqual([
        'unreadable infra/moved',
      ]);
  });

  it.each(OPAQUE)('a file that is now %s, moved or not', async (_name, content) => {
    expect(errorsOf(await loadAfter({ 'infra/net/net.yaml': content }))).toEqual([
      'lost-file infra/net/net.yaml',
    ]);
    for (const name of ['infra/moved.yml', 'infra/moved.json', 'infra/net/net.yaml.enc'])
      expect(errorsOf(await loadAfter({ ...GONE, [name]: content }))).toEqual([`unreadable ${name}`]);
  });

  it('a manifest of which only some values are encrypted', async () => {
    const partly = `${KEPT.replace('{}', "{ tags: { a: 'ENC[AES256_GCM,data:Zm9v]' } }")}sops: { version: 3 }`;
    expect(errorsOf(await loadAfter({ 'infra/kept.yaml': partly }))).toEqual(['unreadable infra/kept.yaml']);
  });

  it.each([
    ['infra/app.yam', yaml(subnet('net/app'))],
    ['infra/app.yaml', LFS],
    ['infra/vendor', SUBMODULE],
  ])('a part of a file that goes into %s', async (name, content) => {
    const loaded = await loadAfter({ 'infra/net/net.yaml': yaml(network('net')), [name]: content });
    expect(errorsOf(loaded)).toEqual([`unreadable ${name}`]);
  });

  it('a renamed manifest that is only a part of a resource which stays', async () => {
    const part = (name) =>
      yaml(
        manifest('NetworkInterfaceBackendAddressPoolAssociation', name, {
          networkInterfaceId: `${NETWORK}/networkInterfaces/vm`,
          ipConfigurationName: 'main',
          backendAddressPoolId: `${NETWORK}/loadBalancers/lb/backendAddressPools/${name}`,
        }),
      );
    const loaded = await loadAfter(
      { 'infra/b.yaml': undefined, 'infra/b.yam': part('b') },
      { 'infra/a.yaml': part('a'), 'infra/b.yaml': part('b') },
    );
    expect(errorsOf(loaded)).toEqual(['unreadable infra/b.yam']);
  });

  it.each([
    ['infra/net', SUBMODULE, 'unreadable'],
    ['infra/vendor/shared', SUBMODULE, 'unreadable'],
    ['infra/.shared', SUBMODULE, 'unreadable'],
    ['infra/net', { symlink: '../elsewhere' }, 'symlink'],
    ['infra/net/net.yaml', { symlink: 'nowhere' }, 'symlink'],
    ['infra/net/net', { symlink: '../../outside.yaml' }, 'unreadable'],
  ])('a file that gives way to %s as %j', async (name, content, code) => {
    const loaded = await loadAfter({ ...GONE, 'outside.yaml': NET, [name]: content });
    expect(errorsOf(loaded)).toEqual([`${code} ${name}`]);
  });

  it.each([
    ['infra/vendor/net', SUBMODULE],
    ['infra/net/net.yaml.gpg', gzipSync(NET)],
  ])('a file that is deleted one commit after %s was added', async (name, content) => {
    expect(errorsOf(await loadAfter(GONE, { [name]: content }))).toEqual([`unreadable ${name}`]);
  });

  it('a file that goes while a submodule moves on', async () => {
    const loaded = await loadAfter(
      { ...GONE, 'infra/vendor': { submodule: 2 } },
      { 'infra/vendor': SUBMODULE },
    );
    expect(errorsOf(loaded)).toEqual(['unreadable infra/vendor']);
  });

  it.each([
    [SUBMODULE, 'submodule'],
    [{ symlink: 'notes.md' }, 'symlink'],
    [{ symlink: 'nowhere' }, 'symlink'],
  ])('the path, an include or a folder above one that is %j', async (content, code) => {
    const files = { 'infra/trueup.yaml': 'include: [../base, ../shared/net]', 'notes.md': '' };
    const tree = treeOf({ ...files, base: content, shared: content });
    expect(errorsOf(await loadDesiredState(tree, { path: 'infra' }))).toEqual([
      `${code} base`,
      `${code} shared`,
    ]);
    for (const path of ['base', 'base/prod'])
      expect(errorsOf(await loadDesiredState(tree, { path }))).toEqual([`${code} base`]);
  });

  it('settings that are renamed', async () => {
    const loaded = await loadAfter({ 'infra/trueup.yaml': undefined, 'infra/trueup.yam': SETTINGS });
    expect(errorsOf(loaded)).toContain('near-miss infra/trueup.yam');
  });

  it('also when only the names of the last files are known', async () => {
    const tree = commitOf({ ...BEFORE, ...GONE, 'infra/moved.yam': NET });
    const loaded = await loadDesiredState(tree, { path: 'infra', previousFiles: ['infra/net/net.yaml'] });
    expect(loaded.diagnostics).toMatchObject([
      {
        code: 'unreadable',
        message: expect.stringMatching(/left infra\/net\/net\.yaml .* does not end in \.yaml/),
      },
    ]);
  });

  it('a Namespace that does not parse, when it may hold the policy of a manifest', async () => {
    const group =
      'apiVersion: resources.azure.com/v1api20200601\nkind: ResourceGroup\nmetadata: { name: a }\n';
    const namespace = { 'infra/ns.yaml': 'apiVersion: v1\nkind: Namespace\nmetadata: { name: default\n' };
    expect(errorsOf(await loadAfter(namespace))).toEqual([]);
    expect(errorsOf(await loadAfter({ ...namespace, 'infra/group.yaml': group }))).toEqual([
      'syntax infra/ns.yaml',
    ]);
  });
});

describe('an ordinary repository', () => {
  const UNRELATED = {
    'infra/vendor': SUBMODULE,
    'infra/data.json': LFS,
    'infra/sample.yaml.example': NET,
    'infra/.github/fixture.yaml': NET,
  };
  const HARMLESS = {
    'infra/README.md': README,
    'infra/net/net.md': README,
    'infra/net/net.png': LFS,
    'infra/apply.sh': `#!/bin/sh\ncat <<EOF\n${NET}EOF\n`,
    'infra/.github/ci.yml': 'on: push',
    'infra/tsconfig.json': '// Strict\n{}',
    'infra/secret.yaml': 'apiVersion: v1\nkind: Secret\ndata:\n  a: ENC[AES256_GCM,data:Zm9v]\nsops: {}',
    'other/net.yam': NET,
  };

  it('may gain anything while nothing is lost, also as a file is renamed', async () => {
    const loaded = await loadAfter({ ...UNRELATED, ...HARMLESS, ...GONE, 'infra/network.yaml': NET });
    expect([errorsOf(loaded), loaded.resources.length]).toEqual([[], 3]);
  });

  it('may remove resources beside what was always there, and with new files that hold none', async () => {
    const loaded = await loadAfter({ ...GONE, ...HARMLESS }, UNRELATED);
    expect([errorsOf(loaded), loaded.resources.length]).toEqual([[], 1]);
  });

  it('may keep a removed file under exclude', async () => {
    const settings = { 'infra/trueup.yaml': `${SETTINGS}exclude: ['**/*.bak', .old]` };
    const loaded = await loadAfter({
      ...GONE,
      ...settings,
      'infra/net.yaml.bak': NET,
      'infra/.old/net.yaml': NET,
    });
    expect(codesOf(loaded)).toEqual([]);
  });

  it('is warned of a new file that is a Git LFS pointer', async () => {
    expect((await loadAfter({ 'infra/new.yaml': LFS })).diagnostics).toMatchObject([
      { severity: 'warning', code: 'unreadable', file: 'infra/new.yaml' },
    ]);
  });
});

it('a change matters to a load if it is to something that is read, or may hide a manifest', async () => {
  const settings = (more) => ({ 'infra/trueup.yaml': `${SETTINGS}exclude: [data${more}` });
  const matters = {
    'infra/a.json': '{}',
    'infra/old/a.yaml': '',
    'base/a.yaml': '',
    'infra/net.yam': NET,
    'infra/.net/net.yaml': NET,
    'infra/vendor': SUBMODULE,
  };
  const others = {
    'infra/README.md': README,
    'infra/data/a.json': '{}',
    'infra/.github/ci.yml': 'on: push',
    'other/a.yaml': NET,
  };
  const head = commitOf({ ...matters, ...others, ...settings(', old]\ninclude: [../base]') });

  const affects = await mayAffectLoad([commitOf(settings(']')), head], { path: 'infra' });

  expect(head.entries.filter(affects).map(({ path }) => path)).toEqual([
    ...Object.keys(matters),
    'infra/trueup.yaml',
  ]);
});
