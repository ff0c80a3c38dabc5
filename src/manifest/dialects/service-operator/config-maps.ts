import { listOf } from '../../diagnostics/suggest.ts';
import { broken, child, entriesOf, itemsOf, nodesIn, scalar, textIn, type Node } from '../../source/node.ts';
import { describePlace, fieldAt } from '../../source/place.ts';
import type { Context, Manifest } from '../dialect.ts';
import { lookupOf } from '../links.ts';
import { namespaceOf } from './annotations.ts';
import { homeOfStatus } from './homes.ts';
import { idOfManifest } from './identity.ts';
import { readKey } from './secrets.ts';

/* One manifest exports a value into a ConfigMap and another reads it. With no cluster, that is a lookup. */

interface Export {
  readonly manifest: Manifest;
  /** Its `name` and `key`. */
  readonly destination: Node;
  /** The paths in `status` that it may stand for, the likeliest first. */
  readonly paths: readonly string[];
}

/** Most exports are named after their field. These are the places of the others. */
const pathsOfExport = (name: string) => [
  `${name}.issuerURL`,
  name,
  `aksAssignedIdentity.${name}`,
  `identity.${name}`,
  name.replace(/^(.*)Endpoint$/, 'primaryEndpoints.$1').replace(/^dnsConfig/, 'dnsConfig.'),
];

const PLAIN_PATH = /^self\.status\.([\w.]+)$/;

function exportsOf(manifest: Manifest): Export[] {
  const at = (field: string) => child(manifest.root, 'spec', 'operatorSpec', field);
  return [
    ...entriesOf(at('configMaps')).map(([name, destination]) => ({
      manifest,
      destination,
      paths: pathsOfExport(name),
    })),
    ...itemsOf(at('configMapExpressions')).map((destination) => ({
      manifest,
      destination,
      paths: PLAIN_PATH.exec(textIn(child(destination, 'value')))?.slice(1) ?? [],
    })),
  ];
}

const keyOf = (manifest: Manifest, pointer: Node) =>
  [namespaceOf(manifest), textIn(child(pointer, 'name')), textIn(child(pointer, 'key'))].join('/');

interface Wiring {
  readonly exported: ReadonlyMap<string, readonly Export[]>;
  readonly read: ReadonlySet<string>;
}

const wirings = new WeakMap<readonly Manifest[], Wiring>();

function wiringOf({ dialect }: Manifest, { manifestsOf }: Context): Wiring {
  const manifests = manifestsOf(dialect);
  const known = wirings.get(manifests);
  if (known) return known;
  const wiring = { exported: new Map<string, Export[]>(), read: new Set<string>() };
  for (const manifest of manifests) {
    for (const each of exportsOf(manifest)) {
      const key = keyOf(manifest, each.destination);
      const rivals = wiring.exported.get(key) ?? [];
      rivals.push(each);
      wiring.exported.set(key, rivals);
    }
    for (const [field, pointer] of [...nodesIn(child(manifest.root, 'spec'))].flatMap(entriesOf))
      if (field.endsWith('FromConfig')) wiring.read.add(keyOf(manifest, pointer));
  }
  wirings.set(manifests, wiring);
  return wiring;
}

/** Whether a manifest in Git reads what this one exports there. */
export const isRead = (destination: Node, manifest: Manifest, context: Context): boolean =>
  wiringOf(manifest, context).read.has(keyOf(manifest, destination));

/** What a `…FromConfig` field stands for: a live field of the exporter, or the text in a ConfigMap in Git. */
export function configAt(node: Node, from: Manifest, context: Context): Node {
  const { place } = node;
  const found = readKey(node, 'ConfigMap', context);
  if (!found) return broken(place);
  const [name, key, field] = [found.name.text, found.key.text, fieldAt(place).replace(/FromConfig$/, '')];
  function refuse(why: string): Node {
    const message = `${why} Write ${field} itself, or take it from a variable in trueup.yaml.`;
    context.report.error('unsupported-field', place, message);
    return broken(place);
  }

  const sources = wiringOf(from, context).exported.get(keyOf(from, node)) ?? [];
  const places = () => listOf(sources.map(({ destination }) => describePlace(destination.place)));
  const [source, rival] = sources;
  if (rival) return refuse(`More than one manifest exports ${key} into ${name}: ${places()}.`);
  if (!source) {
    const configMap = context.companion({ kind: 'ConfigMap', namespace: namespaceOf(from), name });
    const text = textIn(child(configMap, 'data', key));
    return text ? scalar(text, place) : refuse(`Nothing in Git puts ${key} into the ConfigMap ${name}.`);
  }

  const kind = context.catalog.typeOf({ kind: source.manifest.reader.declares ?? '' });
  const path = source.paths.map((each) => homeOfStatus(each.split('.'), kind.shape)).find(Boolean);
  if (path === undefined) return refuse(`What is exported at ${places()} is no plain field of the resource.`);
  const id = idOfManifest(source.manifest, place, context);
  if (id === undefined) return broken(place);
  return path === 'id' ? scalar(id, place) : lookupOf({ id, kind: kind.name }, path, place);
}
