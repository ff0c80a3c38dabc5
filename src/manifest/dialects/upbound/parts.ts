import { formatPath, type Path } from '../../../core/json/path.ts';
import { child, mapping, scalar, withNode, type Mapping, type Node, type Text } from '../../source/node.ts';
import { fieldAt } from '../../source/place.ts';
import { checkName } from '../../values/names.ts';
import { associationPart, checkExternalName } from '../association.ts';
import type { LateDraft, ReadId } from '../dialect.ts';
import { externalNameOf, nodeAt } from '../managed-resource.ts';
import { applyRules, idIn, overlaid } from './apply-rules.ts';
import { allOf, bodiesOf, type Defaults } from './parameters.ts';
import type { Reading, UpboundKind } from './reader.ts';
import { followedByCode, nameOfManifest } from './resource.ts';
import { BY_CODE, holding, listFrom, type Table } from './rules.ts';

/* Kinds that are no ARM resource, only something inside the body of one. */

/** A field that holds an id, and the catalog kind that it points at. */
type End = readonly [field: string, kind: string];

const placeOf = ({ scope: { manifest } }: Reading) =>
  (nodeAt(manifest, 'metadata.name') ?? manifest.root).place;

function checkFields({ parameters, scope }: Reading, fields: Table): void {
  for (const written of [parameters.kept, parameters.createOnly]) applyRules(written, fields, scope);
}

/** Follows the link now, and gives the id once every resource is known. */
function endOf([field, kind]: End, reading: Reading): (readId: ReadId) => Text | undefined {
  const { catalog, report } = reading.scope.context;
  const node = idIn(allOf(reading.parameters), field, kind, { ...reading.scope, needs: () => undefined });
  if (!node && !reading.isFlawed())
    report.error(
      'missing-field',
      placeOf(reading),
      `This needs a ${kind}. Set ${field}, or its Ref or Selector.`,
    );
  return (readId) => {
    const id = node && readId(node);
    if (!id || catalog.findById(id.text)?.name === kind) return id;
    report.error('bad-id', id.place, `${fieldAt(id.place)} must point at a ${kind}. Give the id of one.`);
    return undefined;
  };
}

interface AssociationKind {
  readonly host: End;
  readonly target: End;
  /** The field of the host's `properties` that points at the target. */
  readonly field: string;
  readonly isList?: boolean;
  /** The provider knows it by the host's id, or by both ids with `|` between them. */
  readonly knownBy: 'host' | 'both';
}

const FORMS = {
  host: /^\/subscriptions\/[^|]+$/i,
  both: /^\/subscriptions\/[^|]+\|\/subscriptions\/[^|]+$/i,
};

export function association(entry: AssociationKind): UpboundKind {
  const fields = followedByCode(entry.host[0], entry.target[0]);

  function translate(reading: Reading): LateDraft {
    const { manifest, context } = reading.scope;
    checkFields(reading, fields);
    const ends = [entry.host, entry.target].map((end) => endOf(end, reading));
    return (readId) => {
      const [host, target] = ends.map((end) => end(readId));
      if (!host || !target) return undefined;
      const both = `${host.text}|${target.text}`;
      const derived = { identity: entry.knownBy === 'both' ? both : host.text, form: FORMS[entry.knownBy] };
      checkExternalName(externalNameOf(manifest, context), derived, context.report);
      const reference = holding('id', scalar(target.text, target.place));
      return {
        kind: reading.kind,
        id: host.text,
        place: placeOf(reading),
        body: holding(
          `properties.${entry.field}`,
          entry.isList ? listFrom(reference, [reference]) : reference,
        ),
        lifecycle: reading.lifecycle,
        part: { identity: entry.isList ? both : `${host.text}/${entry.field}` },
      };
    };
  }
  return { kind: entry.host[1], fields, translate: (reading) => [translate(reading)] };
}

const POOL_ASSOCIATION_FIELDS = {
  ...followedByCode('networkInterfaceId', 'backendAddressPoolId'),
  ipConfigurationName: BY_CODE,
};

/** This one has a native kind too, whose rules it shares. */
export const poolAssociation: UpboundKind = {
  kind: 'NetworkInterface',
  fields: POOL_ASSOCIATION_FIELDS,
  translate(reading) {
    const { scope, lifecycle } = reading;
    const written = allOf(reading.parameters);
    checkFields(reading, POOL_ASSOCIATION_FIELDS);
    const fields = {
      networkInterfaceId: idIn(written, 'networkInterfaceId', 'NetworkInterface', scope),
      ipConfigurationName: child(written, 'ipConfigurationName'),
      backendAddressPoolId: idIn(written, 'backendAddressPoolId', 'BackendAddressPool', scope),
    };
    const externalName = externalNameOf(scope.manifest, scope.context);
    return [
      associationPart(
        { place: placeOf(reading), lifecycle, externalName, fields },
        scope.context,
        reading.isFlawed(),
      ),
    ];
  },
};

interface EntryKind {
  /** The list in the balancer's `properties`. */
  readonly list: string;
  readonly fields: Table;
  readonly defaults?: Defaults;
  /** Parameters without which Azure refuses the entry, although its SDK does not say so. */
  readonly required: readonly string[];
}

/** The paths of what only `initial` says. */
function pathsBeyond(initial: Mapping, body: Node | undefined): Path[] {
  return [...initial.entries].flatMap(([key, node]): Path[] => {
    if (node.type === 'mapping' && !node.entries.has('id'))
      return pathsBeyond(node, child(body, key)).map((rest) => [key, ...rest]);
    return child(body, key) ? [] : [[key]];
  });
}

const BALANCER: End = ['loadbalancerId', 'LoadBalancer'];

/** A probe or a rule: a named entry in one of a load balancer's lists. */
export function balancerEntry(entry: EntryKind): UpboundKind {
  const fields = { ...followedByCode(BALANCER[0]), ...entry.fields };

  function translate(reading: Reading): LateDraft {
    const { parameters, lifecycle, isUpdated } = reading;
    const { report } = reading.scope.context;
    const name = nameOfManifest(reading);
    if (!name && !reading.isFlawed())
      report.error('missing-field', placeOf(reading), 'This resource has no name. Set metadata.name.');
    const balancer = endOf(BALANCER, reading);

    return (readId) => {
      const errorsBefore = report.errorCount;
      const host = balancer(readId)?.text;
      const { body, initial } = bodiesOf(parameters, { ...entry, fields }, isUpdated, {
        ...reading.scope,
        host,
      });
      if (host === undefined || !name || !checkName(name, report)) return undefined;
      const missing = entry.required.filter((field) => !child(allOf(parameters), field));
      if (missing.length > 0 && !lifecycle.observe && report.errorCount === errorsBefore)
        report.error('missing-field', name.place, `Azure needs more of this. Set ${missing.join(', ')}.`);

      // An entry may join a balancer that exists, where `initial` is never sent. What is ignored comes with the entry.
      const ignore = pathsBeyond(initial, body).map((path) => ({
        text: formatPath(['properties', entry.list, { entry: name.text }, ...path]),
        place: name.place,
      }));
      const named = withNode(overlaid(initial, body), 'name', scalar(name.text, name.place));
      return {
        kind: reading.kind,
        id: host,
        place: name.place,
        body: withNode(mapping(name.place), `properties.${entry.list}`, listFrom(named, [named])),
        lifecycle: { ...lifecycle, ignore },
        part: { identity: `${host}/${entry.list}/${name.text}` },
      };
    };
  }
  return { kind: BALANCER[1], fields, translate: (reading) => [translate(reading)] };
}
