import type { TreeEntry } from '../../core/file-tree.ts';
import type { Fault, Report } from '../diagnostics/report.ts';
import type { Manifest } from '../dialects/dialect.ts';
import { Budget, OverBudget } from '../source/budget.ts';
import type { Decoded } from '../source/decode.ts';
import { child, itemsOf, textIn, type Mapping, type Node } from '../source/node.ts';
import { parseFile, type Document, type ParsedFile } from '../source/parse.ts';
import { startOf, type SourceFile } from '../source/place.ts';
import { opacityOf } from './opaque.ts';
import { recognise, showsSignOfOurs, type DialectIndex, type Recognition } from './recognise.ts';
import { mayHoldKind, mayHoldKustomization, mayHoldManifest } from './skim.ts';
import { mayRenderAzure, wrapperFault } from './wrappers.ts';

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
  /** Files that were not parsed, or not in full, but may hold a Kubernetes document that a dialect asks for. */
  readonly unparsed: Decoded[];
  /** Files whose content does not show whether they hold manifests, with what they are. */
  readonly opaque: Map<TreeEntry, string>;
  /** The text of documents that were meant for us and could not be read. */
  readonly unread: Set<string>;
}

/** What a Kustomize build made of the files that it lists. */
export interface Built {
  /** `hasDeletions` says that a patch deleted a manifest, so that the file may rightly be left with none. */
  readonly files: readonly (ParsedFile & { readonly hasDeletions: boolean })[];
  /** Stand-ins for what its generators would make. */
  readonly generated: readonly Mapping[];
  readonly skipped: readonly Skipped[];
}

type Outcome =
  (Recognition & { readonly root?: Mapping }) | { readonly is: 'unparsable'; readonly fault: Fault };

const UNPARSABLE = 'does not parse';
const NO_MANIFEST = 'not a manifest';
const RESTORE = 'Restore it, or delete the file if they are meant to go.';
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

const SMALL_FILE = 64 * 1024;
const SPARE_LIMITS = { tokens: 200_000, values: 37_500, characters: 1_200_000 };

/** Others' files are parsed only to describe them, and so only small ones, while a small budget lasts. */
function spareParser(): (source: Decoded) => ParsedFile | undefined {
  let budget: Budget | undefined = new Budget(SPARE_LIMITS);
  return (source) => {
    try {
      return budget && source.file.text.length <= SMALL_FILE ? parseFile(source, budget) : undefined;
    } catch (error) {
      if (!(error instanceof OverBudget)) throw error;
      return (budget = undefined);
    }
  };
}

/** Sorts every document into ours, plainly not ours, and meant for us but unreadable. */
export async function collect(
  ours: DialectIndex,
  sources: AsyncIterable<Decoded & { readonly entry: TreeEntry }>,
  built: Built,
  previousFiles: readonly string[],
  budget: Budget,
  report: Report,
): Promise<Collection> {
  const collection: Collection = {
    manifests: [],
    foreign: [...built.generated],
    machines: [],
    skipped: [...built.skipped],
    unparsed: [],
    opaque: new Map(),
    unread: new Set(),
  };
  const previous = new Set(previousFiles);
  const parseSpare = spareParser();

  for (const each of built.files)
    collectFile(ours, each, previous.has(each.file.name) && !each.hasDeletions, collection, report);
  for await (const source of sources) {
    const { name, text } = source.file;
    const heldResources = previous.has(name);
    const isNeeded =
      mayHoldManifest(ours, text) ||
      mayHoldKustomization(source.file) ||
      mayRenderAzure(text) ||
      (text.length <= SMALL_FILE && showsSignOfOurs(ours, text));
    const opacity = isNeeded ? undefined : opacityOf(source);
    if (opacity && heldResources) {
      report.error(
        'lost-file',
        startOf(source.file),
        `This file held resources and now ${opacity}. ${RESTORE}`,
      );
      continue;
    }
    if (opacity) collection.opaque.set(source.entry, opacity);

    const parsed = isNeeded || heldResources ? parseFile(source, budget) : parseSpare(source);
    if (parsed) collectFile(ours, parsed, heldResources, collection, report);
    else collection.skipped.push({ file: name, reason: NO_MANIFEST });
    const isUnparsed = !parsed || parsed.documents.some((document) => 'fault' in document);
    if (!isNeeded && isUnparsed && text.includes('apiVersion')) collection.unparsed.push(source);
  }
  reportMachines(collection.machines, report);
  return collection;
}

/** The documents of one kind that are not ours. Files are parsed for them only when a dialect asks. */
export function foreignOfKind(
  { foreign, unparsed }: Collection,
  kind: string,
  budget: Budget,
  report: Report,
): Mapping[] {
  const roots = [...foreign];
  for (const source of unparsed.filter(({ file }) => mayHoldKind(file.text, kind))) {
    for (const document of parseFile(source, budget).documents) {
      if ('root' in document) {
        for (const member of membersOf(document.root)) if (member.type === 'mapping') roots.push(member);
      } else if (mayHoldKind(document.text, kind) && !templateIn(source.file, document)) {
        const message = `A ${kind} may bear on manifests, so it has to be readable. ${document.fault.message}`;
        report.add({ severity: 'error', ...document.fault, message });
      }
    }
  }
  return roots.filter((root) => textIn(child(root, 'kind')) === kind);
}

function reportMachines(machines: readonly Mapping[], report: Report): void {
  const place = child(machines[0], 'kind')?.place;
  if (!place) return;
  const documents =
    machines.length === 1 ? 'this document is' : `this document and ${machines.length - 1} more are`;
  const message = `trueup makes no machines, so ${documents} skipped. Leave the machines to Cluster API, in a file listed under exclude in trueup.yaml.`;
  report.warn('machines-skipped', place, message);
}

/** What each thing in a document is. `isMeantForUs` decides for one that does not parse. */
function judge(
  ours: DialectIndex,
  file: SourceFile,
  document: Document,
  isMeantForUs: () => boolean,
): Outcome[] {
  const template = templateIn(file, document);
  // The braces in a Composition are its function's, and not Helm's.
  const isComposition = 'root' in document && textIn(child(document.root, 'kind')).startsWith('Composition');
  if (template && !isComposition && showsSignOfOurs(ours, document.text))
    return [{ is: 'faulty', fault: template }];
  if ('fault' in document) return [{ is: isMeantForUs() ? 'faulty' : 'unparsable', fault: document.fault }];
  const { root } = document;
  if (root.type === 'scalar' && showsSignOfOurs(ours, root.text)) {
    const message = 'This reads as one long text. Put a space after each colon.';
    return [{ is: 'faulty', fault: { code: 'syntax', place: root.place, message } }];
  }
  const repetition = child(root, 'forEach') ?? child(root, 'when');
  return membersOf(root)
    .filter(({ type }) => type !== 'null')
    .map((member) => {
      if (member.type !== 'mapping') return { is: 'foreign', reason: NO_MANIFEST };
      const found = recognise(ours, member);
      if (found.is === 'ours' && child(member, 'sops')) return { is: 'faulty', fault: encrypted(member) };
      if (found.is === 'ours' && member !== root && repetition)
        return { is: 'faulty', fault: onList(repetition) };
      if (found.is !== 'foreign') return found;
      const fault = isStrayTail(member) && isMeantForUs() ? strayTail(member) : wrapperFault(ours, member);
      return fault ? { is: 'faulty', fault } : { ...found, root: member };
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
  if (isFruitless && heldResources)
    report.error(
      'lost-file',
      startOf(file),
      `This file held resources and now holds no manifest. ${RESTORE}`,
    );
}

const onList = ({ place }: Node): Fault => ({
  code: 'unsupported-field',
  place,
  message: 'A List cannot be repeated or left out. Put this on each item, or make the items a Module.',
});

/** Where only some fields are encrypted, the rest still reads as a manifest. */
const encrypted = (root: Mapping): Fault => ({
  code: 'unreadable',
  place: (child(root, 'sops') ?? root).place,
  message:
    'This manifest is encrypted with SOPS. Commit it decrypted, with { secret: name } for each secret.',
});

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
