import { idKey, withName } from '../../core/id.ts';
import { sameText } from '../../core/json/value.ts';
import { groupByIds } from '../../core/plan/order.ts';
import type { Shape } from '../../core/schema/rules.ts';
import type { Report } from '../diagnostics/report.ts';
import type { Draft } from '../dialects/dialect.ts';
import { LIFECYCLE, statedLifecycle } from '../dialects/native/envelope.ts';
import type { Patch } from '../expand/patch.ts';
import { mergeNodes, type Override } from '../source/merge.ts';
import { entriesOf, mapping, nodesIn, sameNode, textIn, type Mapping, type Node } from '../source/node.ts';
import { describePlace, fieldAt, sourcesOf, type Place } from '../source/place.ts';
import { readFields } from '../values/read.ts';
import { withDerivedName } from './roles.ts';

export interface Patcher {
  /** For a draft as it was written, and again for each of its inline children. */
  readonly apply: (draft: Draft) => Draft;
  /** For all drafts, once each has been through `apply`. */
  readonly finish: (drafts: readonly Draft[]) => readonly Draft[];
}

/** What an expression gives may well have an effect in another environment. */
const isWritten = ({ place }: Node) => place.from === undefined;

const nullsIn = (node: Node): Node[] =>
  node.type === 'null' ? [node].filter(isWritten) : entriesOf(node).flatMap(([, inner]) => nullsIn(inner));

const emptyListsIn = (root: Node) =>
  [...nodesIn(root)].filter((node) => node.type === 'list' && node.items.length === 0 && isWritten(node));

function agree(shape: Shape, a: Node, b: Node): boolean {
  const ignoresCase =
    shape.type === 'boolean' || shape.ignoresCase === true || (shape.type === 'string' && shape.enum);
  return ignoresCase && a.type === 'scalar' ? sameText(textIn(a), textIn(b)) : sameNode(a, b);
}

/** `targets` holds the id of each patch's target. */
export function patcher(targets: ReadonlyMap<Patch, string>, report: Report): Patcher {
  const patches = [...targets.keys()];
  const byTarget = groupByIds(patches, (patch) => [targets.get(patch) ?? '']);
  const unused = new Set(byTarget.keys());
  // A patch's values keep their places wherever they are merged to, and its nulls stay until the end.
  const ofPatches = new Set<Place>();
  for (const node of patches.flatMap(({ spec, lifecycle }) => [...nodesIn(spec), ...nodesIn(lifecycle)])) {
    ofPatches.add(node.place);
    if (node.type !== 'null' || !node.isBlank) continue;
    // That is what a list looks like once its last entry is commented out.
    const [place = node.place] = sourcesOf(node.place);
    report.error(
      'missing-field',
      place,
      `${fieldAt(place)} is blank, and a patch uses it. Write null to remove the field from the target, or leave it out.`,
    );
  }

  const refuseConflict: Override = (base, top, shape) => {
    const other = [...nodesIn(base)].find(({ place }) => ofPatches.has(place));
    if (base && other && !agree(shape, base, top)) {
      const message = `Two patches set ${fieldAt(top.place)} differently: this one, and the one at ${describePlace(other.place)}. Make them agree, or remove one.`;
      report.error('conflict', top.place, message);
    }
    return top;
  };

  const override: Override = (base, top, shape) => {
    for (const { place } of base ? [] : nullsIn(top))
      report.warn(
        'no-effect',
        place,
        `The target's manifest does not set ${fieldAt(place)}, so there is nothing to remove. Check the name, or remove this line.`,
      );
    return refuseConflict(base, top, shape);
  };

  /** By halves: a loop may give one target thousands of patches, and each merge copies what is there. */
  function combined(shape: Shape, all: readonly Mapping[]): Mapping | undefined {
    if (all.length <= 1) return all[0];
    const half = all.length >> 1;
    const [first, second] = [combined(shape, all.slice(0, half)), combined(shape, all.slice(half))];
    return first && second && mergeNodes(shape, first, second, refuseConflict);
  }

  function merged(shape: Shape, base: Mapping, tops: readonly Mapping[]): Mapping {
    const top = combined(shape, tops);
    if (!top) return base;
    const result = mergeNodes(shape, base, top, override);
    const kept = new Set(emptyListsIn(result));
    for (const { place } of emptyListsIn(top).filter((list) => !kept.has(list)))
      report.warn(
        'no-effect',
        place,
        `${fieldAt(place)} merges entry by entry, so [] changes nothing. Write null to remove its entries.`,
      );
    return result;
  }

  const isNull = ({ type, place }: Node) => type === 'null' && ofPatches.has(place);

  function withoutNulls<T extends Node>(node: T): T {
    if (![...nodesIn(node)].some(isNull)) return node;
    if (node.type === 'list') return { ...node, items: node.items.map(withoutNulls) };
    if (node.type !== 'mapping') return node;
    const kept = [...node.entries].filter(([, inner]) => !isNull(inner));
    return { ...node, entries: new Map(kept.map(([key, inner]) => [key, withoutNulls(inner)])) };
  }

  function lifecycleOf({ lifecycle, place }: Draft, own: readonly Patch[]): Draft['lifecycle'] {
    const written =
      combined(
        LIFECYCLE,
        own.map((each) => each.lifecycle),
      ) ?? mapping(place);
    const stated = statedLifecycle(readFields(written, LIFECYCLE, { report }));
    const entriesOf = (from: object, isPatched: boolean) =>
      Object.entries(from).filter(([key]) => written.entries.has(key) === isPatched);
    return Object.fromEntries([...entriesOf(lifecycle, false), ...entriesOf(stated, true)]);
  }

  return {
    apply(draft) {
      const { id = '', kind, label } = draft;
      const own = draft.part ? undefined : byTarget.get(idKey(id));
      if (!own) return draft;
      unused.delete(idKey(id));
      return withDerivedName({
        ...draft,
        // It may be derived from what the patch changes.
        id: label === undefined ? id : withName(id, label),
        body: merged(
          kind.shape,
          draft.body,
          own.map(({ spec }) => spec),
        ),
        lifecycle: lifecycleOf(draft, own),
        isFlawed: draft.isFlawed === true || own.some(({ isFlawed }) => isFlawed),
      });
    },
    finish(drafts) {
      if (patches.length === 0) return drafts;
      for (const { target } of [...unused].flatMap((key) => byTarget.get(key) ?? []))
        report.error(
          'conflict',
          target.place,
          `Another patch removes ${target.text} from its parent. Remove one of the two.`,
        );

      // An entry in the parent's list reaches a child also where that has a manifest of its own.
      const isEntry = (draft: Draft) => ofPatches.has(draft.place);
      const declared = new Set(
        drafts.flatMap((each) => (isEntry(each) || each.part ? [] : idKey(each.id ?? '-'))),
      );
      const isForAnother = (draft: Draft) => isEntry(draft) && declared.has(idKey(draft.id ?? ''));
      const entries = groupByIds(drafts.filter(isForAnother), ({ id = '' }) => [id]);
      return drafts
        .filter((draft) => !isForAnother(draft))
        .map((draft) => {
          const tops = (!draft.part && entries.get(idKey(draft.id ?? ''))) || [];
          return {
            ...draft,
            body: withoutNulls(
              merged(
                draft.kind.shape,
                draft.body,
                tops.map(({ body }) => body),
              ),
            ),
          };
        });
    },
  };
}
