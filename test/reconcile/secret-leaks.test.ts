import { describe, expect, it } from 'vitest';
import { readHistory } from '../../src/reconcile/status/history.ts';
import { group, server } from '../support/manifests.ts';
import { worldWith } from './support.ts';
import { PASSWORD as PASSWORD_REF, server as upboundServer } from '../manifest/upbound-support.ts';

const PASSWORD = `Zq7&Kx9v"Wm4j <Yb2r>'Tn8/Hc5+Gd3?~\\Lp6w`;
/** So much of a password, in whatever form, is a leak. */
const PIECE = 8;

const inJson = (text) => JSON.stringify(text).slice(1, -1);
const inBase64 = (text, alphabet = 'base64') => Buffer.from(text).toString(alphabet);
const replacing = (escapes) => PASSWORD.replace(/[&<>"']/g, (character) => escapes[character] ?? character);
const XML = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

const FORMS = [
  ['as it is', PASSWORD],
  ['in JSON', inJson(PASSWORD)],
  ['in JSON inside JSON', inJson(inJson(PASSWORD))],
  ['in JSON three deep', inJson(inJson(inJson(PASSWORD)))],
  ['URL-encoded', encodeURIComponent(PASSWORD)],
  ['URL-encoded in lower case', encodeURIComponent(PASSWORD).replace(/%../g, (code) => code.toLowerCase())],
  ['URL-encoded as a form', String(new URLSearchParams({ p: PASSWORD }))],
  ['XML-escaped as text', replacing(XML)],
  ['XML-escaped as an attribute', replacing({ ...XML, '"': '&quot;', "'": '&apos;' })],
  ['XML-escaped by number', replacing({ ...XML, '"': '&quot;', "'": '&#39;' })],
  ['in base64', inBase64(PASSWORD)],
  ['in base64 for URLs', inBase64(PASSWORD, 'base64url')],
  ...['a:', 'ab:', 'abc:'].map((user) => [`in base64 after ${user}`, inBase64(`${user}${PASSWORD}@h`)]),
];

describe.each([
  ['a refusal', (message) => ({ reply: { status: 400, code: 'InvalidParameterValue', message } })],
  ['a failed operation', (message) => ({ failOperation: { code: 'InvalidParameterValue', message } })],
])('a password that Azure quotes in %s', (_where, faultWith) => {
  /** The reason that the server shows, and the pieces of `quoted` that can be read anywhere. */
  async function afterError(message, quoted) {
    const world = await worldWith([]);
    world.azure.secrets.set('db-password', PASSWORD);
    world.azure.inject({ method: 'PUT', pathEnds: '/sql', ...faultWith(message) });
    const status = await world.push([group(), server('sql')]);
    const { reason } = status.of['PostgreSQLFlexibleServer/sql'];
    const history = await readHistory(world.context, {});
    const shown = JSON.stringify([status.resources, history, world.host.statuses, world.logs]);
    const pieces = Array.from({ length: quoted.length - PIECE + 1 }, (_, at) => quoted.slice(at, at + PIECE));
    const everywhere = shown + world.store.everything();
    return { reason, leaked: pieces.filter((piece) => everywhere.includes(inJson(piece))) };
  }

  it.each(FORMS)('%s is scrubbed, and the rest of the error stays', async (_form, quoted) => {
    const { reason, leaked } = await afterError(`The value ${quoted} will not do.`, quoted);
    expect(leaked).toEqual([]);
    expect(reason).toMatch(/InvalidParameterValue: The value .*\(secret\).* will not do\./);
  });

  // Wherever the cut comes, one of the two puts it well inside a password.
  it.each([
    ['as it is', PASSWORD],
    ['URL-encoded', encodeURIComponent(PASSWORD)],
  ])('%s is scrubbed before a long error is cut', async (_form, quoted) => {
    for (const shift of [0, 20]) {
      const { reason, leaked } = await afterError('.'.repeat(shift) + `${quoted} `.repeat(500), quoted);
      expect(leaked).toEqual([]);
      expect(reason.length).toBeLessThan(2000);
    }
  });

  it('leaves an error alone that only looks encoded', async () => {
    const message = `See ${inBase64('an ordinary request id')} at /a%20b &amp; "c\\"d".`;
    expect((await afterError(message, PASSWORD)).reason).toBe(`InvalidParameterValue: ${message}`);
  });
});

describe.each([
  [
    'initProvider',
    (fields) =>
      upboundServer(
        { administratorPasswordSecretRef: undefined },
        { initProvider: { administratorPasswordSecretRef: PASSWORD_REF, ...fields } },
      ),
  ],
  [
    'policies without Update',
    (fields) => upboundServer(fields, { managementPolicies: ['Observe', 'Create', 'Delete'] }),
  ],
])('a password that only a create sends, under %s', (_where, serverWith) => {
  it('is scrubbed from a failed operation', async () => {
    const password = 'Zq7Kx9vWm4j-Yb2rTn8';
    const world = await worldWith([]);
    world.azure.secrets.set('shop-db-login-admin-password', password);
    const failOperation = { code: 'InvalidParameterValue', message: `The value ${password} will not do.` };
    world.azure.inject({ method: 'PUT', pathEnds: '/orders', failOperation });
    await world.push([group(), serverWith({})]);
    const stored = JSON.stringify(world.host.statuses) + world.store.everything();
    expect(stored).toContain('The value (secret) will not do.');
    expect(stored).not.toContain(password);
  });

  it('is generated where that is asked for, and otherwise blocks the create', async () => {
    const world = await worldWith([]);
    expect(Object.values((await world.push([group(), serverWith({})])).unsynced)).toEqual(['blocked']);
    expect((await world.push([group(), serverWith({ autoGeneratePassword: true })])).state).toBe('success');
  });
});
