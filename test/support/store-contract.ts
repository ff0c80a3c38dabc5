import { randomUUID } from 'node:crypto';
import { beforeEach, describe, expect, test } from 'vitest';

/** Longer than a Table property, and than a whole entity. */
export const large = (mark) => ({ mark, text: 'é€'.repeat(600_000) });

/** What every Store must do. `createStore` gives an empty one. */
export function describeStore(name, createStore) {
  describe(name, () => {
    let store, table;
    const create = (key, value) => table.put({ key, value, etag: undefined });
    const values = async () => Object.fromEntries((await table.list()).map(({ key, value }) => [key, value]));

    beforeEach(async () => {
      store = await createStore();
      table = store.table('things');
    });

    test('an empty table has no rows', async () => {
      expect([await table.get('a'), await table.list()]).toEqual([undefined, []]);
    });

    test('a row reads back as it was written', async () => {
      const value = {
        text: 'it\'s "ü" 😀 \u0000 \ud800\n',
        date: '2020-01-01T00:00:00Z',
        list: [1.5, null, false],
      };
      const row = await create('a', value);

      expect(row).toMatchObject({ key: 'a', value });
      expect([await table.get('a'), await table.list()]).toEqual([row, [row]]);
    });

    test('the rows that a format marks can be listed by themselves', async () => {
      table = store.table('things', { version: 1, isMarked: (value) => value > 1 });
      const [, second] = [await create('a', 1), await create('b', 2)];
      await table.putAll([{ key: 'c', value: 3 }]);
      const marked = async () => (await table.list({ isMarked: true })).map(({ key }) => key);
      expect(await marked()).toEqual(['b', 'c']);
      await table.put({ ...second, value: 0 });
      expect(await marked()).toEqual(['c']);
    });

    test('a write needs the ETag of the row as it stands', async () => {
      const first = await create('a', 1);
      expect(await create('a', 2)).toBeUndefined();
      expect(await table.put({ ...first, value: 3 })).toMatchObject({ value: 3 });
      expect(await table.put({ ...first, value: 4 })).toBeUndefined();
      expect(await values()).toEqual({ a: 3 });
    });

    test('of writers that race, exactly one wins', async () => {
      const row = await create('a', 0);
      const results = await Promise.all([1, 2, 3, 4, 5].map((value) => table.put({ ...row, value })));
      expect(results.filter(Boolean)).toEqual([await table.get('a')]);
    });

    test('a stale ETag removes nothing, and removing twice is harmless', async () => {
      const stale = await create('a', 1);
      const current = await table.put({ ...stale, value: 2 });

      expect([await table.remove(stale), await values()]).toEqual([false, { a: 2 }]);
      expect([await table.remove(current), await table.remove(current)]).toEqual([true, true]);
      expect(await values()).toEqual({});
    });

    test('a late write does not bring a removed row back', async () => {
      const row = await create('a', 1);
      await table.remove(row);

      expect(await table.put({ ...row, value: 2 })).toBeUndefined();
      expect(await table.putAll([{ ...row, value: 2 }])).toEqual(['a']);
      expect(await values()).toEqual({});
    });

    test('putAll writes every row but the stale ones, and names those', async () => {
      const [stale, fresh] = [await create('stale', 1), await create('fresh', 1), await create('taken', 1)];
      await table.put({ ...stale, value: 2 });
      const lost = await table.putAll([
        { key: 'new', value: 9, etag: undefined },
        { ...stale, value: 9 },
        { ...fresh, value: 9 },
        { key: 'taken', value: 9, etag: undefined },
      ]);

      expect(lost.sort()).toEqual(['stale', 'taken']);
      expect(await values()).toEqual({ new: 9, stale: 2, fresh: 9, taken: 1 });
    });

    test.each([
      ['no rows', 0, 1],
      ['more rows than a batch or a page holds', 1010, 1],
      ['more bytes than a batch holds', 60, '€'.repeat(29_000)],
    ])('putAll takes %s', async (_, length, value) => {
      const updates = Array.from({ length }, () => ({ key: randomUUID(), value, etag: undefined }));

      expect(await table.putAll(updates)).toEqual([]);
      expect(await values()).toEqual(Object.fromEntries(updates.map(({ key }) => [key, value])));
    });

    test('a value too large for a property is kept whole, and under the same conditions', async () => {
      const first = await create('a', large(1));
      expect(await table.putAll([{ ...first, value: large(2) }])).toEqual([]);
      expect(await table.put({ ...first, value: large(3) })).toBeUndefined();
      expect(await values()).toEqual({ a: large(2) });
    });

    test('tables and archives do not share keys', async () => {
      await create('a', 1);
      await store.archive('things').put('a', 2);

      expect(await store.table('others').list()).toEqual([]);
      expect(await store.archive('others').get('a')).toBeUndefined();
      expect(await values()).toEqual({ a: 1 });
    });

    test('an archive keeps a value until it is removed', async () => {
      const archive = store.archive('snapshots');
      await archive.put('a', large(1));
      expect(await archive.get('a')).toEqual(large(1));

      await archive.remove('a');
      await archive.remove('a');
      expect(await archive.get('a')).toBeUndefined();
    });
  });
}
