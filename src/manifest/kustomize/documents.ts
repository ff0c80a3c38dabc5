import { isEncrypted } from '../discover/opaque.ts';
import { recognise, showsSignOfOurs, type DialectIndex } from '../discover/recognise.ts';
import type { Budget } from '../source/budget.ts';
import type { Decoded } from '../source/decode.ts';
import { child, itemsOf, type Mapping, type Node } from '../source/node.ts';
import { parseFile, type Document, type ParsedFile } from '../source/parse.ts';
import { SourceFile, startOf, type Place } from '../source/place.ts';
import { relocate, rootOf, textAt } from './nodes.ts';
import { Refusal, refusalOf } from './refusal.ts';
import { isNative } from './resources.ts';

/** The Kubernetes objects in a document, which may be a `List` of them. */
export function objectsIn(ours: DialectIndex, node: Node | undefined): Mapping[] {
  if (!node) return [];
  const kind = textAt(node, 'kind');
  if (node.type === 'mapping' && kind.endsWith('List') && node.entries.has('items'))
    return itemsOf(child(node, 'items')).flatMap((item) => objectsIn(ours, item));
  if (node.type !== 'mapping')
    throw new Refusal(node.place, 'Kustomize wants a document with a kind and a metadata.name here.');
  // Ours needs no name, and there is no harm in that.
  if (kind && (textAt(node, 'metadata', 'name') || (kind === 'Patch' && isNative(node)))) return [node];
  const found = recognise(ours, node);
  if (found.is === 'faulty') throw refusalOf(found.fault);
  const message = `Kustomize wants ${kind ? 'metadata.name, as text,' : 'a kind'} in every resource and patch. Add it.`;
  throw new Refusal((child(node, 'metadata') ?? node).place, message, 'missing-field');
}

/** A file of others may still hold what a manifest reads, or what a patch turns into one, so it is never skipped. */
export function refuseUnparsable(ours: DialectIndex, { file, documents }: ParsedFile): void {
  const [fault] = documents.flatMap((document) => ('fault' in document ? document.fault : []));
  if (!fault || showsSignOfOurs(ours, file.text)) return;
  const message = `${fault.message} If no manifest needs this file, list it under exclude in trueup.yaml.`;
  throw refusalOf({ ...fault, message });
}

export function objectsOfFile(ours: DialectIndex, { file, documents }: ParsedFile): [Mapping, Document][] {
  if (isEncrypted(file.text)) {
    const message =
      'The build lists this file, and it is encrypted. Decrypt it, or list it under exclude in trueup.yaml.';
    throw new Refusal(startOf(file), message, 'unreadable');
  }
  return documents.flatMap((document) =>
    objectsIn(ours, rootOf(document)).map((root): [Mapping, Document] => [root, document]),
  );
}

/** How far a line may be from the one before it: indentation, the key, a comment. */
const MARGIN = 400;

/** For each line of a text within a file, what to add to an offset in the text to get that in the file. */
function shiftsOf(text: string, { file, offset }: Place): number[] {
  const shifts: number[] = [];
  let [start, cursor] = [0, offset];
  for (const line of text.split('\n')) {
    const words = line.trim();
    const found = file.text.slice(cursor, cursor + line.length + MARGIN).indexOf(words);
    // Escapes, folding or an alias.
    if (found < 0) break;
    shifts.push(cursor + found - start - line.indexOf(words));
    [start, cursor] = [start + line.length + 1, cursor + found + words.length];
  }
  return shifts;
}

/** Parses YAML that is written in a string, so that its values point at their own lines in the outer file. */
export function parseInline(node: Node, budget: Budget): ParsedFile {
  const { file, offset } = node.place;
  const source: Decoded = { file: new SourceFile(file.name, textAt(node)) };
  const shifts = shiftsOf(source.file.text, node.place);
  const move = (inner: Place): Place => {
    const shift = shifts[source.file.positionOf(inner.offset).line - 1];
    return { file, offset: shift === undefined ? offset : inner.offset + shift };
  };
  const documents = parseFile(source, budget).documents.map((each) =>
    'root' in each
      ? { ...each, root: relocate(each.root, undefined, move) }
      : { ...each, fault: { ...each.fault, place: move(each.fault.place) } },
  );
  return { file: source.file, documents };
}
