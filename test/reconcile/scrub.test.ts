import fc from 'fast-check';
import { expect, it } from 'vitest';
import { scrub } from '../../src/reconcile/secrets/scrub.ts';

const XML = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };
const ESCAPES = {
  plain: (text) => text,
  json: (text) => JSON.stringify(text).slice(1, -1),
  'json, as .NET writes it': (text) =>
    text.replace(/[^\w ]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0').toUpperCase()}`),
  sql: (text) => text.replaceAll("'", "''"),
  url: encodeURIComponent,
  form: (text) => new URLSearchParams({ '': text }).toString().slice(1),
  xml: (text) => text.replace(/[&<>"']/g, (character) => XML[character]),
};

const secrets = fc
  .string({ unit: fc.constantFrom(...'aZ09 &<>"\'\\/%+=#;!é€\n😀'), minLength: 4, maxLength: 24 })
  .map((middle) => `Qx${middle}Qy`);
const escapes = fc.constantFrom(...Object.keys(ESCAPES));
const seeded = { seed: 1, numRuns: 400 };

it('a secret is scrubbed under any one or two escapes', () => {
  const property = fc.property(secrets, escapes, escapes, (secret, inner, outer) => {
    expect(scrub(`Bad value ${ESCAPES[outer](ESCAPES[inner](secret))} here.`, secret)).toBe(
      'Bad value (secret) here.',
    );
  });
  fc.assert(property, seeded);
});

it('a secret that is quoted twice, in two ways, is scrubbed twice', () => {
  const property = fc.property(secrets, escapes, escapes, (secret, first, second) => {
    expect(scrub(`${ESCAPES[first](secret)} or ${ESCAPES[second](secret)}`, secret)).toBe(
      '(secret) or (secret)',
    );
  });
  fc.assert(property, seeded);
});

it('a secret is scrubbed from base64, wherever in it that starts', () => {
  const property = fc.property(
    secrets,
    fc.nat(5),
    fc.constantFrom('base64', 'base64url'),
    (secret, offset, encoding) => {
      const text = Buffer.from(JSON.stringify({ ['k'.repeat(offset)]: secret })).toString(encoding);
      const [before, ...after] = scrub(text, secret).split('(secret)');
      expect(after).toHaveLength(1);
      expect(Buffer.from(before, encoding).toString()).not.toContain('Qx');
      expect(after[0].length).toBeLessThan(8);
    },
  );
  fc.assert(property, seeded);
});

it('a text that does not quote it is left alone', () => {
  const text = 'The password must have 8 to 128 characters (code %20, "a&b").';
  expect([scrub(text, 'P@ss "w0rd" & more'), scrub(text, '')]).toEqual([text, text]);
});

it.each(Object.keys(ESCAPES))('a secret is scrubbed from base64 of its %s form', (name) => {
  const secret = "Zq7&Kx9v'Wm4j<Yb2rTn8";
  expect(scrub(`Bad value ${btoa(ESCAPES[name](secret))} here.`, secret)).toMatch(
    /^Bad value \(secret\)\S{0,3} here.$/,
  );
});

it('a secret that was saved with a line end is scrubbed without it too', () => {
  expect(scrub('Bad value Zq7Kx9vWm4j here.', 'Zq7Kx9vWm4j\n')).toBe('Bad value (secret) here.');
});
