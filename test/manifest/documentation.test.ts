import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { loadFolder } from '../../src/cli/load-folder.ts';
import { CODES } from '../../src/manifest/diagnostics/report.ts';
import { CROSSPLANE_KINDS } from '../../src/manifest/dialects/crossplane/kinds.ts';
import { ENVELOPE } from '../../src/manifest/dialects/native/envelope.ts';
import { SETTINGS_SHAPE } from '../../src/manifest/settings.ts';
import { fieldNamesOf } from '../../src/manifest/values/shapes.ts';
import { catalog } from '../support/catalog.ts';
import { codesOf, loadFiles, resourcesOf } from './support.ts';

const pathOf = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const page = (name) => readFileSync(pathOf(`docs/${name}.md`), 'utf8');
const firstExample = (name) => /```yaml\n(.*?)```/s.exec(page(name))[1];

it('the shop example has no warnings', async () => {
  const { diagnostics, resources } = await loadFolder(pathOf('examples/shop'));
  expect([diagnostics, resources.length]).toEqual([[], 12]);
});

it('the example of everything has every kind, and warns only of what is retired', async () => {
  const desired = await loadFolder(pathOf('examples/everything'));
  expect(codesOf(desired)).toEqual(['warning retired']);
  expect(new Set(desired.resources.map(({ kind }) => kind))).toEqual(
    new Set(catalog.types.map(({ name }) => name)),
  );
});

it.each(['manifests', 'crossplane'])('the example that opens the page on %s loads', async (name) => {
  expect(await resourcesOf(loadFiles({ 'trueup.yaml': '', 'a.yaml': firstExample(name) }))).not.toEqual([]);
});

it('the page on environments opens with its example, and its modules and loops load', async () => {
  expect(/```yaml title="dev.trueup.yaml"\n(.*?)```/s.exec(page('environments'))[1]).toBe(
    readFileSync(pathOf('examples/environments/dev/trueup.yaml'), 'utf8'),
  );
  const [modules, loops] = Array.from(
    page('environments').matchAll(/```yaml\n(.*?)```/gs),
    ([, text]) => text,
  );
  const resources = await resourcesOf(loadFiles({ 'a.yaml': modules, 'b.yaml': loops }));
  expect(resources.map(({ id }) => id.split('/').at(-1))).toEqual(['orders', 'web']);
});

it('every code is documented, and no other', () => {
  expect(Array.from(page('diagnostics').matchAll(/^\| `([a-z-]+)`/gm), ([, code]) => code).sort()).toEqual(
    [...CODES].sort(),
  );
});

it('every option is documented', () => {
  const text = page('manifests');
  expect(
    [ENVELOPE, SETTINGS_SHAPE]
      .flatMap(fieldNamesOf)
      .filter((name) => !new RegExp(`[\`.]${name}[\`.:]`).test(text)),
  ).toEqual([]);
});

it('every Crossplane kind is documented', () => {
  expect(Object.keys(CROSSPLANE_KINDS).filter((kind) => !page('crossplane').includes(`\`${kind}\``))).toEqual(
    [],
  );
});
