// The format is gitformat-pack(5). The libraries that read it hold a whole pack in memory and
// inflate an object of any size.
import { createHash } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { inflateSync, type Zlib } from 'node:zlib';
import { assertBytes, assertEntries, MIB, type Limits } from './limits.ts';
import { Recent } from './recent.ts';
import type { ScratchFile } from './scratch-file.ts';

export interface GitObject {
  readonly type: string;
  readonly bytes: Buffer;
}

export interface Pack {
  readonly objects: number;
  has(id: string): boolean;
  read(id: string): GitObject | undefined;
}

export const objectTypes = [undefined, 'commit', 'tree', 'blob', 'tag'];
const [offsetDelta, idDelta] = [6, 7];
const turnMs = 20;

/** Objects that deltas build on, of all packs together. */
const bases = new Recent<string, GitObject>(16 * MIB);
let packsOpened = 0;

export const objectIdOf = (type: string, bytes: Uint8Array): string =>
  createHash('sha1').update(`${type} ${bytes.length}\0`).update(bytes).digest('hex');

const damaged = () => new Error('the download is damaged.');

/** Reads each object once, to learn its id. So what is read by an id is what has that id, whatever was sent. */
export async function indexPack(file: ScratchFile, limits: Limits): Promise<Pack> {
  const serial = packsOpened++;
  const offsets = new Map<string, number>();
  const assertFits = (size: number) => assertBytes('a file', size, limits.objectBytes);

  /** An entry holds an object, or a delta from a base that is named by its offset or by its id. */
  function entryAt(offset: number) {
    const header = new Cursor(file.read(offset, 32));
    const first = header.byte();
    const [kind, size] = [(first >> 4) & 7, (first & 15) + (first & 0x80 ? header.size() * 16 : 0)];
    assertFits(size);
    const base =
      kind === offsetDelta
        ? offset - header.distance()
        : kind === idDelta
          ? header.take(20).toString('hex')
          : undefined;
    // Where the entry ends shows only by inflating it. Deflating adds an eighth at worst.
    const start = offset + header.position;
    const { buffer, engine } = inflate(file.read(start, Math.ceil(size * 1.15) + 1024), size);
    return { type: objectTypes[kind], base, bytes: buffer, end: start + engine.bytesWritten };
  }

  /** Nothing for a delta whose base has not been indexed yet. */
  function objectOf({ type, base, bytes }: ReturnType<typeof entryAt>): GitObject | undefined {
    if (type) return { type, bytes };
    if (base === undefined) throw damaged();
    const offset = typeof base === 'string' ? offsets.get(base) : base;
    const from = offset === undefined ? undefined : baseAt(offset);
    return from && { type: from.type, bytes: applyDelta(from.bytes, bytes, assertFits) };
  }

  function baseAt(offset: number): GitObject | undefined {
    const key = `${serial} ${offset}`;
    const known = bases.get(key);
    const object = known ?? objectOf(entryAt(offset));
    if (object && !known) bases.add(key, object, object.bytes.length + 1024);
    return object;
  }

  let [unpacked, turnBegan] = [0, performance.now()];
  let unresolved: number[] = [];

  /** Gives the offset of the next entry. */
  async function index(offset: number): Promise<number> {
    const entry = entryAt(offset);
    const object = objectOf(entry);
    if (object) {
      const { type, bytes } = object;
      assertBytes('the unpacked download', (unpacked += bytes.length), limits.unpackedBytes);
      const id = objectIdOf(type, bytes);
      // A second copy may be a delta from the first.
      if (!offsets.has(id)) offsets.set(id, offset);
    } else unresolved.push(offset);
    if (performance.now() - turnBegan > turnMs) turnBegan = await nextTurn().then(() => performance.now());
    return entry.end;
  }

  const header = file.read(0, 12);
  if (header.length < 12 || header.toString('latin1', 0, 4) !== 'PACK') throw damaged();
  const count = header.readUInt32BE(8);
  assertEntries(count, limits.entries);
  for (let done = 0, offset = header.length; done < count; done++) offset = await index(offset);
  while (unresolved.length > 0) {
    const waiting = unresolved;
    unresolved = [];
    for (const offset of waiting) await index(offset);
    if (unresolved.length === waiting.length) throw damaged();
  }

  return {
    objects: count,
    has: (id) => offsets.has(id),
    read(id) {
      const offset = offsets.get(id);
      return offset === undefined ? undefined : objectOf(entryAt(offset));
    },
  };
}

function inflate(input: Buffer, size: number): { buffer: Buffer; engine: Zlib } {
  try {
    const options = { info: true, maxOutputLength: size + 1, chunkSize: Math.max(size + 1, 64) };
    // Node's types do not know what `info` does to the result.
    const result = inflateSync(input, options) as unknown as ReturnType<typeof inflate>;
    if (result.buffer.length === size) return result;
  } catch {
    // zlib's own words would tell the reader no more.
  }
  throw damaged();
}

/** A delta gives two sizes, and then what to copy from the base and what to insert. */
function applyDelta(base: Buffer, delta: Buffer, assertFits: (size: number) => void): Buffer {
  const cursor = new Cursor(delta);
  const [baseSize, size] = [cursor.size(), cursor.size()];
  assertFits(size);
  const result = Buffer.alloc(size);
  let written = 0;
  while (cursor.position < delta.length) {
    const command = cursor.byte();
    if (command & 0x80) {
      const start = cursor.sparse(command & 15);
      written += base.copy(result, written, start, start + (cursor.sparse((command >> 4) & 7) || 0x10000));
    } else written += cursor.take(command).copy(result, written);
  }
  if (baseSize !== base.length || written !== size) throw damaged();
  return result;
}

/** Reads the three ways in which a pack writes a number. */
class Cursor {
  readonly #bytes: Buffer;
  position = 0;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  byte(): number {
    const byte = this.#bytes[this.position++];
    if (byte === undefined) throw damaged();
    return byte;
  }

  take(length: number): Buffer {
    return this.#bytes.subarray(this.position, (this.position += length));
  }

  /** Seven bits a byte, the lowest first. */
  size(): number {
    const byte = this.byte();
    return (byte & 0x7f) + (byte & 0x80 ? this.size() * 128 : 0);
  }

  /** Seven bits a byte, the highest first. */
  distance(): number {
    for (let value = 0; ; value = (value + 1) * 128) {
      const byte = this.byte();
      value += byte & 0x7f;
      if (value === 0 && byte === 0) throw damaged();
      if (!(byte & 0x80)) return value;
    }
  }

  /** Only the bytes that `present` has a bit for, the lowest first. */
  sparse(present: number): number {
    return present === 0 ? 0 : (present & 1 ? this.byte() : 0) + this.sparse(present >> 1) * 256;
  }
}
