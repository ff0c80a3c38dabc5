import type { Fault, Report } from '../diagnostics/report.ts';
import type { Manifest } from '../dialects/dialect.ts';
import { child, itemsOf, textIn, type Mapping, type Node } from '../source/node.ts';
import type { Document, ParsedFile } from '../source/parse.ts';
import { startOf, type SourceFile } from '../source/place.ts';
import { recognise, showsSignOfOurs, type DialectIndex, type Verdict } from './recognise.ts';

export interface Skipped {
  readonly file: string;
  readonly reason: string;
}

export interface Collection {
  readonly manifests: Manifest[];
  /** Documents that are not ours, though some may act on ours. */
  readonly foreign: Mapping[];
  /** Those among them that describe Azure machines. */
  readonly machines: Mapping[];
  readonly skipped: Skipped[];
  /** The text of documents that were meant for us and could not be read. */
  readonly unread: Set<string>;
}

type Outcome = (Verdict & { readonly root?: Mapping }) | { readonly is: 'unparsable'; readonly fault: Fault };

const UNPARSABLE = 'does not parse';
const TEMPLATE = /^[^#\n]*?(?<!\$)\{\{-?\s*(\.|\$|\/\*|[a-z]\w*[\s}])/m;
/** The braces in what boots a machine are for cloud-init. */
const BOOTS_MACHINES = /^apiVersion: *["']?(bootstrap|controlplane)\.cluster\.x-k8s\.io\//m;

function templateIn(file: SourceFile, { text, offset }: Document): Fault | undefined {
  const match = text.includes('{{') && !BOOTS_MACHINES.test(text) ? TEMPLATE.exec(text) : null;
  if (!match) return undefined;
  const message =
    'Helm templates are not rendered. Commit the output of "helm template", or use ${VARIABLES} from trueup.yaml.';
  return {
    code: 'helm-template',
    place: { file, offset: offset + match.index + match[0].indexOf('{{') },
    message,
  };
}

/** A JSON array and a Kubernetes `List` hold documents of their own. */
function membersOf(root: Node): readonly Node[] {
  if (root.type === 'list') return root.items;
  const items = child(root, 'items');
  return items?.type === 'list' && textIn(child(root, 'kind')).endsWith('List') ? itemsOf(items) : [root];
}

/** Sorts every document into ours, plainly not ours, and meant for us but unreadable. */
export function collect(
  ours: DialectIndex,
  files: readonly ParsedFile[],
  previousFiles: readonly string[],
  report: Report,
): Collection {
  const collection: Collection = { manifests: [], foreign: [], machines: [], skipped: [], unread: new Set() };
  const heldResources = new Set(previousFiles);
  for (const parsed of files)
    collectFile(ours, parsed, heldResources.has(parsed.file.name), collection, report);
  reportMachines(collection.machines, report);
  return collection;
}

function reportMachines(machines: readonly Mapping[], report: Report): void {
  const place = child(machines[0], 'kind')?.place;
  if (!place) return;
  const documents =
    machines.length === 1 ? 'this document is' : `this document and ${machines.length - 1} more are`;
  const message = `trueup makes no machines, so ${documents} skipped. Leave the machines to Cluster API, in a file listed under exclude in trueup.yaml.`;
  report.warn('machines-skipped', place, message);
}

/** The verdict on each thing that a document holds. `isMeantForUs` decides for one that does not parse. */
function judge(
  ours: DialectIndex,
  file: SourceFile,
  document: Document,
  isMeantForUs: () => boolean,
): Outcome[] {
  const template = templateIn(file, document);
  if (template && showsSignOfOurs(ours, document.text)) return [{ is: 'faulty', fault: template }];
  if ('fault' in document) return [{ is: isMeantForUs() ? 'faulty' : 'unparsable', fault: document.fault }];
  const { root } = document;
  if (showsSignOfOurs(ours, textIn(root))) {
    const message = 'This reads as one long text. Put a space after each colon.';
    return [{ is: 'faulty', fault: { code: 'syntax', place: root.place, message } }];
  }
  return membersOf(root)
    .filter(({ type }) => type !== 'null')
    .map((member) => {
      if (member.type !== 'mapping') return { is: 'foreign', reason: 'not a manifest' };
      const verdict = recognise(ours, member);
      if (verdict.is !== 'foreign') return verdict;
      return isStrayTail(member) && isMeantForUs()
        ? { is: 'faulty', fault: strayTail(member) }
        : { ...verdict, root: member };
    });
}

function collectFile(
  ours: DialectIndex,
  { file, documents }: ParsedFile,
  heldResources: boolean,
  collection: Collection,
  report: Report,
): void {
  // An open quote or a stray separator moves the borders of a document, so the whole file is asked.
  let isOurs: boolean | undefined;
  const isMeantForUs = () => (isOurs ??= heldResources || showsSignOfOurs(ours, file.text));
  const reasons = new Set<string>();
  let isFruitless = true;

  for (const document of documents) {
    for (const outcome of judge(ours, file, document, isMeantForUs)) {
      if (outcome.is === 'ours' || outcome.is === 'faulty') isFruitless = false;
      switch (outcome.is) {
        case 'ours':
          collection.manifests.push(outcome.manifest);
          break;
        case 'faulty':
          report.add({ severity: 'error', ...outcome.fault });
          collection.unread.add(document.text);
          break;
        case 'foreign':
          if (outcome.root) collection.foreign.push(outcome.root);
          if (outcome.root && outcome.isMachine) collection.machines.push(outcome.root);
          reasons.add(outcome.reason);
          break;
        case 'unparsable': {
          const message = `Skipped, as nothing in it looks like a manifest. ${outcome.fault.message}`;
          if (!reasons.has(UNPARSABLE)) report.add({ severity: 'warning', ...outcome.fault, message });
          reasons.add(UNPARSABLE);
        }
      }
    }
  }

  if (isFruitless && reasons.size === 0) reasons.add('empty');
  for (const reason of reasons) collection.skipped.push({ file: file.name, reason });
  if (isFruitless && heldResources) {
    const message =
      'This file held resources and now holds no manifest. Restore it, or delete the file if they are meant to go.';
    report.error('lost-file', startOf(file), message);
  }
}

/** The lower half of a manifest, cut off by a separator in the wrong place. */
const isStrayTail = (root: Mapping) =>
  root.entries.size > 0 &&
  [...root.entries.keys()].every((key) =>
    ['metadata', 'spec', 'lifecycle', 'dependsOn', 'connectionSecret'].includes(key),
  );

const strayTail = ({ place }: Mapping): Fault => ({
  code: 'near-miss',
  place,
  message: 'This document has no apiVersion and no kind. Add them, or remove the --- above it.',
});
