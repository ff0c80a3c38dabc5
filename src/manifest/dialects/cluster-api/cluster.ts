import type { LoadedCatalog } from '../../../catalog/index.ts';
import { asText } from '../../../core/json/value.ts';
import type { Shape } from '../../../core/schema/rules.ts';
import { Report } from '../../diagnostics/report.ts';
import { child, mapping, textIn, withNode, type Node, type Text } from '../../source/node.ts';
import { fieldAt } from '../../source/place.ts';
import { readFields, readValue } from '../../values/read.ts';
import { TEXT } from '../../values/shapes.ts';
import { asWritten, isLossy } from '../../values/value.ts';
import type { Context, Manifest } from '../dialect.ts';
import { applyTable } from '../field-table.ts';
import { MANAGED_RESOURCE } from '../managed-resource.ts';
import { controlPlaneAmong, withDefaults } from './defaults.ts';
import { Field } from './field.ts';
import { SPEC } from './shape.ts';

/** An AzureCluster, read and defaulted. */
export interface Cluster {
  readonly catalog: LoadedCatalog;
  readonly namespace: string;
  readonly name: Text;
  /** That of the Cluster which points at it. The ownership tag and the DNS names are made of this one. */
  readonly ownerName: string;
  readonly apiServerPort: number;
  readonly isPaused: boolean;
  readonly spec: Field;
  readonly network: Field;
}

const API_SERVER_PORT = 6443;

export const ownershipTagOf = ({ ownerName }: Cluster): string =>
  `sigs.k8s.io_cluster-api-provider-azure_cluster_${ownerName}`;

export const usualZoneOf = ({ ownerName }: Cluster): string => `${ownerName}.capz.io`;

export const controlPlaneSubnetOf = ({ network }: Cluster): Field | undefined =>
  controlPlaneAmong(network.at('subnets').items, ({ json }) => json);

function apiServerPortOf(owner: Node | undefined, context: Context): number {
  const written = child(owner, 'spec', 'clusterNetwork', 'apiServerPort');
  if (written?.type === 'broken')
    context.report.error(
      'unset-variable',
      written.place,
      'apiServerPort uses a variable that is not set. Set it under variables in trueup.yaml.',
    );
  return Number(readValue(written, { type: 'number' }, context)?.json ?? API_SERVER_PORT);
}

function* missingIn(field: Field, shape: Shape): Iterable<Field> {
  if (shape.required && (!field.isSet || (shape.type === 'array' && field.items.length === 0))) yield field;
  if (shape.type === 'array') for (const item of field.items) yield* missingIn(item, shape.items);
  if (shape.type === 'object' && field.isSet)
    for (const [name, inner] of Object.entries(shape.fields)) yield* missingIn(field.at(name), inner);
}

/** Nothing, once it has reported what keeps the manifest from being understood. */
export function readCluster({ root }: Manifest, context: Context): Cluster | undefined {
  const { catalog, report, defaults } = context;
  applyTable(withNode(root, 'spec', undefined), MANAGED_RESOURCE, root, report);
  const writtenName = child(root, 'metadata', 'name');
  const name = asWritten(readValue(writtenName, TEXT, context));
  if (!name && (writtenName?.type ?? 'scalar') === 'scalar')
    report.error('missing-field', root.place, 'This AzureCluster has no name. Set metadata.name.');

  const reading = new Report();
  const top = new Field({}, root.place).at('spec');
  const written = readFields(child(root, 'spec') ?? mapping(top.place), SPEC, { report: reading });
  // Cluster API refuses a repeated name even where the entries agree.
  for (const problem of reading.problems) report.add({ ...problem, severity: 'error' });
  if (!name || isLossy(written)) return undefined;

  const namespace = textIn(child(root, 'metadata', 'namespace')) || 'default';
  const owner = context.companion({
    group: 'cluster.x-k8s.io',
    kind: 'Cluster',
    namespace,
    name: name.text,
    nameAt: 'spec.infrastructureRef.name',
  });
  const apiServerPort = apiServerPortOf(owner, context);
  const defaulted = withDefaults(written.json, {
    name: name.text,
    subscription: defaults.subscription?.text ?? '',
    location: defaults.location && asText(defaults.location.json),
    apiServerPort,
  });
  const spec = new Field(defaulted, written.place, written);

  const missing = [...missingIn(spec, SPEC)];
  for (const { place } of missing)
    report.error('missing-field', place, `${fieldAt(place)} is missing here. Set it.`);
  if (missing.length > 0) return undefined;
  return {
    catalog,
    namespace,
    name,
    ownerName: textIn(child(owner, 'metadata', 'name')) || name.text,
    apiServerPort,
    isPaused: child(root, 'metadata', 'annotations', 'cluster.x-k8s.io/paused') !== undefined,
    spec,
    network: spec.at('networkSpec'),
  };
}
