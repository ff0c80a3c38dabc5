import { isMap } from 'yaml';
import { asObject, type Json, type JsonObject } from '../../core/json/value.ts';
import type { Resource } from '../../core/resource.ts';
import type { Shape } from '../../core/schema/rules.ts';
import { toYaml } from '../export/yaml.ts';
import type { Change } from './changes.ts';
import { refuseUnlessLiteral, type Locate, type Written } from './locate.ts';
import type { Repository } from './repository.ts';
import { Rewrite } from './rewrite.ts';
import { slotsIn, slotUnder, textOf, type Source } from './source.ts';

/** The files of one attempt at an edit. */
export class Files {
  readonly #rewrites = new Map<string, Rewrite>();
  readonly #created = new Map<string, JsonObject[]>();

  constructor(
    readonly repository: Repository,
    readonly locate: Locate,
  ) {}

  rewrite(source: Source): Rewrite {
    const rewrite = this.#rewrites.get(source.file.name) ?? new Rewrite(source);
    this.#rewrites.set(source.file.name, rewrite);
    return rewrite;
  }

  create(path: string, manifest: JsonObject): void {
    this.#created.set(path, [...(this.#created.get(path) ?? []), manifest]);
  }

  finish(): Map<string, Uint8Array> {
    return new Map([
      ...Array.from(this.#rewrites, ([path, rewrite]) => [path, rewrite.finish()] as const),
      ...Array.from(this.#created, ([path, manifests]) => [path, Buffer.from(toYaml(manifests))] as const),
    ]);
  }

  /** Makes a change to a resource's body where that value is written. */
  async apply(resource: Resource, change: Change): Promise<void> {
    const { repository } = this;
    const written = await this.locate(resource, change.keys);
    const { slot } = written;
    const rewrite = this.rewrite(written.source);
    const withRefs = (shape: Shape, value: Json) =>
      repository.refs.withRefs(
        { ...resource, kind: '', body: { value } },
        { type: 'object', fields: { value: shape } },
      ).value ?? value;

    if (change.does !== 'remove' && change.keys.length > 0) refuseUnlessLiteral(written);
    if (change.does === 'remove') {
      rewrite.remove(slot);
    } else if (change.does === 'insert') {
      rewrite.insert(slot, withRefs(change.shape, change.value), change.before);
    } else if (change.does === 'put') {
      const entries = asObject(withRefs(change.shape, change.entries));
      if (change.keys.length > 0) rewrite.put(slot, entries);
      else putAtTop(rewrite, written, entries);
    } else if (isMap(slot.node) && typeof change.value === 'string') {
      this.#retarget(resource, change, written, change.value);
    } else {
      if (change.newKey !== undefined) rewrite.rename(slot, change.newKey);
      const value = typeof change.value === 'object' ? withRefs(change.shape, change.value) : change.value;
      rewrite.replace(slot, value, typeof change.old === 'string');
    }
  }

  /** Points a `{ ref }` at another id. */
  #retarget(resource: Resource, { keys }: Change, written: Written, id: string): void {
    const { slot, source } = written;
    const rewrite = this.rewrite(source);
    const [ref = slot, child] = [slotUnder(slot, 'ref'), slotUnder(slot, 'child')];
    const found = this.repository.refs.refTo(id, resource.id);
    // Only what pointed into a resource goes on doing so.
    const target = child || found?.child === undefined ? found : undefined;
    // Where Azure expects `{ id }`, a ref may stand for all of it, and an id may not.
    const isWhole = keys.at(-1) === 'id' && textOf(slot.key) !== 'id';
    for (const each of slotsIn(slot)) refuseUnlessLiteral({ ...written, slot: each });
    if (!target && !isWhole) {
      rewrite.replace(slot, id);
      return;
    }
    if (!target) rewrite.rename(ref, 'id');
    if (textOf(ref.node) !== target?.ref) rewrite.replace(ref, target?.ref ?? id, true);
    if (target?.child !== undefined) rewrite.put(slot, { child: target.child });
    else if (child) rewrite.remove(child);
  }
}

/** `name` is the resource's name, in its metadata or in its entry of its parent's list. */
function putAtTop(rewrite: Rewrite, { slot: name, manifest }: Written, entries: JsonObject): void {
  if (name.outer && textOf(name.outer.key) !== 'metadata') rewrite.put(name.outer, entries);
  else rewrite.put(manifest, { spec: entries });
}
