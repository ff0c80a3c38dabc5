import { describe, expect, it, onTestFinished } from 'vitest';
import { RUNAWAYS } from '../../scripts/bench/expansions.ts';
import { LIMITS } from '../../src/manifest/limits.ts';
import { loadInHeap, merge, range } from './budget-support.ts';
import { loadFiles, manifest, only, SETTINGS, yaml } from './support.ts';

const TABLE = yaml(manifest('RouteTable', 'rt'));

describe('in a small heap', () => {
  it.each(['data that mentions our words', 'definitions of our kinds', 'Kubernetes objects', 'long lines'])(
    'manifests load beside %s',
    async (name) => {
      expect(await loadInHeap(128, name)).toEqual({ resources: 1, errors: [] });
    },
  );

  it.each([
    'data with one of our kinds in it',
    'manifests with aliases',
    'more values than may be written',
    'a huge scalar',
    'a scalar of empty lines',
    'aliases of a long scalar',
    'stray brackets',
    'a long variable in every manifest',
    'default tags on every resource',
    'ignored paths for every child',
    'a diamond of bases',
    'a diamond of empty bases',
    'a patch that copies a document into itself',
    'a patch that nests without end',
    'many labels on every resource',
    'a long prefix on every resource',
  ])('a load is refused for %s', async (name) => {
    expect(await loadInHeap(400, name)).toEqual({ resources: 0, errors: ['limit'] });
  });

  it.each(Object.keys(RUNAWAYS))('an expansion is refused for %s', async (name) => {
    expect(await loadInHeap(400, name)).toEqual({ resources: 0, errors: expect.arrayContaining(['limit']) });
  });

  it('a long name is refused before its children repeat it', async () => {
    expect((await loadInHeap(400, 'a long name above many children')).errors).toEqual(['bad-name']);
  });

  it('Kustomize builds 10,000 resources with 1,000 patches', async () => {
    expect(await loadInHeap(256, '10,000 resources with 1,000 patches')).toEqual({
      resources: 10_000,
      errors: [],
    });
  });

  it('100,000 resources load', { timeout: 300_000 }, async () => {
    expect(await loadInHeap(1024, '100,000 resources')).toEqual({ resources: 100_101, errors: [] });
  });

  it('a sync and both sides of a pull request load 11,000 resources at once', async () => {
    expect(await loadInHeap(400, '11,000 resources in one file', 3)).toEqual({
      resources: 11_001,
      errors: [],
    });
  });
});

function withOneSecond() {
  const { seconds } = LIMITS;
  LIMITS.seconds = 1;
  onTestFinished(() => void (LIMITS.seconds = seconds));
}

it('a pattern that backtracks without end is refused', async () => {
  withOneSecond();
  const files = {
    'trueup.yaml': `${SETTINGS}exclude: ['${'*a'.repeat(20)}b']`,
    [`${'a'.repeat(99)}.yaml`]: TABLE,
  };
  await only(loadFiles(files), 'error limit');
});

it("a patch's target that would backtrack without end just matches nothing", async () => {
  const files = {
    'trueup.yaml': `${SETTINGS}kustomize: true`,
    'kustomization.yaml': `resources: [a.yaml]\npatches:\n  - { target: { name: '(a+)+b' }, patch: '[]' }`,
    'a.yaml': yaml(manifest('RouteTable', 'a'.repeat(70))),
  };
  const { diagnostics, resources } = await loadFiles(files);
  expect([diagnostics.filter(({ severity }) => severity === 'error'), resources.length]).toEqual([[], 1]);
});

it('a long chain of kustomizations is followed to its end', async () => {
  const chain = range(10_000, (at) => [`${at}/kustomization.yaml`, `resources: [../${at + 1}]\n`]);
  chain[0][1] += 'namePrefix: a';
  await only(loadFiles({ ...Object.fromEntries(chain), '10000/a.yaml': TABLE }), 'error kustomize-patch');
});

it('a merge is a conflict when it would take too long', async () => {
  withOneSecond();
  const noise = (seed) => range(49_000, (at) => Math.floor(Math.sin(at * at + seed) * 1e6) & 1).join('\n');
  const sides = [noise(1), `${noise(1)}\nend\nbase`, noise(2)].map((text) =>
    Object.fromEntries(range(30, (at) => [at, text])),
  );
  expect((await merge(...sides)).conflicts).toHaveLength(30);
});
