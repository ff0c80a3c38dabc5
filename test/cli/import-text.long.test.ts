import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exportResources } from '../../src/import/index.ts';
import { loadDesiredState } from '../../src/manifest/index.ts';
import { treeOf } from '../support/tree.ts';
import { live } from './round-trip.ts';

test('any text in a tag survives the trip through a manifest', async () => {
  const odd = [
    '${A}',
    '$${A}',
    '$$${',
    '<<',
    '~',
    'null',
    'off',
    '1.30',
    '0x1F',
    '',
    ' a ',
    'a\n',
    '“a”',
    '{{ .Values.a }}',
    '#',
    '*',
    '---',
    'ref',
    '__proto__',
    '\u2028',
    '\ufeff',
    '\u0085',
    '/subscriptions/a b',
  ];
  const text = fc.oneof(fc.constantFrom(...odd), fc.string({ unit: 'binary' }), fc.string());
  const property = fc.asyncProperty(text.filter(Boolean), text, async (key, value) => {
    const body = { location: 'uksouth', tags: Object.fromEntries([[key, value]]) };
    const { files } = exportResources([live('RouteTable', 'a', body)]);
    const { resources } = await loadDesiredState(treeOf(Object.fromEntries(files)), { path: '.' });
    expect(Object.entries(resources[0].body.tags)).toEqual([[key, value]]);
  });
  await fc.assert(property, { numRuns: 1000, examples: odd.map((each) => [each || 'a', each]) });
});
