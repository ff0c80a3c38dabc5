import { isMap, type ParsedNode } from 'yaml';
import { isObject, type Json, type JsonObject } from '../../core/json/value.ts';
import { block, styleOf, type Style } from './render.ts';
import { slotUnder, type Slot, type Source } from './source.ts';
import { changeItems, replaceValue, type Items } from './splices.ts';
import { insertion, spliced, type Splice } from './text.ts';

/** Collects edits to one file, and makes them by splicing its text, so that all else stays as it is. */
export class Rewrite {
  readonly #splices: Splice[] = [];
  readonly #documents: Splice[] = [];
  readonly #items = new Map<ParsedNode | null, Items>();
  readonly #styles = new Map<Slot['document'], Style>();

  constructor(readonly source: Source) {}

  #styleAt(slot: Slot): Style {
    const style = this.#styles.get(slot.document) ?? styleOf(this.source, slot);
    this.#styles.set(slot.document, style);
    return style;
  }

  #itemsOf(slot: Slot): Items {
    const items = this.#items.get(slot.node) ?? { slot, removed: new Set(), added: [] };
    this.#items.set(slot.node, items);
    return items;
  }

  replace(slot: Slot, value: Json, wasText = false): void {
    this.#splices.push(...replaceValue(this.source, this.#styleAt(slot), slot, value, wasText));
  }

  rename(slot: Slot, name: string): void {
    if (slot.key) this.replace({ ...slot, key: undefined, node: slot.key }, name, true);
  }

  remove({ outer, position }: Slot): void {
    if (outer) this.#itemsOf(outer).removed.add(position);
  }

  /** Into a list, at its end unless a position is given. */
  insert(list: Slot, value: Json, before = Infinity): void {
    this.#itemsOf(list).added.push({ before, value });
  }

  /** Into a map. A key may be there already, and left blank. */
  put(map: Slot, entries: JsonObject): void {
    for (const [key, value] of Object.entries(entries)) {
      const slot = slotUnder(map, key);
      if (!slot) this.#itemsOf(map).added.push({ before: Infinity, key, value });
      else if (isMap(slot.node) && isObject(value)) this.put(slot, value);
      else this.replace(slot, value);
    }
  }

  addDocument(after: Slot, value: JsonObject): void {
    const { source } = this;
    const { document } = after;
    // Comments that are indented still belong to the document. Others are about the next one.
    const end = source.lineAfter(source.endOf({ document, node: document.contents, position: 0 }));
    const tail = /(?:\n*[ \t]+#.*\n)*/y;
    tail.lastIndex = end;
    const start = end + (tail.exec(source.text)?.[0].length ?? 0);
    this.#documents.push(insertion(start, `---\n${block(value, this.#styleAt(after), '')}`));
  }

  finish(): Uint8Array {
    // Where two collections end on one line, the inner one's additions come first.
    const inner = [...this.#items.values()]
      .toSorted((a, b) => (b.slot.node?.range[0] ?? 0) - (a.slot.node?.range[0] ?? 0))
      .flatMap((items) => changeItems(this.source, this.#styleAt(items.slot), items));
    return spliced(this.source.bytes, [...this.#splices, ...inner, ...this.#documents]);
  }
}
