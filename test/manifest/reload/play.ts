import { hash } from 'node:crypto';
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { expect } from 'vitest';
import { isError, withoutFrame } from '../../../src/core/diagnostic.ts';
import { sameId } from '../../../src/core/id.ts';
import { loadDesiredState, reloadDesiredState } from '../../../src/manifest/index.ts';
import { changedSince } from '../../../src/reconcile/sync/differences.ts';
import { placesIn } from '../../../src/reconcile/sync/places.ts';
import { createDice } from '../../support/dice.ts';
import { treeOf } from '../../support/tree.ts';

const asStored = (value) => JSON.parse(JSON.stringify(value));

/** Loads from what the last sound load would have stored, and holds the outcome against that of a whole load. */
export async function reload(files, last, options = { path: '.' }) {
  const { entries, read } = treeOf(files);
  const digested = entries.map((entry) => ({ ...entry, digest: hash('sha1', files[entry.path]) }));
  const given = { ...options, previousFiles: last?.files, previousValues: last?.previousValues };
  const opened = new Set();
  const watched = (wanted) => read(wanted.filter(({ path }) => opened.add(path)));

  const whole = await loadDesiredState({ entries: digested, read }, given);
  const part = await reloadDesiredState({ entries: digested, read: watched }, given, last?.index && last);
  const outcomeOf = (loaded) => {
    const { resources, policy, removed, files, skipped, previousValues, computesDeletion } = loaded;
    const find = (id) => last.resources.find((each) => sameId(each.id, id));
    const active = last && { ...last, commit: 'before', find };
    const places = placesIn('tip', loaded, active, [], changedSince(active, resources));
    const diagnostics = loaded.diagnostics.map(withoutFrame);
    return {
      diagnostics,
      resources,
      places,
      policy,
      removed,
      files,
      skipped,
      previousValues,
      computesDeletion,
    };
  };
  const outcome = asStored(outcomeOf(part));
  const expected = asStored(outcomeOf(whole));
  if (!isDeepStrictEqual(outcome, expected))
    expect(outcome, Object.entries(files).flat().join('\n')).toEqual(expected);
  return {
    ...outcome,
    index: part.index && asStored(part.index),
    isSound: !whole.diagnostics.some(isError),
    isPartial: part.reread !== undefined,
    opened: [...opened].sort(),
  };
}

const leavesOf = (value) =>
  Object.entries(value ?? {}).flatMap(([key, inner]) =>
    typeof inner === 'object' ? leavesOf(inner) : [[value, key]],
  );

/** Each changes a list of `{ file, document }` in place. */
function editsOf({ pick, between }, { path, draw }) {
  const someFile = () => posix.join(path, `${between(0, 24)}.yaml`);
  const add = (all) =>
    all.splice(between(0, all.length), 0, { file: someFile(), document: asStored(draw()) });
  const remove = (all) => all.splice(between(0, all.length - 1), 1);
  const change = (edit) => (all) => all.length > 0 && edit(pick(all), all);
  const others = [
    remove,
    change((each) => (each.document = asStored(draw()))),
    change((each) => (each.file = someFile())),
    change((each) => (each.comment = '#\n'.repeat(between(0, 3)))),
    change(({ document }) => (document.spec = { ...document.spec, etag: pick(['1', undefined]) })),
    change(({ document }) => (document.spec = { ...document.spec, tags: { round: String(between(0, 9)) } })),
    change(({ document }) => Object.assign(document.metadata ?? {}, { name: pick(['a', 'b', 'renamed']) })),
    change(({ document }) => {
      const [holder = {}, key] = pick(leavesOf(document.spec)) ?? [];
      holder[key] = String(holder[key]).replace(/\d(?=\D*$)|\d(?=\.\d+\/)/, between(0, 9));
    }),
  ];
  return { someFile, add, any: (all) => pick([add, add, add, ...others])(all) };
}

/** Edits an estate again and again. Says how many sound commits there were, and how many were read in part. */
export async function play(makeEstate, seed, commits) {
  const dice = createDice(seed);
  const estate = makeEstate(dice);
  const edits = editsOf(dice, estate);
  function filesOf(all) {
    const files = { ...estate.fixed };
    for (const { file, document, comment = '' } of all)
      files[file] = `${files[file] ?? ''}---\n${comment}${JSON.stringify(document, null, 1)}\n`;
    return files;
  }

  let sound = estate.documents.map((document) => ({ file: edits.someFile(), document }));
  let last = await reload(filesOf(sound), undefined, { path: estate.path });
  expect(last.isSound).toBe(true);
  const counts = { sound: 0, partial: 0 };
  for (let commit = 0; commit < commits; commit++) {
    const next = asStored(sound);
    for (let left = dice.pick([1, 1, 1, 2, 3]); left > 0; left--)
      (next.length < 8 ? edits.add : edits.any)(next);
    const loaded = await reload(filesOf(next), last, { path: estate.path });
    if (!loaded.isSound) continue;
    [sound, last] = [next, loaded];
    counts.sound++;
    if (loaded.isPartial) counts.partial++;
  }
  return counts;
}
