import { GROUP_TYPE, groupNameOf, nameOf, subscriptionNameOf } from '../../../core/id.ts';
import { own, sameText } from '../../../core/json/value.ts';
import { Report } from '../../diagnostics/report.ts';
import { didYouMean, listOf } from '../../diagnostics/suggest.ts';
import { child, textIn, type Node, type Text } from '../../source/node.ts';
import { describePlace, fieldAt, type Place } from '../../source/place.ts';
import { checkId, checkName } from '../../values/names.ts';
import { readFields, readValue } from '../../values/read.ts';
import { fields, TEXT } from '../../values/shapes.ts';
import { asWritten, fieldOf, type Value } from '../../values/value.ts';
import { idAt, type Address } from '../address.ts';
import type { Context, Manifest } from '../dialect.ts';
import { useDefaultSubscription } from '../stand-ins.ts';
import { credentialOf, namespaceOf } from './annotations.ts';
import { groupOfKind, OPERATOR_KINDS, selectedAs, type OperatorKind } from './kinds.ts';

const OWNER = fields({ name: TEXT, armId: TEXT });
const REFERENCE = fields({ group: TEXT, kind: TEXT, name: TEXT, armId: TEXT });

export interface Identity {
  /** Absent once an error has said why. */
  readonly id: string | undefined;
  readonly place: Place;
}

/** A manifest's id follows from its owners alone, so manifests may refer to themselves and to each other. */
export function identify(manifest: Manifest, entry: OperatorKind, context: Context): Identity {
  const { root } = manifest;
  const kind = context.catalog.typeOf({ kind: entry.becomes });
  const written = [child(root, 'spec', 'azureName'), child(root, 'metadata', 'name')].find(
    (node) => node && (node.type !== 'scalar' || node.text !== ''),
  );
  const name = asWritten(readValue(written, TEXT, context));
  const { place } = written ?? root;
  const ownerKind = entry.entryOf ? kind.name : (kind.child?.parent ?? 'ResourceGroup');
  const pointer = kind.type === GROUP_TYPE ? undefined : child(root, 'spec', 'owner');
  const owner = pointer && ownerAt(pointer, ownerKind, manifest, context);
  if ((written && !name) || (pointer && !owner)) return { id: undefined, place };

  const address = { name, ...containerOf(owner, manifest, context) };
  if (!entry.entryOf) {
    const wording = { place, parent: 'spec.owner', resourceGroup: 'spec.owner' };
    return { id: idAt(kind, address, wording, context), place };
  }
  if (!owner || !name)
    context.report.error(
      'missing-field',
      place,
      `This is an entry of a ${kind.name}. Set metadata.name and spec.owner.`,
    );
  const isKnown = owner && name && checkName(name, context.report);
  return { id: isKnown ? `${owner.text}/${entry.entryOf}/${name.text}` : undefined, place };
}

/** The owner's address, or without one, the subscription of the credential. */
function containerOf(owner: Text | undefined, manifest: Manifest, context: Context): Address {
  const { report } = context;
  const credential = credentialOf(manifest, context);
  if (!owner) {
    if (credential.is === 'shown') return { subscription: credential.subscription };
    const wayOut = 'commit a Secret of that name with only AZURE_SUBSCRIPTION_ID in it.';
    const own = { text: "the operator's own credential", place: manifest.root.place };
    const name = credential.is === 'hidden' ? credential.name : own;
    const errorsBefore = report.errorCount;
    useDefaultSubscription(manifest, name, `For one of them, ${wayOut}`, context);
    if (credential.is === 'hidden' && report.errorCount === errorsBefore) {
      const message = `Git does not show the subscription of the Secret ${name.text}, so the default subscription is used. If that is another, ${wayOut}`;
      report.warn('no-effect', name.place, message);
    }
    return {};
  }
  const [subscription, resourceGroup] = [subscriptionNameOf(owner.text), groupNameOf(owner.text)];
  if (credential.is === 'shown' && !sameText(credential.subscription.text, subscription)) {
    const message = `The owner is in the subscription ${subscription}, and this manifest's credential names another. Give both the same credential.`;
    report.error('conflict', owner.place, message);
  }
  const at = (text: string) => ({ text, place: owner.place });
  return { subscription: at(subscription), resourceGroup: at(resourceGroup), parent: at(nameOf(owner.text)) };
}

function ownerAt(node: Node, kind: string, from: Manifest, context: Context): Text | undefined {
  const target = targetOf(readFields(node, OWNER, context), context);
  if (!target) return undefined;
  if (target.by === 'name') return idOfNamed(kind, target, from, context);
  if (context.catalog.findById(target.text)?.name === kind) return target;
  context.report.error('bad-id', target.place, `The owner must be a ${kind}. Give the id of one.`);
  return undefined;
}

/** The id that `{ armId }` or `{ group, kind, name }` stands for. */
export function referenceAt(node: Node, from: Manifest, context: Context): Text | undefined {
  const reference = readFields(node, REFERENCE, context);
  const target = targetOf(reference, context);
  if (target?.by !== 'name') return target;

  const [group, kind] = ['group', 'kind'].map((key) => asWritten(fieldOf(reference, key)));
  if (!group || !kind) {
    context.report.error('missing-field', node.place, 'A reference by name needs group and kind. Set both.');
    return undefined;
  }
  const entry = own(OPERATOR_KINDS, kind.text);
  if (entry && groupOfKind(entry) === group.text) return idOfNamed(selectedAs(entry), target, from, context);
  const hint = entry
    ? ` Did you mean ${groupOfKind(entry)}?`
    : didYouMean(kind.text, Object.keys(OPERATOR_KINDS));
  const message = `trueup reads no ${kind.text} of ${group.text}, so it cannot tell this id.${hint} For a resource outside Git, write armId.`;
  context.report.error('bad-reference', (entry ? group : kind).place, message);
  return undefined;
}

function targetOf(pointer: Value, { report }: Context): (Text & { readonly by: 'name' | 'id' }) | undefined {
  if (pointer.lossy) return undefined;
  const [name, id] = ['name', 'armId'].map((key) => asWritten(fieldOf(pointer, key)));
  if (name && !id) return { ...name, by: 'name' };
  if (id && !name)
    return checkId(id, report) ? { ...id, text: id.text.replace(/\/$/, ''), by: 'id' } : undefined;
  report.error(
    'bad-reference',
    pointer.place,
    `${fieldAt(pointer.place)} takes either name or armId. Set exactly one.`,
  );
  return undefined;
}

function idOfNamed(
  kind: string,
  { text: name, place }: Text,
  from: Manifest,
  context: Context,
): Text | undefined {
  const { report } = context;
  const matches = context.select(kind, { name }, from);
  const [match] = matches;
  if (!match) {
    const message = `No ${kind} in Git is named ${name} in the namespace ${namespaceOf(from)}. Correct the name, or for one outside Git write armId.`;
    if (!context.isInDoubt(name)) report.error('unresolved-reference', place, message);
    return undefined;
  }
  if (matches.length > 1) {
    const places = listOf(matches.map(({ root }) => describePlace(root.place)));
    report.error(
      'ambiguous-reference',
      place,
      `More than one ${kind} has this name: ${places}. Rename one, or write armId.`,
    );
    return undefined;
  }
  const kin = match.dialect === from.dialect && own(OPERATOR_KINDS, textIn(child(match.root, 'kind')));
  // What is wrong with the other manifest is reported when its own turn comes.
  const id = kin ? identify(match, kin, { ...context, report: new Report() }).id : context.idOf(match);
  return id === undefined ? undefined : { text: id, place };
}
