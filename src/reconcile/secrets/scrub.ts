import { unescape } from 'node:querystring';
import { own } from '../../core/json/value.ts';

const ENTITIES = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
const MOST_LAYERS = 4;

/** Each undoes one layer of escaping, and leaves alone what is not so escaped. */
const DECODERS: readonly ((text: string) => string)[] = [
  (text) => text.replace(/\\(u[\da-fA-F]{4}|["\\/bfnrt])/g, (escape) => JSON.parse(`"${escape}"`) as string),
  (text) => text.replace(/(%[\da-f]{2})+/gi, (escapes) => unescape(escapes)),
  (text) => text.replaceAll('+', ' '),
  (text) => text.replaceAll("''", "'"),
  (text) =>
    text.replace(/[\w+/-]{12,}={0,2}/g, (run) => {
      const decoded = Buffer.from(run, 'base64').toString();
      return /^[\s -~]+$/.test(decoded) ? decoded : run;
    }),
  (text) =>
    text.replace(/&(?:#(\d{1,6}|x[\da-f]{1,5})|(\w+));/gi, (entity, code?: string, name?: string) =>
      code ? String.fromCodePoint(Number(`0${code}`)) : (own(ENTITIES, name ?? '') ?? entity),
    ),
];

/** Takes a secret out of a text that may quote it plainly or in base64, under layers of JSON, URL, XML or SQL escapes. */
export function scrub(text: string, secret: string): string {
  const inJson = JSON.stringify(secret).slice(1, -1);
  const spellings = [secret, secret.trim(), ...[secret, inJson].flatMap(inBase64)];
  return scrubLayers(text, spellings.filter(Boolean), MOST_LAYERS);
}

/** A layer stays undone only if that uncovers a secret. It may garble another copy, so that spelling is sought too. */
function scrubLayers(text: string, spellings: readonly string[], layers: number): string {
  const plain = spellings.reduce((rest, spelling) => rest.replaceAll(spelling, '(secret)'), text);
  return DECODERS.reduce((sofar, decode) => {
    const decoded = layers > 0 ? decode(sofar) : sofar;
    if (decoded === sofar) return sofar;
    const scrubbed = scrubLayers(decoded, [...new Set([...spellings, ...spellings.map(decode)])], layers - 1);
    return scrubbed === decoded ? sofar : scrubbed;
  }, plain);
}

/** Inside a longer text it can start at any of three offsets. The characters at its edges depend on that text. */
function inBase64(secret: string): string[] {
  return [0, 1, 2].flatMap((offset) => {
    const bytes = Buffer.concat([Buffer.alloc(offset), Buffer.from(secret)]);
    const [start, end] = [Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3)];
    return [bytes.toString('base64').slice(start, end), bytes.toString('base64url').slice(start, end)];
  });
}
