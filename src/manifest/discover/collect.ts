import type { Fault, Report } from '../diagnostics/report.ts';
import type { Manifest } from '../dialects/dialect.ts';
import { child, itemsOf, textIn, type Mapping, type Node } from '../source/node.ts';
import type { Document, ParsedFile } from '../source/parse.ts';
import { startOf, type SourceFile } from '../source/place.ts';
import { recognise, showsSignOfOurs } from './recognise.ts';

export interface Skipped {
  readonly file: string;
  readonly reason: string;
}

export interface Collection {
  readonly manifests: Manifest[];
  /** Documents that are not ours, though some may act on ours. */
  readonly foreign: Mapping[];
  readonly skipped: Skipped[];
  /** The text of documents that were meant for us and could not be read. */
  readonly unread: string[];
}

const TEMPLATE = /^[^#\n]*?(?<!\$)\{\{-?\s*(\.|\$|\/\*|[a-z]\w*[\s}])/m;

function templateIn(file: SourceFile, { text }: Document): Fault | undefined {
  const match = text.includes('{{') ? TEMPLATE.exec(text) : null;
  if (!match) return undefined;
  const message =
    'Helm templates are not rendered. Commit the output of "helm template", or use ${VARIABLES} from trueup.yaml.';
  return {
    code: 'helm-template',
    place: { file, offset: file.text.indexOf(match[0]) + match[0].indexOf('{{') },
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
  files: readonly ParsedFile[],
  previousFiles: readonly string[],
  report: Report,
): Collection {
  const collection: Collection = { manifests: [], foreign: [], skipped: [], unread: [] };
  const heldResources = new Set(previousFiles);
  for (const parsed of files) collectFile(parsed, heldResources.has(parsed.file.name), collection, report);
  return collection;
}

function collectFile(
  { file, documents }: ParsedFile,
  heldResources: boolean,
  collection: Collection,
  report: Report,
): void {
  const [errorsBefore, manifestsBefore] = [report.errorCount, collection.manifests.length];
  const reasons = new Set<string>();
  let isOurs: boolean | undefined;

  for (const document of documents) {
    const refuse = (fault: Fault) => {
      report.add({ severity: 'error', ...fault });
      collection.unread.push(document.text);
    };
    const template = templateIn(file, document);
    if (template && showsSignOfOurs(document.text)) {
      refuse(template);
    } else if ('fault' in document) {
      // An open quote or a stray separator moves the borders of a document, so the whole file is asked.
      isOurs ??= heldResources || showsSignOfOurs(file.text);
      if (isOurs) refuse(document.fault);
      else if (!reasons.has(UNPARSABLE)) {
        const message = `Skipped, as nothing in it looks like a manifest. ${document.fault.message}`;
        report.add({ severity: 'warning', ...document.fault, message });
        reasons.add(UNPARSABLE);
      }
    } else {
      for (const member of membersOf(document.root)) {
        if (member.type === 'mapping') {
          const verdict = recognise(member);
          if (verdict.is === 'ours') collection.manifests.push(verdict.manifest);
          else if (verdict.is === 'faulty') refuse(verdict.fault);
          else if (isStrayTail(member) && collection.manifests.length > manifestsBefore)
            refuse(strayTail(member));
          else {
            collection.foreign.push(member);
            reasons.add(verdict.reason);
          }
        } else if (member === document.root && showsSignOfOurs(textIn(member))) {
          refuse({
            code: 'syntax',
            place: member.place,
            message: 'This reads as one long text. Put a space after each colon.',
          });
        } else if (member.type !== 'null') reasons.add('not a manifest');
      }
    }
  }

  const isFruitless = collection.manifests.length === manifestsBefore && report.errorCount === errorsBefore;
  if (isFruitless && reasons.size === 0) reasons.add('empty');
  for (const reason of reasons) collection.skipped.push({ file: file.name, reason });
  if (isFruitless && heldResources) {
    const message =
      'This file held resources and now holds no manifest. Restore it, or delete the file if they are meant to go.';
    report.error('lost-file', startOf(file), message);
  }
}

const UNPARSABLE = 'does not parse';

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
