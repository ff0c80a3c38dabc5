import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { loadFolder } from '../../src/cli/load-folder.ts';
import { manifest, only, SETTINGS, yaml } from './support.ts';

const table = (name) => yaml(manifest('RouteTable', name));
const including = (folder) => `${SETTINGS}include: [${folder}]`;

function onDisk(files) {
  const root = mkdtempSync(join(tmpdir(), 'trueup-folder-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (content.symlink) symlinkSync(content.symlink, join(root, path));
    else writeFileSync(join(root, path), content);
  }
  return root;
}

it('follows includes within the repository, and names files from the folder', async () => {
  const root = onDisk({
    '.git/HEAD': '',
    'envs/prod/trueup.yaml': including('../../base'),
    'envs/prod/net/a.yaml': table('a'),
    'envs/test/a.yaml': 'apiVersion: trueup/v1',
    'base/b.yaml': table('a'),
  });
  const loading = loadFolder(join(root, 'envs/prod'));
  expect(await only(loading, 'error duplicate-resource')).toMatchObject({
    file: 'net/a.yaml',
    message: expect.stringContaining('../../base/b.yaml:4'),
  });
  expect((await loading).files).toEqual(['../../base/b.yaml', 'net/a.yaml']);
});

it('reaches no further than the repository, and outside one as far as it says', async () => {
  const root = onDisk({
    'repo/.git': 'gitdir: elsewhere',
    'repo/trueup.yaml': including('../base'),
    'near/trueup.yaml': including('../base'),
    'far/away/trueup.yaml': including('../../base'),
    'far/built/trueup.yaml': 'extends: ../../org.yaml\nkustomize: true',
    'far/built/kustomization.yaml': 'resources: [../../base]',
    'org.yaml': SETTINGS,
    'base/kustomization.yaml': 'resources: [a.yaml]',
    'base/a.yaml': table('a'),
  });
  expect(await loadFolder(join(root, 'near'))).toMatchObject({ diagnostics: [], files: ['../base/a.yaml'] });
  await only(loadFolder(join(root, 'repo')), 'error outside-repository');
  for (const folder of ['far/away', 'far/built'])
    expect(await loadFolder(join(root, folder))).toMatchObject({
      diagnostics: [],
      files: ['../../base/a.yaml'],
    });
});

it('follows no link, also not on the way to an include', async () => {
  const root = onDisk({
    'infra/trueup.yaml': including('../link/inner'),
    'infra/b.yaml': { symlink: '../base/inner/a.yaml' },
    'infra/LICENSE': { symlink: '../LICENSE' },
    LICENSE: '',
    link: { symlink: 'base' },
    'base/inner/a.yaml': table('a'),
  });
  const { diagnostics, resources } = await loadFolder(join(root, 'infra'));
  expect(diagnostics.map(({ file, code }) => `${file} ${code}`)).toEqual([
    '../link symlink',
    'b.yaml symlink',
  ]);
  expect(resources).toEqual([]);
});

it('reports a folder that does not exist under the name it was given', async () => {
  const absent = join(onDisk({}), 'absent');
  expect((await only(loadFolder(absent), 'error missing-path')).file).toBe(absent);
});

it('reads a single file in place of a folder', async () => {
  const root = onDisk({ 'a.yaml': yaml(manifest('ResourceGroup', 'g', { location: 'uksouth' })) });
  expect((await loadFolder(join(root, 'a.yaml'))).resources).toHaveLength(1);
});

it('tells a dropped include from a deleted file', async () => {
  const root = onDisk({
    'infra/trueup.yaml': SETTINGS,
    'infra/a.yaml': table('a'),
    'base/b.yaml': table('b'),
  });
  const previousFiles = ['../base/b.yaml', '../base/gone.yaml', 'a.yaml'];
  const { whyNotRead } = await loadFolder(join(root, 'infra'), { previousFiles });
  expect(previousFiles.map((file) => whyNotRead(file))).toEqual([
    '../base/b.yaml is still there, but its folder is no longer included',
    undefined,
    undefined,
  ]);
});

it.each([
  ['infra/.net/b.yaml', table('b'), 'unreadable .net/b.yaml'],
  ['infra/net/b.yam', table('b'), 'unreadable net/b.yam'],
  ['infra/net/.git', 'gitdir: elsewhere', 'unreadable net'],
  ['infra/net', { symlink: 'nowhere' }, 'symlink net'],
])('does not take a file for removed when %s has come', async (path, content, expected) => {
  const files = { '.git/HEAD': '', 'infra/trueup.yaml': SETTINGS, 'infra/a.yaml': table('a') };
  const base = await loadFolder(join(onDisk({ ...files, 'infra/net/b.yaml': table('b') }), 'infra'));
  const previous = { previousFiles: base.files, previousValues: base.previousValues };
  const { diagnostics } = await loadFolder(join(onDisk({ ...files, [path]: content }), 'infra'), previous);
  expect(diagnostics.map(({ code, file }) => `${code} ${file}`)).toEqual([expected]);
});

it('reads no included submodule, as a deployment would not, whether it is checked out or not', async () => {
  const root = onDisk({
    '.git/HEAD': '',
    '.gitmodules': '[submodule "empty"]\n\tpath = empty\n',
    'infra/trueup.yaml': including('../base/net, ../empty'),
    'base/.git': 'gitdir: elsewhere',
    'base/net/a.yaml': table('a'),
  });
  mkdirSync(join(root, 'empty'));
  const { diagnostics } = await loadFolder(join(root, 'infra'));
  expect(diagnostics.map(({ severity, code, file }) => `${severity} ${code} ${file}`)).toEqual([
    'error submodule ../base',
    'error submodule ../empty',
  ]);
});

it('follows extends and kustomizations as far as they lead', async () => {
  const root = onDisk({
    '.git/HEAD': '',
    'prod/trueup.yaml': 'extends: ../org/a.yaml\nkustomize: true',
    'org/a.yaml': 'extends: ../.shared/b.yaml',
    '.shared/b.yaml': SETTINGS,
    'prod/kustomization.yaml': 'resources: [../region]',
    'region/kustomization.yaml': 'resources: [../base]',
    'base/kustomization.yaml': 'resources: [a.yaml]',
    'base/a.yaml': table('a'),
  });
  expect(await loadFolder(join(root, 'prod'))).toMatchObject({ diagnostics: [], files: ['../base/a.yaml'] });
});
