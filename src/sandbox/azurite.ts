import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';

export interface Azurite {
  readonly connectionString: string;
  close(): Promise<void>;
}

const services = ['blob', 'queue', 'table'];
const startTimeoutMs = 60_000;

// Azurite's published development account, the same in every installation.
const account = 'devstoreaccount1';
const accountKey = 'Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw==';

// The system closes our end of the child's standard input however we die, even by SIGKILL.
const runUntilParentDies = `process.stdin.on('close', () => process.exit()).resume(); require(process.argv[1]);`;

// Azurite uses the index of the first key that it looks an entity up by, so it goes through the whole partition each time.
const lookUpByRowKey = `const { prototype } = require('module').createRequire(process.argv[1])('lokijs').Collection;
const { findOne } = prototype;
prototype.findOne = function (query) { return findOne.call(this, query?.RowKey ? { RowKey: query.RowKey, ...query } : query); };`;

const flags = [
  '--inMemoryPersistence',
  '--disableTelemetry',
  '--skipApiVersionCheck',
  '--silent',
  // Port 0 leaves the choice to the system, so two starts cannot race for one port.
  ...services.flatMap((name) => [`--${name}Host`, '127.0.0.1', `--${name}Port`, '0']),
];

/** Starts an empty Blob, Queue and Table Storage in a child process. `isIndexed` makes it fit for large tables. */
export async function startAzurite({ isIndexed = false } = {}): Promise<Azurite> {
  const program = createRequire(import.meta.url).resolve('azurite/dist/src/azurite.js');
  const child = spawn(
    process.execPath,
    ['--eval', `${isIndexed ? lookUpByRowKey : ''}${runUntilParentDies}`, '--', program, ...flags],
    {
      cwd: tmpdir(),
      env: { ...process.env, AZURITE_ACCOUNTS: undefined, AZURITE_DB: undefined, NODE_OPTIONS: undefined },
      // Out of reach of the terminal's Ctrl-C: running functions need their storage until they end.
      detached: true,
      windowsHide: true,
    },
  );

  let complaints = '';
  child.stderr.on('data', (chunk) => (complaints = `${complaints}${String(chunk)}`.slice(-2000)));
  child.on('error', (error) => (complaints = error.message));
  const closed = new Promise((resolve) => child.once('close', resolve));
  const close = async () => {
    child.kill('SIGKILL');
    await closed;
  };

  const deadline = setTimeout(() => void close(), startTimeoutMs);
  const endpoints = await readEndpoints(child.stdout);
  clearTimeout(deadline);
  if (!endpoints) {
    await close();
    throw new Error(`Azurite did not start: ${complaints.trim() || 'it never began to listen'}`);
  }

  const credentials = ['DefaultEndpointsProtocol=http', `AccountName=${account}`, `AccountKey=${accountKey}`];
  return { connectionString: [...credentials, ...endpoints].join(';'), close };
}

/** The connection string's endpoints, or nothing if the output ends before every service listens. */
async function readEndpoints(output: Readable): Promise<string[] | undefined> {
  const endpoints: string[] = [];
  for await (const line of createInterface({ input: output })) {
    const [, service, url] = /(\w+) service is successfully listening at (\S+)/.exec(line) ?? [];
    if (service && url) endpoints.push(`${service}Endpoint=${url}/${account}`);
    if (endpoints.length === services.length) break;
  }
  // A pipe that nobody reads fills up and stalls the writer.
  output.resume();
  return endpoints.length === services.length ? endpoints : undefined;
}
