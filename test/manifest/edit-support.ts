import { createHash } from 'node:crypto';
import { expect } from 'vitest';
import { catalog } from '../../src/catalog/index.ts';
import { diff } from '../../src/core/diff/index.ts';
import { isError } from '../../src/core/diagnostic.ts';
import { editorFor } from '../../src/manifest/edit/index.ts';
import { loadDesiredState } from '../../src/manifest/index.ts';
import { additionsTo } from '../../src/planning/additions.ts';
import { treeOf } from '../support/tree.ts';
import { SETTINGS } from './support.ts';

/** With digests, as a commit has them, so that the editor checks its work with a partial load. */
export function commitOf(files) {
  const { entries, read } = treeOf(files);
  const digestOf = (path) => createHash('sha1').update(files[path]).digest('hex');
  return { entries: entries.map((entry) => ({ ...entry, digest: digestOf(entry.path) })), read };
}

export async function resourcesOf(files, options = {}) {
  const { resources, diagnostics } = await loadDesiredState(treeOf(files), { path: '.', ...options });
  expect(diagnostics.filter(isError).map(({ line, message }) => `${line}: ${message}`)).toEqual([]);
  return resources;
}

/** What a plan would write, or show as added, for a resource that was last applied as `applied`. */
export function driftOf(resource, live, applied = resource) {
  const { differences } = diff(
    catalog.typeOf(resource).shape,
    { desired: resource.body, applied: applied.body, live },
    {
      isIgnored: () => false,
      anchors: { desired: new Set(), applied: new Set() },
      exclusive: false,
      leave: () => undefined,
    },
  );
  const found = [
    ...differences.map(({ difference }) => difference),
    ...additionsTo(catalog, resource, live, []),
  ];
  return found.map(({ path, from }) => ({ path, value: from }));
}

/**
 * Changes the resource whose id ends in `name` by hand, and edits Git by what the plan's own diff finds.
 * If nothing is left for a person, merging the result must write nothing.
 */
export async function afterDrift(given, name, change, { children = [], ...options } = {}) {
  const files = { 'trueup.yaml': SETTINGS, ...given };
  const resource = (await resourcesOf(files, options)).find(({ id }) => id.endsWith(`/${name}`));
  const live = structuredClone(resource.body);
  change(live, live.properties);
  const edit = await editorFor(commitOf(files), { path: '.', ...options });
  const { files: edited, left } = await edit({
    id: resource.id,
    fields: driftOf(resource, live),
    children: children.map(([path, body]) => ({ id: `${resource.id}/${path}`, live: body })),
    live,
  });
  const bytes = Object.fromEntries(Array.from(edited, ([path, content]) => [path, Buffer.from(content)]));
  const resources = await resourcesOf({ ...files, ...bytes }, options);
  const merged = resources.find(({ id }) => id === resource.id);
  if (left.length === 0) expect(driftOf(merged, live, resource)).toEqual([]);
  const texts = Object.fromEntries(Object.entries(bytes).map(([path, content]) => [path, String(content)]));
  return { texts, bytes, left, resources, merged };
}

/** Lines that start with `<` are only in the file before, and those with `>` only after. All have a margin of two. */
export function sidesOf(marked) {
  const lines = marked.replace(/^\n/, '').split('\n');
  const side = (other) =>
    lines
      .filter((line) => !line.startsWith(other))
      .map((line) => line.slice(2))
      .join('\n');
  return { before: side('>'), after: side('<') };
}
