// The client's side of gitprotocol-http(5), in version 2 and, for servers that lack it, version 0.
import type { Exchange } from './http.ts';
import { dataBand, delimiter, flush, lines, packetsOf, readRefs } from './packets.ts';

export interface Wanted {
  readonly ids: readonly string[];
  /** For commits: how many generations. */
  readonly depth?: number;
}

export interface UploadPack {
  tip(ref: string): Promise<string | undefined>;
  /** Whether commits come without their files, which are then asked for by id. Known from the first answer on. */
  readonly isPartial: boolean;
  /** Hands over a pack as it arrives. */
  fetch(wanted: Wanted, write: (bytes: Buffer) => void): Promise<void>;
}

interface Server {
  readonly version: 0 | 2;
  readonly capabilities: ReadonlySet<string>;
  readonly isPartial: boolean;
}

/** Azure DevOps refuses a client that does not name `multi_ack`. */
const ourCapabilities = [
  'multi_ack',
  'multi_ack_detailed',
  'side-band-64k',
  'ofs-delta',
  'shallow',
  'no-progress',
];

export function uploadPack(exchange: Exchange): UploadPack {
  let latest: Server | undefined;
  /** Only a server with partial clone is remembered, until it fails. Any other may have it turned on, or be empty so far. */
  let remembered: Server | undefined;

  /** In version 0 the advertisement also lists every ref. */
  const advertise = (ref?: string) =>
    exchange({ version: 2 }, async (answer) => {
      const { commit, others } = await readRefs(answer, ref);
      latest = serverOf(others);
      remembered = latest.isPartial ? latest : undefined;
      return { commit, server: latest };
    });

  const command = <T>(
    { version }: Server,
    body: string,
    read: (answer: AsyncIterable<Buffer>) => Promise<T>,
  ) =>
    exchange({ version, body }, read).catch((error: unknown) => {
      remembered = undefined;
      throw error;
    });

  return {
    async tip(ref) {
      const { server, commit } =
        remembered?.version === 2 ? { server: remembered, commit: undefined } : await advertise(ref);
      if (server.version === 0) return commit;
      const body = lines('command=ls-refs') + delimiter + lines('peel', `ref-prefix ${ref}`) + flush;
      return (await command(server, body, (answer) => readRefs(answer, ref))).commit;
    },
    get isPartial() {
      return latest?.isPartial === true;
    },
    async fetch(wanted, write) {
      const server = remembered ?? (await advertise()).server;
      await command(server, fetchRequest(server, wanted), async (answer) => {
        for await (const packet of packetsOf(answer)) {
          if (packet[0] === dataBand) write(packet.subarray(1));
        }
      });
    },
  };
}

function serverOf(advertised: readonly string[]): Server {
  const capabilities = new Set(advertised.flatMap((line) => line.split(/[ =]/)));
  if (advertised.some((line) => line.includes('object-format=sha256')))
    throw new Error(
      'the repository uses SHA-256, and trueup reads only SHA-1. Keep the manifests in one that uses SHA-1.',
    );
  const version = advertised.includes('version 2') ? 2 : 0;
  // In version 0, a server gives only what its refs point at unless it says otherwise.
  const givesBlobs =
    version === 2 || ['reachable', 'any'].some((which) => capabilities.has(`allow-${which}-sha1-in-want`));
  return { version, capabilities, isPartial: givesBlobs && capabilities.has('filter') };
}

function fetchRequest({ version, capabilities, isPartial }: Server, { ids, depth }: Wanted): string {
  const [first = '', ...rest] = ids.map((id) => `want ${id}`);
  // A blob that is asked for by its id passes the filter.
  const others = lines(
    ...rest,
    ...(depth ? [`deepen ${depth}`] : []),
    ...(isPartial ? ['filter blob:none'] : []),
  );
  if (version === 2)
    return (
      lines('command=fetch') +
      delimiter +
      lines('ofs-delta', 'no-progress', first) +
      others +
      lines('done') +
      flush
    );
  const agreed = [
    ...ourCapabilities.filter((name) => capabilities.has(name)),
    ...(isPartial ? ['filter'] : []),
  ];
  return lines([first, ...agreed].join(' ')) + others + flush + lines('done');
}
