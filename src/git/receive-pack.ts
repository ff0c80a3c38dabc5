// The client's side of a push, as in gitprotocol-pack(5).
import { createHash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import { NO_COMMIT } from './names.ts';
import { objectTypes, type GitObject } from './pack.ts';
import { dataBand, flush, lines, messageBand, packetsOf, readRefs } from './packets.ts';

/** A side is absent where the ref is created or deleted. */
export interface Push {
  readonly ref: string;
  readonly from: string | undefined;
  readonly to: string | undefined;
  readonly objects: readonly GitObject[];
}

/** Asks for the server's advertisement, or with a body for the report of a push. */
export type Send = (body?: Buffer) => Promise<Buffer>;

export type PushResult =
  { readonly outcome: 'done' | 'moved' } | { readonly outcome: 'declined'; readonly reason: string };

/** Moves a ref only if it is where it is expected, which the server checks under its lock. A repeat is harmless. */
export async function push(send: Send, { ref, from, to, objects }: Push): Promise<PushResult> {
  async function look() {
    const { commit, others } = await readRefs([await send()], ref);
    const outcome = commit === to ? 'done' : commit === from ? undefined : 'moved';
    return { outcome, hasBands: others.some((line) => line.includes('side-band-64k')) } as const;
  }

  // Not only to save the upload: git deletes a ref unchecked if it does not know the commit that is expected.
  const { outcome, hasBands } = await look();
  if (outcome) return { outcome };

  const capabilities = `report-status${hasBands ? ' side-band-64k' : ''}`;
  const command = lines(`${from ?? NO_COMMIT} ${to ?? NO_COMMIT} ${ref}\0 ${capabilities}`) + flush;
  const answer = await send(Buffer.concat([Buffer.from(command), ...(to ? [writePack(objects)] : [])]));
  const { report, messages } = hasBands ? await splitBands(answer) : { report: answer, messages: '' };

  const said: string[] = [];
  for await (const packet of packetsOf([report])) said.push(String(packet).trim());
  if (said.includes(`ok ${ref}`)) return { outcome: 'done' };

  // Each server has its own words for a ref that has moved meanwhile.
  const after = (await look()).outcome;
  const reasons = said.filter((line) => line !== 'unpack ok').map((line) => line.replace(`ng ${ref} `, ''));
  return after ? { outcome: after } : { outcome: 'declined', reason: [...reasons, messages].join('. ') };
}

/** A hook's own words come beside the report. */
async function splitBands(answer: Buffer) {
  const packets: Buffer[] = [];
  for await (const packet of packetsOf([answer])) packets.push(packet);
  const band = (number: number) =>
    Buffer.concat(packets.filter(([first]) => first === number).map((packet) => packet.subarray(1)));
  return { report: band(dataBand), messages: String(band(messageBand)) };
}

function writePack(objects: readonly GitObject[]): Buffer {
  const header = Buffer.from('PACK\0\0\0\x02\0\0\0\0', 'latin1');
  header.writeUInt32BE(objects.length, 8);
  const entries = objects.flatMap(({ type, bytes }) => [entryHeader(type, bytes.length), deflateSync(bytes)]);
  const pack = Buffer.concat([header, ...entries]);
  return Buffer.concat([pack, createHash('sha1').update(pack).digest()]);
}

/** The type and four bits of the size, then seven bits a byte. The top bit says that another follows. */
function entryHeader(type: string, size: number): Buffer {
  const bytes = [(objectTypes.indexOf(type) << 4) | (size & 15)];
  for (let rest = size >>> 4; rest > 0; rest >>>= 7) bytes.push(rest & 0x7f);
  return Buffer.from(bytes.map((byte, index) => (index < bytes.length - 1 ? byte | 0x80 : byte)));
}
