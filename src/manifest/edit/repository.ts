import { describeLine, isError, type Diagnostic } from '../../core/diagnostic.ts';
import { readFromEach, type FileTree } from '../../core/file-tree.ts';
import { idKey } from '../../core/id.ts';
import { indexById } from '../../core/plan/order.ts';
import type { Resource } from '../../core/resource.ts';
import { referrer, type Referrer } from '../export/references.ts';
import {
  inputsOf,
  reloadDesiredState,
  type DesiredState,
  type ReloadedState,
  type Inputs,
  type LoadOptions,
} from '../index.ts';
import { NotEditable } from './refusal.ts';

/** A tree as it was loaded. */
export class Repository {
  readonly #byId: ReadonlyMap<string, Resource>;
  readonly #error?: Diagnostic;
  #refs?: Referrer;

  private constructor(
    readonly tree: FileTree,
    readonly options: LoadOptions,
    readonly desired: ReloadedState,
    readonly inputs: Inputs,
  ) {
    this.#byId = indexById(desired.resources);
    this.#error = desired.diagnostics.find(isError);
  }

  static async open(tree: FileTree, given: LoadOptions): Promise<Repository> {
    // Locations have to name files by their paths.
    const options = { ...given, nameOf: undefined };
    return new Repository(
      tree,
      options,
      await reloadDesiredState(tree, options),
      await inputsOf(tree, options),
    );
  }

  find(id: string): Resource | undefined {
    return this.#byId.get(idKey(id));
  }

  /** Throws if there is nothing to edit. */
  resourceAt(id: string): Resource {
    const [resource, error] = [this.find(id), this.#error];
    if (error)
      throw new NotEditable(`The manifests have an error at ${describeLine(error)}: ${error.message}`, error);
    if (!resource) throw new NotEditable('Git does not declare this resource.');
    return resource;
  }

  get refs(): Referrer {
    return (this.#refs ??= referrer(
      this.desired.resources.filter(({ partial, nameFrom }) => !partial && !nameFrom),
    ));
  }

  /** The tree with these files in it. Only they and the files that are linked to them are read again. */
  loadWith(files: ReadonlyMap<string, Uint8Array>): Promise<DesiredState> {
    const { tree, desired } = this;
    const { resources, index } = desired;
    const edited: Pick<FileTree, 'read'> = {
      read: (entries) => Promise.resolve(entries.flatMap(({ path }) => files.get(path) ?? [])),
    };
    const entries = [
      ...tree.entries.filter(({ path }) => !files.has(path)),
      ...Array.from(files, ([path, { length }]) => ({ path, type: 'file' as const, size: length })),
    ];
    return reloadDesiredState(
      { entries, read: readFromEach((path) => (files.has(path) ? edited : tree)) },
      this.options,
      index && { resources, index },
    );
  }
}
