import { sameId } from '../../core/id.ts';
import { mapping, nodeOf, scalar, withNode, type Mapping, type Node, type Text } from '../source/node.ts';
import { fieldAt, type Place } from '../source/place.ts';
import type { Report } from '../diagnostics/report.ts';
import { checkName } from '../values/names.ts';
import { readValue } from '../values/read.ts';
import { TEXT } from '../values/shapes.ts';
import { asWritten } from '../values/value.ts';
import type { Context, Draft, LateDraft } from './dialect.ts';

export const ASSOCIATION = 'NetworkInterfaceBackendAddressPoolAssociation';

export const ASSOCIATION_FIELDS = [
  'networkInterfaceId',
  'ipConfigurationName',
  'backendAddressPoolId',
] as const;

export type Association = Pick<Draft, 'place' | 'lifecycle' | 'dependsOn'> & {
  readonly fields: Readonly<Record<(typeof ASSOCIATION_FIELDS)[number], Node | undefined>>;
  readonly externalName?: Text;
  /** The id of the group that it is declared in, if any. */
  readonly group?: string;
};

/** An identity that follows from a resource's fields, and the form that every such identity has. */
export interface DerivedIdentity {
  readonly identity: string;
  readonly form: RegExp;
}

/** The fields decide. An external name can only confirm them, or be a leftover that means nothing. */
export function checkExternalName(
  name: Text | undefined,
  { identity, form }: DerivedIdentity,
  report: Report,
): void {
  if (!name || sameId(name.text.trim(), identity)) return;
  if (form.test(name.text.trim()))
    report.error(
      'external-name',
      name.place,
      `The external name contradicts the fields, which mean ${identity}. Correct one, or remove the annotation.`,
    );
  else
    report.warn(
      'external-name',
      name.place,
      'This external name is no id of this kind, and is ignored: the fields say what is meant. Remove the annotation.',
    );
}

const FORM =
  /^\/subscriptions\/[^|]+\/networkInterfaces\/[^/|]+\/ipConfigurations\/[^/|]+\|\/subscriptions\/[^|]+\/backendAddressPools\/[^/|]+$/i;

/** No ARM resource, only an entry in one IP configuration of a NIC. */
export function associationPart(
  association: Association,
  { catalog, report }: Context,
  isFlawed: boolean,
): LateDraft {
  const { fields, externalName, group, ...rest } = association;
  const missing = ASSOCIATION_FIELDS.filter((field) => {
    const node = fields[field];
    return !node || (node.type === 'scalar' && node.text === '');
  });
  if (missing.length > 0 && !isFlawed)
    report.error(
      'missing-field',
      rest.place,
      `An association is known by three fields. Set ${missing.join(' and ')}.`,
    );

  return (readId) => {
    const idOfKind = (node: Node | undefined, kind: string) => {
      const id = node && readId(node, group);
      if (!id || catalog.findById(id.text)?.name === kind) return id;
      report.error('bad-id', id.place, `${fieldAt(id.place)} must point at a ${kind}. Give the id of one.`);
      return undefined;
    };
    const nic = idOfKind(fields.networkInterfaceId, 'NetworkInterface');
    const pool = idOfKind(fields.backendAddressPoolId, 'BackendAddressPool');
    const configuration = asWritten(readValue(fields.ipConfigurationName, TEXT, { report }));
    if (!configuration || !checkName(configuration, report) || !nic || !pool) return undefined;

    const identity = `${nic.text}/ipConfigurations/${configuration.text}|${pool.text}`;
    checkExternalName(externalName, { identity, form: FORM }, report);
    const anchor = {
      path: ['properties', 'ipConfigurations', { entry: configuration.text }],
      place: configuration.place,
    };
    return {
      ...rest,
      kind: catalog.typeOf({ kind: 'NetworkInterface' }),
      id: nic.text,
      body: bodyOf(configuration, pool, rest.place),
      part: { identity, anchors: [anchor] },
    };
  };
}

function bodyOf(configuration: Text, pool: Text, place: Place): Mapping {
  const entry = mapping(configuration.place, [
    ['name', scalar(configuration.text, configuration.place)],
    ['properties', nodeOf({ loadBalancerBackendAddressPools: [{ id: pool.text }] }, pool.place)],
  ]);
  return withNode(mapping(place), 'properties.ipConfigurations', {
    type: 'list',
    items: [entry],
    place: entry.place,
  });
}
