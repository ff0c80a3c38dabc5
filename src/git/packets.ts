// The pkt-line format of gitprotocol-common(5), in which both sides of a fetch or a push speak.
import { MissingObjectError } from '../reconcile/ports/source.ts';

export const [flush, delimiter] = ['0000', '0001'];
export const [dataBand, messageBand] = [1, 2];
const errorBand = 3;

type Answer = AsyncIterable<Buffer> | Iterable<Buffer>;

/** Keeps, of any number of refs, only the one asked for; and all that is said beside them. */
export async function readRefs(answer: Answer, ref: string | undefined) {
  let commit: string | undefined;
  const others: string[] = [];
  for await (const packet of packetsOf(answer)) {
    const [line = '', ...capabilities] = String(packet).replace(/\n$/, '').split('\0');
    const [, id, name, peeled] = /^([\da-f]{40,}) ([^ ]+?)(?:\^\{\}| peeled:(\w+))?$/s.exec(line) ?? [];
    // In version 0, a tag's commit follows it on a line of its own.
    if (id && name === ref) commit = peeled ?? id;
    others.push(...capabilities, ...(id ? [] : [line]));
  }
  return { commit, others };
}

export const lines = (...texts: string[]) =>
  texts.map((text) => `${(Buffer.byteLength(text) + 5).toString(16).padStart(4, '0')}${text}\n`).join('');

/** Each packet starts with its length in four hex digits. An answer that lacks its closing flush was cut short. */
export async function* packetsOf(answer: Answer): AsyncGenerator<Buffer> {
  let rest: Buffer = Buffer.alloc(0);
  let [isClosed, isInHeading] = [false, false];
  for await (const chunk of answer) {
    rest = Buffer.concat([rest, chunk]);
    while (rest.length >= 4) {
      const prefix = rest.toString('latin1', 0, 4);
      if (!/^[\da-f]{4}$/i.test(prefix)) throw new Error("the answer is not in Git's protocol.");
      const length = Math.max(parseInt(prefix, 16), 4);
      if (rest.length < length) break;
      const packet = rest.subarray(4, length);
      rest = rest.subarray(length);
      if (packet[0] === errorBand || packet.toString('latin1', 0, 4) === 'ERR ') {
        const words = packet.toString('utf8', packet[0] === errorBand ? 1 : 4).trim();
        throw new (words.includes('not our ref') ? MissingObjectError : Error)(`the server says: ${words}`);
      }
      // The flush after an advertisement's heading closes only that.
      isClosed = prefix === flush && !isInHeading;
      isInHeading = packet.toString('latin1', 0, 10) === '# service=';
      if (packet.length > 0) yield packet;
    }
  }
  if (!isClosed || rest.length > 0) throw new Error('the answer was cut short.');
}
