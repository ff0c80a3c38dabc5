import { isScalar, parseAllDocuments, stringify, visit } from 'yaml';
import type { FileTree } from '../../core/file-tree.ts';
import type { Json, JsonObject } from '../../core/json/value.ts';
import { parsePath } from '../../core/json/path.ts';
import { loadDesiredState, type LoadOptions } from '../index.ts';

/** What Git should say of one resource that it declares. */
export interface Edit {
  readonly id: string;
  /** Each path as a `Difference` has it. Without a value, Git is to stop declaring it. */
  readonly fields: readonly { readonly path: string; readonly value?: Json }[];
  /** Children to declare, each as Azure shows it. */
  readonly children: readonly { readonly id: string; readonly live: JsonObject }[];
  /** The whole of it as Azure shows it, if that is at hand. */
  readonly live?: JsonObject;
}

export interface Edited {
  /** New and changed files, by their path from the tree's root. Empty if nothing could be edited. */
  readonly files: ReadonlyMap<string, Uint8Array>;
  /** What a person has to do: a field's path or a child's id, why it was left, and where its value is written. */
  readonly left: readonly {
    readonly subject: string;
    readonly reason: string;
    readonly at?: { readonly file: string; readonly line: number; readonly commit?: string };
  }[];
}

/** Loads the tree once. Each edit starts from the tree as it is. */
export async function editorFor(
  tree: FileTree,
  options: LoadOptions,
): Promise<(edit: Edit) => Promise<Edited>> {
  const { locate } = await loadDesiredState(tree, options);
  return async ({ id, fields, children }) => {
    const files = new Map<string, Uint8Array>();
    const left: Edited['left'][number][] = children.map(({ id }) => ({
      subject: id,
      reason: 'Write its manifest by hand.',
    }));
    for (const { path, value } of fields) {
      const { file, line, column } = locate(id, parsePath(path) ?? []);
      const [bytes] = await tree.read(tree.entries.filter((entry) => entry.path === file));
      const text = new TextDecoder().decode(files.get(file) ?? bytes);
      const offset = [...text.split('\n').slice(0, line - 1), ''].join('\n').length + column - 1;
      const ranges: number[][] = [];
      for (const document of parseAllDocuments(text))
        visit(document, {
          Pair(_, { key, value: old }) {
            if (isScalar(key) && key.range?.[0] === offset && isScalar(old) && !old.source?.includes('${'))
              ranges.push(old.range ?? []);
          },
        });
      const [[start, end] = []] = ranges;
      if (start === undefined || value === undefined || typeof value === 'object')
        left.push({
          subject: path,
          reason: 'It is not written as a plain value. Change it by hand.',
          at: { file, line },
        });
      else
        files.set(
          file,
          new TextEncoder().encode(text.slice(0, start) + stringify(value).trim() + text.slice(end)),
        );
    }
    return { files, left };
  };
}
