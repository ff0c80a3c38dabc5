import { yaml } from '../manifest/support.ts';
import { createDice } from '../support/dice.ts';

const TYPES = [
  { apiVersion: 'trueup/v1', kind: 'RouteTable' },
  { apiVersion: 'trueup/v1', kind: 'Subnet' },
  { apiVersion: 'network.azure.com/v1api20201101', kind: 'RouteTable' },
  { apiVersion: 'network.azure.upbound.io/v1beta1', kind: 'Subnet' },
  { apiVersion: 'v1', kind: 'ConfigMap' },
];
const KEYS = ['a', 'b', 'c', 'd/e'];
const SELECTORS = ['tier=web', 'tier!=web', 'tier', '!tier', 'tier in (web, db)', 'tier notin (db),team==x'];

/** A tree of bases and components under `top`, with every setting that is run, and a mistake now and then. */
export function generatedCase(seed) {
  const { between, chance, pick } = createDice(seed);
  const files = {};
  let serial = 0;
  const some = (least, most, make) => Array.from({ length: between(least, most) }, make);
  const maybe = (odds, make) => (chance(odds) ? make() : undefined);
  const pairs = () =>
    Object.fromEntries(some(1, 2, () => [pick(['tier', 'team']), pick(['web', 'db', 'x'])]));
  const single = () => pick(['text', '${VAR}', '${{ vars.a }}', 7, 1.5, true]);
  const list = () => some(0, 3, () => ({ name: pick(KEYS), size: between(1, 3) }));

  /** A key mostly has one type, so that most merges succeed. */
  function fields(depth, isPatch) {
    const valueAt = (key) => {
      if (chance(isPatch ? 0.15 : 0.05)) return null;
      if (key === 'a' && depth < 2) return fields(depth + 1, isPatch);
      return key === 'b' || chance(0.01) ? list() : single();
    };
    const entries = KEYS.filter(() => chance(isPatch ? 0.5 : 0.85)).map((key) => [key, valueAt(key)]);
    if (isPatch && depth > 0 && chance(0.25)) entries.push(['$patch', pick(['delete', 'replace', 'merge'])]);
    return Object.fromEntries(entries);
  }

  const resource = () => ({
    ...pick(TYPES),
    metadata: {
      name: `${pick(['web', 'db'])}${chance(0.9) ? serial : ''}`,
      namespace: maybe(0.3, () => pick(['default', 'one', 'two'])),
      labels: maybe(0.6, pairs),
      annotations: maybe(0.4, pairs),
    },
    spec: { serial: serial++, ...fields(0, false) },
  });

  const pointer = () =>
    pick([
      '/spec/a',
      '/spec/c',
      '/spec/c',
      '/spec/d~1e',
      '/spec/new',
      '/spec/a/c',
      '/spec/b/0',
      '/spec/b/-',
      '/spec/b/-1',
    ]);
  const operation = (annotates) => {
    if (chance(0.1)) return { op: 'replace', path: '/metadata/name', value: `renamed${serial++}` };
    if (annotates && chance(0.15)) return { op: 'add', path: '/metadata/annotations/tier', value: single() };
    const op = pick([
      'add',
      'add',
      'add',
      'add',
      'replace',
      'replace',
      'remove',
      'copy',
      'copy',
      'move',
      'test',
    ]);
    if (op === 'test' && chance(0.7)) return { op, path: '/spec/absent', value: null };
    return {
      op,
      path: pointer(),
      from: maybe(/copy|move/.test(op) ? 1 : 0, pointer),
      value: chance(0.7) ? single() : list(),
    };
  };

  function kustomization(folder, depth, inherited) {
    const known = inherited ?? [];
    const file = (text) => {
      const name = `${serial++}.yaml`;
      files[`${folder}/${name}`] = text;
      return name;
    };
    const below = (...rest) => {
      const name = `f${serial++}`;
      const found = kustomization(name, depth + 1, ...rest);
      if (rest.length === 0) known.push(...found);
      return `../${name}`;
    };
    const resources = some(inherited ? 0 : 1, inherited ? 1 : 2, () => {
      if (depth < 2 && chance(0.5)) return below();
      const documents = some(1, 3, resource);
      known.push(
        ...documents.map(({ apiVersion, kind, metadata }) => ({
          apiVersion,
          kind,
          names: [metadata.name],
          namespaces: [metadata.namespace],
        })),
      );
      return file(yaml(...documents));
    });
    const components = depth < 2 ? maybe(0.3, () => [below(known)]) : undefined;

    const mergePatch = () => {
      const { apiVersion, kind, names, namespaces } = pick(known);
      const at = between(0, names.length - 1);
      const metadata = {
        name: names[at],
        namespace: namespaces[at],
        labels: maybe(0.3, pairs),
        annotations: maybe(0.3, pairs),
      };
      return yaml({
        apiVersion,
        kind,
        metadata,
        ...(chance(0.08) ? { $patch: 'delete' } : { spec: fields(0, true) }),
      });
    };
    const target = (needsName) => {
      const { apiVersion, kind, names, namespaces } = pick(known);
      return {
        group: maybe(0.2, () => pick(['trueup', 'network.*'])),
        version: maybe(0.2, () => apiVersion.split('/').at(-1)),
        kind: maybe(0.5, () => pick([kind, kind, 'Subnet|RouteTable'])),
        name: maybe(needsName ? 1 : 0.6, () =>
          pick([pick(names), pick(names), 'web.*', '.*-s', 'p-.*[0-4]']),
        ),
        namespace: maybe(0.2, () => pick(namespaces) ?? 'default'),
        labelSelector: maybe(0.25, () => pick(SELECTORS)),
        annotationSelector: maybe(0.1, () => pick(SELECTORS)),
      };
    };
    const held = (text) => (chance(0.5) ? { patch: text } : { path: file(text) });
    const jsonPatch = (annotates) =>
      held(pick([yaml, JSON.stringify])(some(1, 2, () => operation(annotates))));
    const patch = () => {
      if (chance(0.35)) return { ...jsonPatch(true), target: target() };
      const options = maybe(0.1, () => ({ allowNameChange: true }));
      return { ...held(mergePatch()), target: maybe(0.5, target), options };
    };
    const written = {
      kind: inherited && 'Component',
      [chance(0.9) ? 'resources' : 'bases']: resources,
      components,
      patches: maybe(0.7, () => some(1, 3, patch)),
      patchesStrategicMerge: maybe(0.2, () => [chance(0.5) ? mergePatch() : file(mergePatch())]),
      patchesJson6902: maybe(0.2, () => [{ ...jsonPatch(chance(0.5)), target: target(true) }]),
      namespace: maybe(0.25, () => pick(['one', 'three'])),
      namePrefix: maybe(0.3, () => 'p-'),
      nameSuffix: maybe(0.2, () => '-s'),
      labels: maybe(0.2, () => [{ pairs: pairs(), includeSelectors: chance(0.5) }]),
      commonLabels: maybe(0.2, pairs),
      commonAnnotations: maybe(0.2, pairs),
    };
    files[`${folder}/${pick(['kustomization.yaml', 'kustomization.yml', 'Kustomization'])}`] = yaml(written);
    for (const { names, namespaces } of known) {
      names.push(`${written.namePrefix ?? ''}${names.at(-1)}${written.nameSuffix ?? ''}`);
      namespaces.push(written.namespace ?? namespaces.at(-1));
    }
    return known;
  }

  kustomization('top', 0);
  return files;
}
